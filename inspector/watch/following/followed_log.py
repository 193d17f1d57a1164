"""A log for as long as it is followed, through any number of readings."""

import time
from collections.abc import Sequence, Set

from inspector.scan import LogResult, Streams, TimeShare
from inspector.scan.repeats import Call
from inspector.tracker.reports import Summary
from inspector.tracker.verdicts import Verdict
from inspector.watch.following.tally import Tally
from inspector.watch.following.tracked_log import TrackedLog
from inspector.watch.options import Options

# A request is logged when it has been answered, which providers allow ten minutes for.
LIVE_SECONDS = 900
# Files that are being copied pause for less than this.
PAUSE_SECONDS = 0.5
# A reader may hold its last call back for a minute after the last write.
_LAST_LOOK_SECONDS = 61
# With these shares, a dozen long sessions together spend under 3% of a core on each of the two.
_REREADING_SHARE = 0.002
_ADVICE_SHARE = 0.0005
# In seconds of work. Logs of a few MB never wait.
_REREADING_CREDIT = 1.0
_ADVICE_CREDIT = 0.02


class FollowedLog:
    """When the log has to be read anew, `tracked` stays as it is until the new reading has caught up."""

    def __init__(self, streams: Streams, options: Options, listed: Sequence[Summary], has_grown: bool) -> None:
        """`listed` are its summaries so far. If it `has_grown`, the requests beyond those are new."""
        self.streams = streams
        self.tracked = TrackedLog(streams, options.rules, options.window)
        self.changed_at = time.monotonic()
        self.active_at = 0.0
        """When its main conversation last gained a request while it was watched."""
        self.repeats: frozenset[Call] = frozenset()
        """Its calls that count in another log."""
        self.was_listed = bool(listed)
        """Whether it had summaries before it was followed."""
        self.has_grown = has_grown
        self._options = options
        self._tally = Tally(self.tracked, listed)
        self._next: TrackedLog | None = None
        self._old = {each.conversation: each.totals.requests for each in listed} if has_grown else None
        """How many requests of each conversation are not new in this reading. None means all that are there now."""
        self._looked_at = 0
        self._has_gained = False
        self._had_last_look = False
        self._new_breaks: list[Verdict] = []
        self._rereading = TimeShare(_REREADING_SHARE, _REREADING_CREDIT)
        self._advising = TimeShare(_ADVICE_SHARE, _ADVICE_CREDIT)

    @property
    def name(self) -> str:
        return self.streams[0].id

    @property
    def quiet_seconds(self) -> float:
        return time.monotonic() - self.changed_at

    @property
    def is_busy(self) -> bool:
        return self.tracked.is_behind or (self._next is not None and self._next.is_behind) or self._can_advise

    @property
    def is_outdated(self) -> bool:
        """It waits for `update` to say what it consists of now."""
        return (self._next or self.tracked).is_outdated

    @property
    def is_shown_better_elsewhere(self) -> bool:
        """Whether the latest call of its main conversation counts in another log."""
        latest = self.tracked.focus.latest
        return latest is not None and self.tracked.call_list.call_of(latest) in self.repeats

    def notice_change(self, changed: Set[str]) -> None:
        self.changed_at = time.monotonic()
        self.has_grown = True
        self._had_last_look = False
        self._look(changed)

    def update(self, streams: Streams) -> None:
        """Take in streams that have joined or, if that cannot be done, begin to read the log anew."""
        if streams == self.streams and not self.is_outdated:
            return
        known = set(self.streams)
        added = [stream for stream in streams if stream not in known]
        latest = self._next or self.tracked
        can_go_on = latest.was_read and not latest.is_outdated and known.issubset(streams)
        self.streams = streams
        if can_go_on and all(map(latest.can_take, added)):
            for stream in added:
                latest.add(stream)
            self.notice_change({stream.id for stream in added})
        else:
            self._read_anew()

    def work(self, seconds: float) -> bool:
        """Do a slice of whatever is due. Returns whether the summaries may have changed."""
        if self.quiet_seconds > _LAST_LOOK_SECONDS and not self._had_last_look:
            self._had_last_look = True
            self._look(set())
        if self.tracked.is_behind:
            self._read(seconds)
        elif self._next is not None:
            return self._read_next(self._next, seconds)
        elif self.tracked.is_out_of_order and self.quiet_seconds > PAUSE_SECONDS and self._rereading.is_due:
            self._read_anew()
        elif self._can_advise:
            self._advise(seconds)
        else:
            return False
        return True

    def result(self) -> LogResult:
        tracked = self.tracked
        failures = [tracked.failure] if tracked.failure else []
        return LogResult(
            problems=failures + tracked.log.problems,
            problem_count=len(failures) + tracked.log.problem_count,
            summaries=self._tally.summaries(self.repeats),
        )

    def take_new_breaks(self) -> list[Verdict]:
        breaks, self._new_breaks = self._new_breaks, []
        return breaks

    @property
    def _can_advise(self) -> bool:
        return self.tracked.was_read and self._next is None and self._tally.lacks_advice and self._advising.is_due

    def _look(self, changed: Set[str]) -> None:
        for tracked in filter(None, (self.tracked, self._next)):
            tracked.notice_change(changed, live_since=self._options.clock() - LIVE_SECONDS)

    def _read(self, seconds: float) -> None:
        is_first_reading = not self.tracked.was_read
        self.tracked.read(seconds)
        self._look_for_news(is_first_reading)
        # A log that shares calls waits to hear which of the new ones count here.
        if is_first_reading or not self.repeats:
            self._tally.catch_up(self.repeats)

    def _read_anew(self) -> None:
        self._next = TrackedLog(self.streams, self._options.rules, self._options.window)
        if not self.tracked.was_read:
            self._take_over(self._next)

    def _read_next(self, reading: TrackedLog, seconds: float) -> bool:
        if not reading.is_behind:
            return False
        with self._rereading.spending():
            reading.read(seconds)
        if reading.was_read and not reading.is_outdated:
            self._old = self.tracked.numbers
            self._take_over(reading)
            self._look_for_news(is_first_reading=True)
        return self.tracked is reading

    def _take_over(self, reading: TrackedLog) -> None:
        self._tally = Tally(reading, self._tally.summaries(self.repeats))
        self._tally.catch_up(self.repeats)
        self.tracked = reading
        self._next = None
        self._looked_at = 0

    def _look_for_news(self, is_first_reading: bool) -> None:
        """In a first reading, only its time can show that a request is news."""
        tracked = self.tracked
        live_since = self._options.clock() - LIVE_SECONDS
        for verdict in self._take_new_verdicts():
            sent_at = verdict.request.time
            is_recent = not is_first_reading if sent_at is None else sent_at >= live_since
            if is_recent and verdict.is_break and not verdict.request.pending:
                self._new_breaks.append(verdict)
            self._has_gained |= verdict is tracked.focus.latest
        if tracked.was_read:
            self._old = {}
            if self._has_gained:
                self.active_at = time.monotonic()
            self._has_gained = False

    def _take_new_verdicts(self) -> list[Verdict]:
        unseen = self.tracked.verdicts[self._looked_at :]
        self._looked_at += len(unseen)
        if self._old is None:
            return []
        return [verdict for verdict in unseen if verdict.number > self._old.get(verdict.conversation, 0)]

    def _advise(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        with self._advising.spending():
            while self._tally.lacks_advice and time.monotonic() < deadline:
                self._tally.advise_one()
