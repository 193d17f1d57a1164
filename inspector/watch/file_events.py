"""Which paths to look at next. Polling finds every change in time; file events only make it sooner."""

import os
import time
from collections.abc import Callable, Iterable
from heapq import nlargest
from itertools import islice
from threading import Event, Thread

from inspector.scan import FileTree

POLL_SECONDS = 0.08
_SWEEP_SECONDS = 0.5
_ACTIVE_FILES = 8
_ROOTS_POLLED = 16
# Paths in one step of the sweep through all of them, with file events and without.
_SWEPT, _SWEPT_WITHOUT_EVENTS = 100, 400
_EVENT_MILLISECONDS = 25


class Changes:
    """macOS is silent while a writer keeps its file open, and mounted drives may never send an event."""

    def __init__(
        self, tree: FileTree, on_events: Callable[[list[str]], None], on_failure: Callable[[str], None]
    ) -> None:
        self._tree, self._on_events, self._on_failure = tree, on_events, on_failure
        self._active: list[str] = []
        self._unswept: list[str] = []
        self._next_poll = self._next_sweep = 0.0
        self._watched: dict[str, int] = {}
        self._listener: tuple[Thread, Event] | None = None
        self._failed = self._closed = False

    def favour(self, paths: Iterable[str]) -> None:
        """Poll the newest of these often, as the likeliest to grow."""
        files = self._tree.files
        newest = nlargest(_ACTIVE_FILES // 2, filter(files.__contains__, paths), lambda path: files[path].modified_ns)
        self._active = list(dict.fromkeys(newest + self._active))[:_ACTIVE_FILES]

    def due(self) -> list[str]:
        now = time.monotonic()
        if now < self._next_poll:
            return []
        self._next_poll = now + POLL_SECONDS * 0.9
        if now < self._next_sweep:
            return self._active
        self._next_sweep = now + _SWEEP_SECONDS
        self._listen()
        tree, count = self._tree, _SWEPT_WITHOUT_EVENTS if self._failed else _SWEPT
        self._unswept = self._unswept or [*tree.files, *tree.folders, *tree.errors, *tree.roots]
        swept = self._unswept[-count:]
        del self._unswept[-count:]
        return [*self._active, *map(os.path.dirname, self._active), *islice(tree.roots, _ROOTS_POLLED), *swept]

    def close(self) -> None:
        self._closed = True
        self._stop_listening()

    def _listen(self) -> None:
        """Start anew when a folder that was given appears, or is another one."""
        folders = self._tree.folders
        wanted = {root: folders[root].inode for root in self._tree.roots if root in folders}
        if wanted != self._watched and not self._failed:
            self._stop_listening()
            self._watched, stop = wanted, Event()
            if wanted and not self._closed:
                thread = Thread(target=self._relay, args=(list(wanted), stop), name="file-events", daemon=True)
                thread.start()
                self._listener = thread, stop

    def _stop_listening(self) -> None:
        if (listener := self._listener) is not None:
            listener[1].set()
            listener[0].join(1)

    def _relay(self, folders: list[str], stop: Event) -> None:
        from watchfiles import watch

        try:
            for events in watch(
                *folders,
                watch_filter=None,
                debounce=_EVENT_MILLISECONDS // 2,
                step=_EVENT_MILLISECONDS,
                stop_event=stop,
                force_polling=False,
                ignore_permission_denied=True,
                raise_interrupt=False,
            ):
                self._on_events([path for _, path in events])
        except (OSError, RuntimeError, UnicodeError) as error:
            # Exhausted watches have also been reported as a missing file, so only a folder that is gone is excused.
            if all(map(os.path.isdir, folders)):
                self._failed = True
                self._on_failure(f"File events are not available, so new logs may show a little later: {error}")
            else:
                self._watched = {}
