"""The summaries of a log that is still being read."""

import time
from collections.abc import Iterable

from msgspec.structs import replace

from inspector.scan import with_activity
from inspector.scan.repeats import Call, is_counted
from inspector.tracker.reports import Summariser, Summary
from inspector.watch.following.tracked_log import TrackedLog


class Tally:
    """Adds up only the new verdicts, unless one that it has counted turns out to count in another log."""

    def __init__(self, tracked: TrackedLog, earlier: Iterable[Summary]) -> None:
        """The advice of `earlier` summaries stands in until there is better."""
        self._tracked = tracked
        self._advice = {summary.conversation: summary.advice for summary in earlier}
        self._advised_elsewhere: dict[str, Summary] = {}
        self._start(frozenset())

    def _start(self, repeats: frozenset[Call]) -> None:
        self._summariser = Summariser(self._tracked.log.tracker)
        self._repeats = repeats
        self._taken = 0
        self._unadvised: set[str] = set()
        self._advising: list[str] = []
        """What is left of the round of advice in hand."""

    @property
    def lacks_advice(self) -> bool:
        return bool(self._unadvised)

    @property
    def is_advising(self) -> bool:
        return bool(self._advising)

    def summaries(self, repeats: frozenset[Call]) -> list[Summary]:
        self.catch_up(repeats)
        summaries = with_activity(self._summariser.summaries(), self._tracked.log)
        return [replace(each, advice=self._advice.get(each.conversation, [])) for each in summaries]

    def take_advice(self, summaries: Iterable[Summary]) -> None:
        """From a whole reading of the same log. It spares the replays of each conversation that has not changed."""
        self._advised_elsewhere = {summary.conversation: summary for summary in summaries}

    def advise(self, seconds: float) -> None:
        """Go on with the round in hand for about that long, or begin one for the conversations that have changed."""
        deadline = time.monotonic() + seconds
        if not self._advising:
            self._advising = list(self._unadvised)
            self._unadvised.clear()
        while self._advising and time.monotonic() < deadline:
            conversation = self._advising.pop()
            advised = self._advised_elsewhere.pop(conversation, None)
            if advised is None or _extent(advised) != _extent(self._summariser.summary(conversation)):
                advised = self._summariser.summary(conversation, advise=True)
            self._advice[conversation] = advised.advice

    def catch_up(self, repeats: frozenset[Call]) -> None:
        verdicts, calls = self._tracked.verdicts, self._tracked.calls
        changes_the_past = not (repeats ^ self._repeats).issubset(calls[self._taken :])
        if changes_the_past or bool(repeats) != bool(self._repeats):
            self._start(repeats)
        for verdict, call in zip(verdicts[self._taken :], calls[self._taken :], strict=True):
            if is_counted(verdict, call, repeats):
                self._summariser.add(verdict)
                self._unadvised.add(verdict.conversation)
        self._repeats = repeats
        self._taken = len(verdicts)


def _extent(summary: Summary) -> tuple[object, ...]:
    """Equal for two summaries of the same requests."""
    return summary.last_time, summary.totals.requests, summary.totals.prompt, summary.totals.read
