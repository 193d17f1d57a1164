"""Which log to open: the one asked for, or else the one in which the user was last at work."""

import time
from pathlib import Path
from weakref import WeakSet

from inspector.logs import in_project
from inspector.scan import Files
from inspector.watch.events import Listing
from inspector.watch.followed_log import FollowedLog
from inspector.watch.live_logs import LiveLogs

# Two agents at work would take turns on the screen, so one that was left waits until the other pauses this long.
PAUSE_SECONDS = 15
# After this long, a log that may be a side call is better than an empty screen.
PATIENCE_SECONDS = 0.4


class LogSelector:
    def __init__(self, library: LiveLogs, project: Path | None) -> None:
        self._library, self._project = library, project
        self.asked: str | None = None
        """The conversation that the user chose."""
        self._guess: str | None = None
        self._began = time.monotonic()
        self._left: WeakSet[FollowedLog] = WeakSet()
        self._is_settled = False
        self._project_has_logs: tuple[object, bool] = None, False

    def ask(self, conversation: str) -> None:
        library = self._library
        library.list_followed()
        opened = library.listings.by_log.get(library.opened.name, ()) if library.opened else ()
        if any(each.summary.conversation == conversation for each in opened):
            self.asked = conversation
        elif files := library.catalog.log_of(library.listings.log_of(conversation) or ""):
            self.asked, library.opened = conversation, library.follow(files)

    def release(self) -> None:
        self.asked, self._is_settled = None, False
        self._left.clear()

    def choose(self) -> None:
        library, opened = self._library, self._library.opened
        if opened is None and (self.asked or self._is_settled):
            self.release()
        if self.asked:
            return
        active = [each for each in library.followed.values() if each.active_at and self._may_open(each)]
        if (latest := max(active, key=lambda each: each.active_at, default=None)) is None:
            self._choose_among_old()
        elif opened is None:
            library.opened = latest
        elif latest is not opened and (latest not in self._left or time.monotonic() - opened.active_at > PAUSE_SECONDS):
            self._left.add(opened)
            library.opened = latest

    def _choose_among_old(self) -> None:
        """Guess from the files' times, so as not to wait for all logs, and settle it once their requests are known."""
        library = self._library
        if self._guess is None and library.opened is None:
            logs = (files for files in library.catalog.logs.values() if self._is_wanted(files))
            if files := max(logs, key=self._main_modified, default=None):
                self._guess = library.follow(files).name
        guess = library.followed.get(self._guess or "")
        is_late = time.monotonic() - self._began > PATIENCE_SECONDS
        if library.opened is None and guess is not None and (guess.focus.is_sure or (is_late and guess.focus.latest)):
            library.opened = guess
        is_waiting = library.opened is None and (guess is None or guess.was_read) and library.listings.changed
        if is_waiting or (library.is_loaded and not self._is_settled and library.opened is not None):
            library.list_followed()
            best = max(library.listings.newest_first(), key=self._merit, default=None)
            if best is not None and (library.is_loaded or all(self._merit(best))):
                library.opened = library.follow(library.catalog.log_of(best.path) or library.logs[best.path])
                self._is_settled = library.is_loaded

    def _merit(self, listing: Listing) -> tuple[bool, bool, bool]:
        summary, files = listing.summary, self._library.catalog.log_of(listing.path) or ()
        is_main = summary.parent is None and any(not file.header.subagent for file in files)
        return is_main, self._is_wanted(files), bool(summary.agent) or summary.totals.requests > 1

    def _may_open(self, followed: FollowedLog) -> bool:
        return (followed.focus.is_sure or self._library.opened is None) and self._is_wanted(followed.files)

    def _is_wanted(self, files: Files) -> bool:
        """A recording names no project, so it may be of this one."""
        if self._project is None or self._in_project(files):
            return True
        library = self._library
        if self._project_has_logs[0] is not library.logs:
            self._project_has_logs = library.logs, any(map(self._in_project, library.logs.values()))
        if not library.is_surveyed:
            return False
        return not self._project_has_logs[1] or not any(file.header.project for file in files)

    def _in_project(self, files: Files) -> bool:
        return self._project is not None and any(in_project(file.header.project, self._project) for file in files)

    def _main_modified(self, files: Files) -> float:
        return self._library.modified(file for file in files if not file.header.subagent)
