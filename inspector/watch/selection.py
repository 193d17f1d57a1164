"""What is open: the conversation that was asked for, or else the one in which the user was last at work."""

import time
from pathlib import Path
from weakref import WeakSet

from inspector.logs import in_project
from inspector.scan import Streams
from inspector.watch.events import Listing
from inspector.watch.following import FollowedLog
from inspector.watch.live_logs import LiveLogs

# Two agents at work would take turns on the screen, so one that was left waits until the other pauses this long.
PAUSE_SECONDS = 15
# After this long, a log that may be a side call is better than an empty screen.
PATIENCE_SECONDS = 0.4


class LogSelector:
    """The one owner of what is open. Others read `opened` and `conversation`, and never set them."""

    def __init__(self, logs: LiveLogs, project: Path | None) -> None:
        self._logs = logs
        self._project = project
        self._opened: FollowedLog | None = None
        self._asked: str | None = None
        self._guess: FollowedLog | None = None
        """The log that looks newest by its files, read first so as not to wait for all."""
        self._is_settled = False
        """Whether the newest of the old logs has been chosen with all of them known."""
        self._listings_seen = -1
        self._left: WeakSet[FollowedLog] = WeakSet()
        self._began = time.monotonic()
        self._logs_searched: object = None
        self._project_has_logs = False

    @property
    def opened(self) -> FollowedLog | None:
        return self._opened

    @property
    def conversation(self) -> str | None:
        """Of the opened log. None while it is not known yet."""
        if self._opened is None:
            return None
        tracked = self._opened.tracked
        if self._asked is not None and (self._asked in tracked.numbers or not tracked.was_read):
            return self._asked
        if tracked.focus.latest is not None:
            return tracked.focus.latest.conversation
        # Only subagents: the user has named such a file, or there is nothing else.
        return next(iter(tracked.numbers), None) if tracked.was_read else None

    @property
    def is_asked_for(self) -> bool:
        return self._asked is not None

    def ask(self, conversation: str, log: str) -> None:
        if streams := self._logs.catalog.log_of(log):
            self._opened = self._logs.follow(streams)
            self._asked = conversation

    def release(self) -> None:
        self._asked = None
        self._is_settled = False
        self._left.clear()

    def choose(self) -> None:
        if self._opened is not None and not self._is_followed(self._opened):
            self._opened = None
            self.release()
        if self._asked is not None:
            return
        active = [each for each in self._logs.followed.values() if each.news.active_at and self._may_open(each)]
        if active:
            self._move_on_to(max(active, key=lambda each: each.news.active_at))
        else:
            self._choose_among_old()

    def _move_on_to(self, latest: FollowedLog) -> None:
        opened = self._opened
        if opened is not None and opened is not latest and not opened.is_shown_better_elsewhere:
            if latest in self._left and time.monotonic() - opened.news.active_at < PAUSE_SECONDS:
                return
            self._left.add(opened)
        self._opened = latest

    def _choose_among_old(self) -> None:
        logs = self._logs
        if self._opened is None:
            self._open_guess()
        is_guessing = self._guess is not None and self._is_followed(self._guess) and not self._guess.tracked.was_read
        if self._opened is None and not is_guessing and logs.listings.version != self._listings_seen:
            self._listings_seen = logs.listings.version
            self._open_best()
        if not self._is_settled and logs.is_listed:
            self._open_best()
            self._is_settled = self._opened is not None

    def _open_guess(self) -> None:
        if self._guess is None:
            wanted = (streams for streams in self._logs.catalog.logs.values() if self._is_wanted(streams))
            if newest := max(wanted, key=self._main_modified, default=None):
                self._guess = self._logs.follow(newest)
        if self._guess is not None and self._is_followed(self._guess):
            focus = self._guess.tracked.focus
            is_late = time.monotonic() - self._began > PATIENCE_SECONDS
            if focus.is_sure or (is_late and focus.latest is not None):
                self._opened = self._guess

    def _open_best(self) -> None:
        """Until every log is known, only a conversation with every merit will do."""
        best = max(self._logs.listings, key=lambda each: (self._merits(each), each.time), default=None)
        is_good_enough = best is not None and (self._logs.is_loaded or all(self._merits(best)))
        if best is not None and is_good_enough and (streams := self._logs.catalog.log_of(best.log)):
            self._opened = self._logs.follow(streams)

    def _merits(self, listing: Listing) -> tuple[bool, bool, bool]:
        summary = listing.summary
        streams = self._logs.catalog.log_of(listing.log) or ()
        is_main = summary.parent is None and any(not stream.header.subagent for stream in streams)
        is_more_than_a_side_call = bool(summary.agent) or summary.totals.requests > 1
        return is_main, self._is_wanted(streams), is_more_than_a_side_call

    def _is_followed(self, followed: FollowedLog) -> bool:
        return self._logs.followed.get(followed.name) is followed

    def _may_open(self, followed: FollowedLog) -> bool:
        is_sure = followed.tracked.focus.is_sure or self._opened is None
        return is_sure and not followed.is_shown_better_elsewhere and self._is_wanted(followed.streams)

    def _is_wanted(self, streams: Streams) -> bool:
        """A recording names no project, so it may be of this one. If this project has no logs, any will do."""
        if self._project is None or self._in_project(streams):
            return True
        if not self._logs.is_surveyed:
            return False
        if self._logs_searched is not self._logs.logs:
            self._logs_searched = self._logs.logs
            self._project_has_logs = any(map(self._in_project, self._logs.logs.values()))
        return not self._project_has_logs or not any(stream.header.project for stream in streams)

    def _in_project(self, streams: Streams) -> bool:
        project = self._project
        return project is not None and any(in_project(stream.header.project, project) for stream in streams)

    def _main_modified(self, streams: Streams) -> float:
        return self._logs.modified(stream for stream in streams if not stream.header.subagent)
