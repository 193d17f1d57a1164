"""The thread that follows the logs and tells the screen what it finds."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

from inspector.scan import FileTree, Index, why_failed
from inspector.tracker.cache import RuleBook
from inspector.watch.events import Degraded, Event, Post
from inspector.watch.file_events import POLL_SECONDS, Changes
from inspector.watch.live_logs import LiveLogs
from inspector.watch.publisher import Publisher
from inspector.watch.selection import LogSelector

_BREATH_SECONDS = 0.001
_STOP_SECONDS = 0.3


class Watcher:
    """`post` is called on the watcher's thread. The methods may be called on any, and none waits for a log.

    By itself it opens the newest main conversation, of `project` if that has one, and moves on as the user does.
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
        self._tree, self._post, self._rules, self._window, self._project = FileTree(paths), post, rules, window, project
        self._orders: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._thread = Thread(target=self._run, name="watcher", daemon=True)
        self._cleanup = ExitStack()
        self._stopped = False

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Nothing is posted afterwards, and no process is left."""
        self._stopped = True
        self._wake()
        if self._thread.is_alive():
            self._thread.join(_STOP_SECONDS)
        self._cleanup.close()

    def open(self, conversation: str, log: str = "") -> None:
        """Show this conversation, and stay on it."""
        self._orders.put(lambda: self._redirect(partial(self._chooser.ask, conversation)))

    def follow(self) -> None:
        """Let the focus move by itself again."""
        self._orders.put(lambda: self._redirect(self._chooser.release))

    def _redirect(self, order: Callable[[], None]) -> None:
        order()
        self._publisher.repeat_focus()

    def _wake(self) -> None:
        self._orders.put(lambda: None)

    def _tell(self, event: Event) -> None:
        if not self._stopped:
            self._post(event)

    def _run(self) -> None:
        try:
            self._set_up()
            while not self._stopped:
                self._step()
        except Exception as error:
            self._tell(Degraded(f"Watching has stopped: {why_failed(error)}"))
        finally:
            # If `stop` gave up waiting before everything was set up, the rest is ended here.
            if self._stopped:
                self._cleanup.pop_all().close()

    def _set_up(self) -> None:
        index = self._cleanup.enter_context(closing(Index()))
        self._library = library = LiveLogs(self._tree, index, self._rules, self._window, self._wake)
        self._cleanup.callback(library.shelf.close)
        self._chooser = LogSelector(library, self._project)
        self._publisher = Publisher(library, self._tell)
        self._changes = Changes(
            self._tree,
            lambda paths: self._orders.put(partial(self._check, paths)),
            lambda message: self._orders.put(partial(self._tell, Degraded(message))),
        )
        self._cleanup.callback(self._changes.close)
        library.catalog.scan()
        self._changes.favour(self._tree.files)

    def _step(self) -> None:
        library, was_opened = self._library, self._publisher.shown
        library.work()
        self._chooser.choose()
        self._publisher.publish(self._chooser.asked)
        if library.opened is not was_opened:
            self._favour_opened()
        with suppress(Empty):
            is_busy = library.is_busy or self._publisher.is_behind
            self._orders.get(timeout=_BREATH_SECONDS if is_busy else POLL_SECONDS)()
            for _ in range(self._orders.qsize()):
                self._orders.get()()
        self._check(self._changes.due())

    def _check(self, paths: list[str]) -> None:
        if changed := self._library.check(paths):
            self._changes.favour(changed)
            self._favour_opened()

    def _favour_opened(self) -> None:
        if self._library.opened is not None:
            self._changes.favour(self._library.opened.paths)
