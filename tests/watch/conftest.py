import time
from contextlib import ExitStack
from queue import SimpleQueue

import pytest

from inspector.tracker import RuleBook
from inspector.watch import Watcher
from inspector.watch.loop import WatchLoop
from inspector.watch.options import Options
from tests.watch.screen import Screen


@pytest.fixture
def watch():
    """Starts a watcher on a path, and gives what a screen would know."""
    started = []

    def start(path, **options):
        screen = Screen()
        screen.watcher = Watcher([path], screen.post, rules=RuleBook(), window=5, **options)
        started.append(screen)
        screen.watcher.start()
        return screen

    yield start
    for screen in reversed(started):
        screen.watcher.stop()
        assert not any("stopped" in warning for warning in screen.warnings)


class Stepper:
    """Runs the watcher's loop on the test's own thread, so that it reads exactly between two writes."""

    def __init__(self, cleanup):
        self._cleanup, self._orders = cleanup, SimpleQueue()

    def start(self, path, clock=time.time):
        screen = Screen()
        self.loop = WatchLoop(Options([path], RuleBook(), 5, None, clock), screen.post, self._orders, self._cleanup)
        self.notice(path)
        return screen

    def notice(self, path):
        """Tell the loop of a change, and let it do all that it can."""
        self._orders.put(lambda loop: loop._check([str(path)]))
        self._step()
        self._step()
        self.until(lambda: not self.loop._logs.is_busy)

    def until(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline
            self.loop.step()

    def _step(self):
        self._orders.put(lambda loop: None)
        self.loop.step()


@pytest.fixture
def step():
    with ExitStack() as cleanup:
        yield Stepper(cleanup)
