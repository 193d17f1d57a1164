"""Turn the state of the logs into events, in portions that the screen can take between two frames."""

import time

from inspector.logs.base import Problem
from inspector.scan import TimeShare
from inspector.tracker.verdicts import Verdict
from inspector.watch.events import Broke, Damaged, Focused, Listed, Post, Progressed, Tracked, TrackerSetup
from inspector.watch.following import FollowedLog, TrackedLog
from inspector.watch.live_logs import LiveLogs
from inspector.watch.selection import LogSelector

# The screen takes this many verdicts, or this many logs' listings, in a few milliseconds.
BATCH = 250
# A log that is already read opens with up to this many batches at once, so that it is not seen to fill up.
_OPENING_BATCHES = 10
# Totals that change more often than this cannot be read anyway.
_LIST_SECONDS = 0.15
# Listing has this share of the time, with a generous allowance for the screen's redrawing. One agent's calls then show
# at once, and those of many busy ones once a second.
_LIST_SHARE = 0.05
_LIST_CREDIT = 1.0
_REDRAW_SECONDS = 0.05
# While logs are loading, the user is waiting for the list.
_LOADING_SHARE = 0.25
_PROGRESS_SECONDS = 0.1
# Two logs of one call are written within moments of each other, so only the latest few breaks are compared.
_BREAKS_REMEMBERED = 100


class Publisher:
    """It remembers only what it has posted, and posts the difference."""

    def __init__(self, logs: LiveLogs, selector: LogSelector, post: Post) -> None:
        self._logs = logs
        self._selector = selector
        self._post = post
        self._posted: Tracked | None = None
        self._posted_from: TrackedLog | None = None
        self._verdicts_posted = 0
        self._posted_at = 0.0
        self._conversations_posted: set[str] = set()
        self._focused: Focused | None = None
        self._found: int | None = None
        self._damaged = Damaged((), 0)
        self._problems: list[Problem] = []
        self._broken_in: dict[tuple[int, int], str] = {}
        self._listing_share = TimeShare(_LIST_SHARE, _LIST_CREDIT)
        self._loading_share = TimeShare(_LOADING_SHARE)
        self._next_list = 0.0
        self._bytes_total = 0
        """Of the reading in hand, or 0."""
        self._next_progress = 0.0

    @property
    def is_behind(self) -> bool:
        has_verdicts = self._posted_from is not None and self._verdicts_posted < len(self._posted_from.verdicts)
        return has_verdicts or self._logs.listings.has_unsent

    def repeat_focus(self) -> None:
        """Answer the screen's next choice even if it changes nothing."""
        self._focused = None

    def publish(self) -> None:
        self._post_verdicts()
        self._post_focus()
        self._post_listings()
        self._post_progress()

    def _post_verdicts(self) -> None:
        opened, posted = self._selector.opened, self._posted
        if opened is None:
            if posted is not None:
                self._post(Tracked(posted.log, (), posted.setup, fresh=True))
            self._posted = self._posted_from = self._focused = None
        elif posted is None or opened.tracked is not self._posted_from or opened.name != posted.log:
            if opened.tracked.verdicts or opened.tracked.was_read:
                self._posted_from = opened.tracked
                self._verdicts_posted = 0
                self._conversations_posted.clear()
                self._focused = None
                self._post_batch(opened, _setup_of(opened), fresh=True)
        elif self._verdicts_posted < len(opened.tracked.verdicts) and self._is_batch_due(opened.tracked):
            self._post_batch(opened, posted.setup, fresh=False)

    def _is_batch_due(self, tracked: TrackedLog) -> bool:
        """Each batch costs a redraw, which would otherwise take half of the time in which a long log is read."""
        is_full = len(tracked.verdicts) - self._verdicts_posted >= BATCH
        return tracked.was_read or is_full or time.monotonic() >= self._posted_at + _PROGRESS_SECONDS

    def _post_batch(self, opened: FollowedLog, setup: TrackerSetup, fresh: bool) -> None:
        size = BATCH * _OPENING_BATCHES if fresh and opened.tracked.was_read else BATCH
        batch = tuple(opened.tracked.verdicts[self._verdicts_posted : self._verdicts_posted + size])
        self._verdicts_posted += len(batch)
        self._conversations_posted.update(verdict.conversation for verdict in batch)
        self._posted = Tracked(opened.name, batch, setup, fresh)
        self._posted_at = time.monotonic()
        self._post(self._posted)

    def _post_focus(self) -> None:
        opened, conversation = self._selector.opened, self._selector.conversation
        if opened is None or opened.tracked is not self._posted_from or conversation not in self._conversations_posted:
            return
        is_whole = opened.tracked.was_read and self._verdicts_posted == len(opened.tracked.verdicts)
        focused = Focused(opened.name, conversation)
        # While a log fills up, the screen would pass through each of its conversations in turn.
        if focused != self._focused and (self._focused is None or is_whole or self._selector.is_asked_for):
            self._focused = focused
            self._post(focused)

    def _post_listings(self) -> None:
        logs = self._logs
        share = self._loading_share if self._bytes_total else self._listing_share
        if time.monotonic() >= self._next_list and share.is_due:
            problems = logs.catalog.problems
            if logs.has_unlisted or problems != self._problems:
                self._next_list = time.monotonic() + _LIST_SECONDS
                self._problems = problems
                with share.spending(elsewhere=_REDRAW_SECONDS):
                    self._update_listings()
        found = len(logs.logs)
        # An empty list would tell the user that there are no logs.
        if logs.listings.has_unsent or (logs.is_listed and found != self._found):
            self._found = found
            self._post(Listed(logs.listings.take_unsent(BATCH), found))

    def _update_listings(self) -> None:
        logs = self._logs
        logs.update_listings()
        if (damaged := logs.listings.damaged(self._problems)) != self._damaged:
            self._damaged = damaged
            self._post(damaged)
        for followed in logs.followed.values():
            for verdict in followed.news.take_breaks():
                self._post_break(followed.name, verdict)

    def _post_break(self, log: str, verdict: Verdict) -> None:
        """Once, from whichever log has it first."""
        counts = verdict.served.prompt, verdict.served.read
        if self._broken_in.setdefault(counts, log) == log:
            self._post(Broke(log, verdict))
        if len(self._broken_in) > _BREAKS_REMEMBERED:
            del self._broken_in[next(iter(self._broken_in))]

    def _post_progress(self) -> None:
        if self._logs.is_loaded:
            # It is over only once the screen has every figure.
            if self._bytes_total and self._logs.is_listed and not self._logs.listings.has_unsent:
                self._post(Progressed(self._bytes_total, self._bytes_total))
                self._bytes_total = 0
        elif (now := time.monotonic()) >= self._next_progress:
            left = max(self._logs.bytes_left, 1)
            self._bytes_total = max(self._bytes_total, left)
            self._next_progress = now + _PROGRESS_SECONDS
            self._post(Progressed(self._bytes_total - left, self._bytes_total))


def _setup_of(opened: FollowedLog) -> TrackerSetup:
    tracker = opened.tracked.log.tracker
    return TrackerSetup(tracker.rules, tracker.window, tracker.memo.peek)
