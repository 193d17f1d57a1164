"""The screen's handle on the thread that follows the logs."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING

from inspector.tracker.cache import RuleBook
from inspector.watch.events import Degraded, Event, Post
from inspector.watch.options import Options

if TYPE_CHECKING:
    from inspector.watch.loop import Order

# Quitting must feel immediate, also while the thread waits for a slow disk.
_STOP_SECONDS = 0.3


class Watcher:
    """`post` is called on other threads. The methods may be called on any, and none waits for a log.

    By itself it opens the newest main conversation, and moves on as the user does. `project` is given when `paths`
    are the agents' own folders: its conversations then go first, and new agents' folders are watched too. `clock`
    tells the breaks that have just happened from those of old logs.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        post: Post,
        *,
        rules: RuleBook,
        window: int,
        project: Path | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._post = post
        self._orders: SimpleQueue[Order] = SimpleQueue()
        self._cleanup = ExitStack()
        self._stopped = False
        self._options = Options(paths=paths, rules=rules, window=window, project=project, clock=clock)
        self._thread = Thread(target=self._run, name="watcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Nothing is posted afterwards, and no process is left."""
        self._stopped = True
        self._orders.put(lambda loop: None)
        if self._thread.is_alive():
            self._thread.join(_STOP_SECONDS)
        self._cleanup.close()

    def open(self, conversation: str, log: str) -> None:
        """Show this conversation of this log, and stay on it."""
        self._orders.put(lambda loop: loop.open(conversation, log))

    def follow(self) -> None:
        """Let the focus move by itself again."""
        self._orders.put(lambda loop: loop.follow())

    def simulate(self, policies: tuple[str, ...] = ()) -> None:
        """Replay every log under these policies or, with none, the default sweep. It cancels the one under way."""
        self._orders.put(lambda loop: loop.simulate(policies))

    def stop_simulating(self) -> None:
        self._orders.put(lambda loop: loop.stop_simulating())

    def _tell(self, event: Event) -> None:
        if not self._stopped:
            self._post(event)

    def _run(self) -> None:
        # Imported on this thread, so that the first frame does not wait for it.
        from inspector.scan import why_failed
        from inspector.watch.loop import WatchLoop

        try:
            loop = WatchLoop(self._options, self._tell, self._orders, self._cleanup)
            while not self._stopped:
                loop.step()
        except Exception as error:
            self._tell(Degraded(f"Watching has stopped: {why_failed(error)}"))
        finally:
            # If `stop` gave up waiting before everything was set up, the rest is ended here.
            if self._stopped:
                self._cleanup.pop_all().close()
