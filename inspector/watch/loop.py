"""What the watcher's thread does, over and over: look for changes, read a slice, choose what is open, and post."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from queue import Empty, SimpleQueue

from inspector.logs import default_folders
from inspector.scan import Catalog, FileTree, Index, jobs_for, remember_prices
from inspector.watch.events import Degraded, Post
from inspector.watch.file_events import POLL_SECONDS, Changes
from inspector.watch.live_logs import LiveLogs
from inspector.watch.options import Options
from inspector.watch.publisher import Publisher
from inspector.watch.selection import LogSelector
from inspector.watch.simulations import Simulation
from inspector.watch.summary_cache import SummaryCache

# Between two slices of work, so that the screen's thread gets the interpreter.
_BREATH_SECONDS = 0.001
# An agent that is started for the first time may make a folder whose name could not be known.
_NEW_FOLDERS_SECONDS = 5

Order = Callable[["WatchLoop"], object]
"""Something that another thread wants done on the watcher's."""


class WatchLoop:
    """Only the watcher's thread calls it. Other threads put `orders`, and may close `cleanup`."""

    def __init__(self, options: Options, post: Post, orders: SimpleQueue[Order], cleanup: ExitStack) -> None:
        self._options = options
        self._orders = orders
        self._post = post
        self._simulation: Simulation | None = None
        remember_prices()
        self._index = index = cleanup.enter_context(closing(Index()))
        cache = cleanup.enter_context(closing(SummaryCache(index, wake=lambda: orders.put(lambda loop: None))))
        self._tree = FileTree(options.paths)
        self._catalog = Catalog(self._tree, index, roots_are_named=options.project is None)
        self._logs = LiveLogs(self._catalog, cache, options)
        self._selector = LogSelector(self._logs, options.project)
        self._publisher = Publisher(self._logs, self._selector, post)
        self._changes = Changes(
            self._tree,
            on_events=lambda paths: orders.put(lambda loop: self._check(paths)),
            on_failure=lambda message: orders.put(lambda loop: post(Degraded(message))),
        )
        cleanup.callback(self._changes.close)
        cleanup.callback(self.stop_simulating)
        self._catalog.scan()
        self._changes.favour_newest(self._tree.files)
        self._next_folders = time.monotonic() + _NEW_FOLDERS_SECONDS

    def step(self) -> None:
        was_opened = self._selector.opened
        self._logs.work(was_opened)
        self._selector.choose()
        self._publisher.publish()
        self._carry_out_orders()
        if (opened := self._selector.opened) is not None and opened is not was_opened:
            self._changes.favour_newest(stream.path for stream in opened.streams)
        self._check(self._changes.due())
        self._look_for_new_folders()

    def open(self, conversation: str, log: str) -> None:
        self._selector.ask(conversation, log)
        self._publisher.repeat_focus()

    def follow(self) -> None:
        self._selector.release()
        self._publisher.repeat_focus()

    def simulate(self, policies: tuple[str, ...]) -> None:
        self.stop_simulating()
        self._catalog.identify()
        task = self._logs.task._replace(kind="simulation", policies=policies, beside_followed=False)
        jobs = jobs_for(task, self._catalog.logs.values(), self._catalog)
        self._simulation = Simulation(policies, jobs, self._index, self._post)

    def stop_simulating(self) -> None:
        if self._simulation is not None:
            self._simulation.cancel()

    def _carry_out_orders(self) -> None:
        with suppress(Empty):
            self._orders.get(timeout=self._seconds_to_wait())(self)
            for _ in range(self._orders.qsize()):
                self._orders.get()(self)

    def _seconds_to_wait(self) -> float:
        if self._logs.is_busy or self._publisher.is_behind:
            return _BREATH_SECONDS
        return self._changes.seconds_to_wait if self._logs.is_listed else POLL_SECONDS

    def _check(self, paths: list[str]) -> None:
        if not paths:
            return
        backlog = self._catalog.backlog
        changed = self._catalog.check(paths)
        # A database that was named can change while its file does not.
        if changed or self._catalog.backlog > backlog:
            self._changes.favour_changed(changed)

    def _look_for_new_folders(self) -> None:
        if self._options.project is not None and time.monotonic() > self._next_folders:
            self._next_folders = time.monotonic() + _NEW_FOLDERS_SECONDS
            self._check(self._tree.add_roots(default_folders()))
