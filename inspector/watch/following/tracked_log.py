"""One reading of a log, which goes on from where it stopped whenever the log has grown."""

import time
from collections.abc import Iterator, Set

from inspector.logs import Log, Stream
from inspector.logs.base import Problem
from inspector.scan import Streams, reading_order, why_failed
from inspector.scan.repeats import Call, CallList
from inspector.tracker.cache import RuleBook
from inspector.tracker.verdicts import Verdict
from inspector.watch.following.focus import Focus

# Many logs may be followed at once. Text beyond this is read from the log again when it is needed.
_TEXT_BYTES = 2_000_000


class TrackedLog:
    """A log's verdicts so far. It reads a slice at a time, so that no log keeps the others waiting."""

    def __init__(self, streams: Streams, rules: RuleBook, window: int) -> None:
        self.log = Log(streams, rules, window, _TEXT_BYTES)
        self.verdicts: list[Verdict] = []
        self.calls: list[Call] = []
        """One for each verdict."""
        self.call_list = CallList(streams[0])
        self.numbers: dict[str, int] = {}
        """Each conversation's count of completed requests."""
        self.focus = Focus({stream.id for stream in streams if stream.header.subagent})
        self.was_read = False
        """It has been at the end of the log at least once."""
        self.is_outdated = False
        """What it read has since changed, so it cannot go on."""
        self.is_out_of_order = False
        """A fresh reading would take its records in another order, and may judge them otherwise."""
        self.failure: Problem | None = None
        self._reading: Iterator[Verdict] | None = None
        self._has_more = True
        self._newest_time = 0.0

    @property
    def is_behind(self) -> bool:
        return (self._has_more or self._reading is not None) and not self.is_outdated

    def notice_change(self, changed: Set[str], live_since: float) -> None:
        """`changed` are the ids of its streams that have. Requests from `live_since` on are an agent's work in hand."""
        self._has_more = True
        *earlier, last = self.log.streams
        if self._newest_time >= live_since:
            # An agent at work writes to its main file after its subagents', and `_take` sees if that matters.
            mains = [stream for stream in (*earlier, last) if not stream.header.subagent]
            earlier = mains[:-1]
        if self.verdicts and any(stream.id in changed for stream in earlier):
            self.is_out_of_order = True

    def can_take(self, stream: Stream) -> bool:
        """Whether it can join now, or has to be read before one that already was."""
        mains = (each for each in self.log.streams if not each.header.subagent)
        return stream.header.subagent or all(reading_order(each) < reading_order(stream) for each in mains)

    def add(self, stream: Stream) -> None:
        self.log.add(stream)
        if stream.header.subagent:
            self.focus.subagent_streams.add(stream.id)

    def read(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        try:
            if self._reading is None:
                self._has_more = False
                self.is_outdated = self.log.outdated()
                if self.is_outdated or self.failure:
                    return
                self._reading = self.log.read()
            for verdict in self._reading:
                self._take(verdict)
                if time.monotonic() > deadline:
                    return
            # What was just read may have changed a call that was already given.
            self.is_outdated = self.was_read and self.log.outdated()
        except Exception as error:  # One log never stops the others.
            self.failure = Problem(self.log.streams[0].id, 0, why_failed(error))
        self._reading = None
        self.was_read = True

    def _take(self, verdict: Verdict) -> None:
        request = verdict.request
        self.verdicts.append(verdict)
        self.calls.append(self.call_list.add(verdict.served))
        self.numbers[verdict.conversation] = self.numbers.get(verdict.conversation, 0) + (not request.pending)
        self.focus.add(verdict)
        if request.time is None:
            return
        if request.time >= self._newest_time:
            self._newest_time = request.time
        elif self.was_read and len(self.log.streams) > 1:
            self.is_out_of_order = True
