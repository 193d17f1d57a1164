"""The calls of one session as the database has them, kept until the events show which of them are missing there."""

from bisect import bisect_left, bisect_right, insort
from operator import attrgetter
from typing import NamedTuple

from inspector.logs.agents.common import Call
from inspector.tracker.prompt import Segment

# Some releases stamp a row to the second only.
_STAMP_SECONDS = 1
_END = attrgetter("end")


class StoredCall(NamedTuple):
    """One row."""

    end: float
    subagent: str | None
    tool_call: str | None
    """The one that started the subagent."""
    is_summary: bool
    call: Call


class StoredCalls:
    """In order of their ends."""

    def __init__(self) -> None:
        self._calls: list[StoredCall] = []
        self.title: Segment | None = None
        self.wanted_until = 0.0
        """The time of the latest reply for which there was none."""

    def add(self, stored: StoredCall) -> None:
        insort(self._calls, stored, key=_END)

    def between(self, start: float, end: float) -> list[StoredCall]:
        return self._calls[bisect_left(self._calls, start, key=_END) : bisect_right(self._calls, end, key=_END)]

    def take_for_reply(self, subagent: str | None, start: float, end: float) -> Call | None:
        """The first call of that subagent, or of the main agent, that ended in this time and is not taken yet."""
        first = bisect_left(self._calls, start // _STAMP_SECONDS * _STAMP_SECONDS, key=_END)
        for index in range(first, bisect_right(self._calls, end + _STAMP_SECONDS, key=_END)):
            stored = self._calls[index]
            is_theirs = subagent in (stored.subagent, stored.tool_call) if subagent else not stored.subagent
            if is_theirs and not stored.is_summary:
                return self._calls.pop(index).call
        self.wanted_until = end + _STAMP_SECONDS
        return None
