"""Keeps work that recurs, and grows with a log, to a small share of the time."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager


class TimeShare:
    """Cheap work is due again at once, and costly work after a wait in proportion.

    Up to `credit` seconds of work go without any wait, and are earned back at the same rate.
    """

    def __init__(self, share: float, credit: float = 0) -> None:
        self._share = share
        self._credit = credit
        self._due_at = -math.inf

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due_at

    @contextmanager
    def spending(self, elsewhere: float = 0) -> Iterator[None]:
        """Counts the seconds that the work causes `elsewhere`, and this thread's CPU time, which no wait adds to."""
        began = time.thread_time() - elsewhere
        yield
        earliest = time.monotonic() - self._credit / self._share
        self._due_at = max(self._due_at, earliest) + (time.thread_time() - began) / self._share
