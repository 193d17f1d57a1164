"""Which paths to look at next. Polling finds every change in time; file events only make it sooner."""

import math
import os
import sys
import time
from collections.abc import Callable, Iterable
from heapq import nlargest
from itertools import islice
from threading import Event, Thread

from inspector.scan import FileTree

# Files that are likely to grow are polled this often: a line then shows within a tenth of a second.
POLL_SECONDS = 0.08
# Those are the files that changed this recently, and in any case the few that changed last.
_ACTIVE_SECONDS = 600
_FEWEST_ACTIVE = 8
_MOST_ACTIVE = 64
# All other paths are swept through in steps, small enough that 10,000 idle files take under 1% of a core.
_SWEEP_SECONDS = 0.5
_SWEPT = 100
_SWEPT_WITHOUT_EVENTS = 400
# A root that does not exist yet sends no events. This covers every agent's default folders.
_ROOTS_POLLED = 64
# Events this close together are relayed as one. It is also how often their thread wakes.
_EVENT_MILLISECONDS = 25


class Changes:
    """Says which paths are due for a look, and relays file events from a thread of its own.

    Events are not enough: macOS is silent while a writer keeps its file open, and mounted drives may never send one.
    """

    def __init__(
        self, tree: FileTree, on_events: Callable[[list[str]], None], on_failure: Callable[[str], None]
    ) -> None:
        self._tree = tree
        self._on_events = on_events
        self._on_failure = on_failure
        self._active: dict[str, float] = {}
        """When each last changed, the latest last."""
        self._unswept: list[str] = []
        self._next_poll = self._next_sweep = 0.0
        self._watched: dict[str, int] = {}
        self._listener: tuple[Thread, Event] | None = None
        self._failed = self._closed = False
        self._changed_at = -math.inf

    @property
    def seconds_to_wait(self) -> float:
        """While no file changes, sweeps are enough beside the events, and waking up is most of what idling costs."""
        lacks_events = self._failed or sys.platform == "darwin"
        is_active = time.monotonic() - self._changed_at < _ACTIVE_SECONDS
        return POLL_SECONDS if lacks_events or is_active else _SWEEP_SECONDS

    def favour_changed(self, paths: Iterable[str]) -> None:
        self._changed_at = time.monotonic()
        self._favour(paths, _MOST_ACTIVE)

    def favour_newest(self, paths: Iterable[str]) -> None:
        """For files that have not been seen to change."""
        self._favour(paths, _FEWEST_ACTIVE // 2)

    def due(self) -> list[str]:
        now = time.monotonic()
        if now < self._next_poll:
            return []
        # A little early, or a wait of `POLL_SECONDS` could end just short of it.
        self._next_poll = now + POLL_SECONDS * 0.9
        if now < self._next_sweep:
            return [*self._active]
        self._next_sweep = now + _SWEEP_SECONDS
        self._listen()
        self._drop_inactive(now)
        folders = set(map(os.path.dirname, self._active))
        return [*self._active, *folders, *islice(self._tree.roots, _ROOTS_POLLED), *self._sweep()]

    def close(self) -> None:
        self._closed = True
        self._stop_listening()

    def _favour(self, paths: Iterable[str], most: int) -> None:
        """Poll the newest of these often, as the likeliest to grow."""
        files = self._tree.files
        for path in reversed(nlargest(most, filter(files.__contains__, paths), lambda path: files[path].modified_ns)):
            self._active.pop(path, None)
            self._active[path] = time.monotonic()

    def _drop_inactive(self, now: float) -> None:
        while len(self._active) > _FEWEST_ACTIVE:
            oldest = next(iter(self._active))
            if len(self._active) <= _MOST_ACTIVE and now - self._active[oldest] < _ACTIVE_SECONDS:
                return
            del self._active[oldest]

    def _sweep(self) -> list[str]:
        tree = self._tree
        count = _SWEPT_WITHOUT_EVENTS if self._failed else _SWEPT
        self._unswept = self._unswept or [*tree.files, *tree.folders, *tree.errors, *tree.roots]
        swept = self._unswept[-count:]
        del self._unswept[-count:]
        return swept

    def _listen(self) -> None:
        """Start anew when a folder or a file that was given appears, or is another one."""
        tree = self._tree
        stamps = ((root, tree.folders.get(root) or tree.files.get(root)) for root in tree.roots)
        wanted = {root: stamp.inode for root, stamp in stamps if stamp is not None}
        if wanted != self._watched and not self._failed:
            self._stop_listening()
            self._watched = wanted
            stop = Event()
            if wanted and not self._closed:
                thread = Thread(target=self._relay, args=(list(wanted), stop), name="file-events", daemon=True)
                thread.start()
                self._listener = thread, stop

    def _stop_listening(self) -> None:
        if self._listener is not None:
            thread, stop = self._listener
            stop.set()
            thread.join(1)

    def _relay(self, roots: list[str], stop: Event) -> None:
        from watchfiles import watch

        try:
            for events in watch(
                *roots,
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
            # Exhausted watches have also been reported as a missing file, so only a path that is gone is excused.
            if all(map(os.path.exists, roots)):
                self._failed = True
                self._on_failure(f"File events are not available, so new logs may show a little later: {error}")
            else:
                self._watched = {}
