"""A progress bar on a terminal's stderr, for work that turns out to take a while."""

import shutil
import sys
import time
from threading import Lock

from inspector.tracker.text import percent

QUIET_SECONDS = 0.4
_REDRAW_SECONDS = 0.1
_BAR_WIDTH = 30


class Progress:
    """Draws only when it is advanced: a thread of its own would make it unsafe to fork the workers."""

    def __init__(self) -> None:
        self._shown = sys.stderr.isatty()
        self._next_draw = time.monotonic() + QUIET_SECONDS
        self._lock = Lock()
        self._label, self._done, self._total, self._drawn = "", 0, 0, 0

    def begin(self, label: str, total: int) -> None:
        self._label, self._done, self._total = label, 0, total

    def advance(self, amount: int) -> None:
        with self._lock:
            self._done += amount
            if self._shown and self._total and (now := time.monotonic()) >= self._next_draw:
                self._next_draw = now + _REDRAW_SECONDS
                share = min(self._done / self._total, 1)
                self._draw(f"{self._label} {'━' * round(share * _BAR_WIDTH):·<{_BAR_WIDTH}} {percent(share)}")

    def clear(self) -> None:
        with self._lock:
            if self._drawn:
                self._draw("")

    def _draw(self, text: str) -> None:
        text = text[: shutil.get_terminal_size().columns - 1]
        print(f"\r{text:{self._drawn}}\r", end="", file=sys.stderr, flush=True)
        self._drawn = len(text)
