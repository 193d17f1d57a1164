"""Tells the requests that an agent has just made from those that a log already held."""

import time
from collections.abc import Callable, Mapping

from inspector.tracker.verdicts import Verdict
from inspector.watch.following.tracked_log import TrackedLog

# A request is logged when it has been answered, which providers allow ten minutes for.
LIVE_SECONDS = 900


class News:
    """Looks at each verdict of a log once. An old log that is copied in is new, but none of its breaks is news."""

    def __init__(self, old: Mapping[str, int] | None, clock: Callable[[], float]) -> None:
        """`old` counts each conversation's requests that are not new. None means all that the first reading finds."""
        self.active_at = 0.0
        """When the main conversation last gained a request."""
        self._old = old
        self._clock = clock
        self._looked_at = 0
        self._is_first_reading = True
        self._has_gained = False
        self._breaks: list[Verdict] = []

    @property
    def live_since(self) -> float:
        """Requests from this time on are the work that an agent has in hand."""
        return self._clock() - LIVE_SECONDS

    def start_over(self, before: TrackedLog) -> None:
        """The log is being read anew."""
        if before.was_read:
            self._old = before.numbers
        self._looked_at = 0
        self._is_first_reading = True

    def look_at(self, tracked: TrackedLog) -> None:
        unseen = tracked.verdicts[self._looked_at :]
        self._looked_at += len(unseen)
        for verdict in filter(self._is_new, unseen):
            self._has_gained |= verdict is tracked.focus.latest
            if verdict.is_break and not verdict.request.pending and self._is_recent(verdict):
                self._breaks.append(verdict)
        if tracked.was_read:
            self._old = {}
            self._is_first_reading = False
            if self._has_gained:
                self.active_at = time.monotonic()
                self._has_gained = False

    def take_breaks(self) -> list[Verdict]:
        breaks, self._breaks = self._breaks, []
        return breaks

    def _is_new(self, verdict: Verdict) -> bool:
        return self._old is not None and verdict.number > self._old.get(verdict.conversation, 0)

    def _is_recent(self, verdict: Verdict) -> bool:
        """Without a time, it is only if it was seen to be added."""
        sent_at = verdict.request.time
        return not self._is_first_reading if sent_at is None else sent_at >= self.live_since
