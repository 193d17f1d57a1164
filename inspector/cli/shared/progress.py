"""A progress bar on a terminal's stderr, for work that turns out to take a while."""

import sys
import time
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

# Work that ends sooner feels immediate, and is spared the import of Rich.
QUIET_SECONDS = 0.4
_REDRAW_SECONDS = 0.1


class Progress:
    """Draws only when it is advanced: a thread of its own would make it unsafe to fork the workers."""

    def __init__(self) -> None:
        self._is_shown = sys.stderr.isatty()
        self._next_draw = time.monotonic() + QUIET_SECONDS
        self._lock = Lock()
        self._bar: rich.progress.Progress | None = None
        self._label = ""
        self._done = self._total = 0

    def begin(self, label: str, total: int) -> None:
        self._label = label
        self._done, self._total = 0, total

    def advance(self, amount: int) -> None:
        with self._lock:
            self._done += amount
            if self._is_shown and self._total and (now := time.monotonic()) >= self._next_draw:
                self._next_draw = now + _REDRAW_SECONDS
                self._bar = bar = self._bar or _started_bar()
                bar.update(bar.task_ids[0], description=self._label, completed=self._done, total=self._total)
                bar.refresh()

    def clear(self) -> None:
        with self._lock:
            if self._bar is not None:
                self._bar.stop()
                self._bar = None


def _started_bar() -> "rich.progress.Progress":
    import rich.console
    import rich.progress

    bar = rich.progress.Progress(
        "{task.description}",
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        console=rich.console.Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("")
    bar.start()
    return bar
