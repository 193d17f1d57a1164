"""A log for as long as it is followed, through any number of readings."""

import time
from collections.abc import Sequence, Set

from inspector.scan import LogResult, Streams, TimeShare
from inspector.scan.repeats import Call
from inspector.tracker.reports import Summary
from inspector.watch.following.news import News
from inspector.watch.following.tally import Tally
from inspector.watch.following.tracked_log import TrackedLog
from inspector.watch.options import Options

# Files that are being copied pause for less than this.
PAUSE_SECONDS = 0.5
# A reader may hold its last call back for a minute after the last write.
_LAST_LOOK_SECONDS = 61
# With these shares, a dozen long sessions together spend 3% of a core on reading anew and on advice.
_REREADING_SHARE = 0.002
_ADVICE_SHARE = 0.0005
# In seconds of work. Small logs hardly ever wait.
_REREADING_CREDIT = 1.0
_ADVICE_CREDIT = 0.005
# Advice on more requests than this slows the screen for half a second or more, so a worker's is worth waiting for.
_REQUESTS_ADVISED_AT_ONCE = 5000


class FollowedLog:
    """When the log has to be read anew, `tracked` stays as it is until the new reading has caught up."""

    def __init__(self, streams: Streams, options: Options, listed: Sequence[Summary], has_grown: bool) -> None:
        """`listed` are its summaries so far. If it `has_grown`, the requests beyond those are new."""
        self.streams = streams
        self.tracked = TrackedLog(streams, options.rules, options.window)
        self.changed_at = time.monotonic()
        self.repeats: frozenset[Call] = frozenset()
        """Its calls that count in another log."""
        self.was_listed = bool(listed)
        """Whether it had summaries before it was followed."""
        self.has_grown = has_grown
        requests = {summary.conversation: summary.totals.requests for summary in listed}
        self.news = News(requests if has_grown else None, options.clock)
        self._options = options
        self._tally = Tally(self.tracked, listed)
        self._next: TrackedLog | None = None
        self._had_last_look = False
        self._is_read_elsewhere = False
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
        return latest is not None and self.tracked.call_list.call_of(latest.served) in self.repeats

    def notice_change(self, changed: Set[str]) -> None:
        self.changed_at = time.monotonic()
        self.has_grown = True
        self._had_last_look = False
        self._look(changed)

    def take_advice(self, summaries: Sequence[Summary]) -> None:
        self._tally.take_advice(summaries)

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

    def work(self, seconds: float, is_read_elsewhere: bool) -> bool:
        """Do a slice of whatever is due. Returns whether the summaries may have changed.

        While it `is_read_elsewhere`, advice is on its way to `take_advice`.
        """
        self._is_read_elsewhere = is_read_elsewhere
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
            with self._advising.spending():
                self._tally.advise(seconds)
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

    @property
    def _can_advise(self) -> bool:
        if self._is_read_elsewhere and len(self.tracked.verdicts) > _REQUESTS_ADVISED_AT_ONCE:
            return False
        is_due = self._tally.is_advising or (self._tally.lacks_advice and self._advising.is_due)
        return is_due and self.tracked.was_read and self._next is None

    def _look(self, changed: Set[str]) -> None:
        for tracked in filter(None, (self.tracked, self._next)):
            tracked.notice_change(changed, self.news.live_since)

    def _read(self, seconds: float) -> None:
        is_first_reading = not self.tracked.was_read
        self.tracked.read(seconds)
        self.news.look_at(self.tracked)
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
            self._take_over(reading)
        return self.tracked is reading

    def _take_over(self, reading: TrackedLog) -> None:
        self._tally = Tally(reading, self._tally.summaries(self.repeats))
        self._tally.catch_up(self.repeats)
        self.news.start_over(self.tracked)
        self.news.look_at(reading)
        self.tracked = reading
        self._next = None
