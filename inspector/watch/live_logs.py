"""Every log below the watched paths, kept up to date: a few are followed here, and the rest are on the shelf."""

import time
from collections.abc import Callable, Iterable, Mapping

from inspector.logs import LogFile
from inspector.scan import Catalog, Files, FileTree, Index, Job, LogResult, Task
from inspector.tracker.cache import RuleBook
from inspector.watch.followed_log import FollowedLog
from inspector.watch.listings import Listings
from inspector.watch.summary_cache import SummaryCache

MOST_FOLLOWED = 4
SLICE_SECONDS = 0.01
# Finding files is cheap beside reading them, and the first log to open should be the right one.
_IDENTIFYING_SECONDS = 0.15
_QUIET_SECONDS = 60


class LiveLogs:
    def __init__(self, tree: FileTree, index: Index, rules: RuleBook, window: int, wake: Callable[[], None]) -> None:
        self.catalog, self.shelf, self.listings = Catalog(tree, index), SummaryCache(index, wake), Listings()
        self.followed: dict[str, FollowedLog] = {}
        self.opened: FollowedLog | None = None
        """Stays followed. It is replaced when its log is read anew, and None once that is gone."""
        self.logs: dict[str, Files] = {}
        """As of the last time that every file had been identified."""
        self.is_surveyed = False
        self._tree, self._rules, self._task = tree, rules, Task("summaries", rules.overrides, window)
        self._touched: set[str] = set()
        self._unlisted: set[str] = set()

    @property
    def is_busy(self) -> bool:
        behind = any(each.is_behind for each in self.followed.values())
        return behind or bool(self.catalog.backlog) or self.listings.lacks_titles

    @property
    def is_loaded(self) -> bool:
        return self.is_surveyed and not self.shelf.missing and all(each.was_read for each in self.followed.values())

    @property
    def bytes_left(self) -> int:
        files = self._tree.files
        if not self.is_surveyed:
            return sum(stamp.size for stamp in files.values())
        unread = (each for each in self.followed.values() if not each.was_read)
        sizes = ((sum(files[path].size for path in each.paths if path in files), each) for each in unread)
        return self.shelf.bytes_left + sum(max(size - each.log.bytes_read, 1) for size, each in sizes)

    def check(self, paths: Iterable[str]) -> set[str]:
        """Look at these paths again. Returns the files that changed."""
        changed = self.catalog.check(paths)
        self._touched |= changed
        for each in self.followed.values() if changed else ():
            if not changed.isdisjoint(each.paths):
                each.stir()
        return changed

    def work(self) -> None:
        """Do a slice of whatever there is to do, the opened log first."""
        if self.catalog.backlog:
            self.catalog.identify(SLICE_SECONDS if self.followed else _IDENTIFYING_SECONDS)
        if not self.catalog.backlog and (self._touched or self.catalog.logs is not self.logs):
            self._regroup()
        for each in sorted(self.followed.values(), key=lambda each: each is not self.opened):
            if each.is_behind:
                each.read(SLICE_SECONDS)
                self._unlisted.add(each.name)
                self.listings.changed = True
                if each.is_outdated:
                    self._touched.update(each.paths)
                    self.catalog.check(each.paths)
                    self.catalog.doubt(each.paths)
        for name, outcome in self.shelf.arrivals():
            self._list(self.logs[name], outcome)
        if self.listings.lacks_titles:
            self.listings.fetch_titles(SLICE_SECONDS)

    def list_followed(self) -> None:
        """Bring their listings up to date. That costs a copy of each summary, so it is not done at each request."""
        for name in self._unlisted & self.followed.keys():
            each = self.followed[name]
            # A part of a log is no improvement on an older summary of all of it.
            if each.was_read or each is self.opened or name not in self.listings.by_log:
                self._list(each.files, each.outcome())
        self._unlisted.clear()

    def follow(self, files: Files, known: Mapping[str, int] | None = None) -> FollowedLog:
        name = files[0].path
        if name not in self.followed:
            if len(self.followed) >= MOST_FOLLOWED:
                self._shelve(self._quietest())
            self.shelf.remove(name)
            self.followed[name] = FollowedLog(files, self._rules, self._task.window, known)
        return self.followed[name]

    def modified(self, files: Iterable[LogFile]) -> float:
        stamps = (self._tree.files.get(file.path) for file in files)
        return max((stamp.modified_ns / 1e9 for stamp in stamps if stamp), default=0)

    def _regroup(self) -> None:
        before, self.logs = self.logs, self.catalog.logs
        stirred = {files[0].path for files in map(self.catalog.log_of, self._touched) if files}
        changed = set(stirred)
        for each in list(self.followed.values()):
            self._refollow(each)
        if before is not self.logs:
            changed.update(name for name, files in self.logs.items() if before.get(name) != files)
            for name in (before.keys() | self.listings.by_log.keys()) - self.logs.keys():
                self.shelf.remove(name)
                self.listings.remove(name)
            self.listings.changed = True
        self._touched.clear()
        self.is_surveyed = True
        unfollowed = (self.logs[name] for name in changed - self.followed.keys())
        for rank, files in enumerate(sorted(unfollowed, key=self.modified, reverse=True)):
            name = files[0].path
            # The newest log to appear may be a fresh start of the opened one, so there is always room for it.
            if name in stirred and (self._has_room() or (rank == 0 and name not in before)):
                self.follow(files, self._known(name))
            else:
                self.shelf.put(name, Job.of(self._task, files, self._tree))

    def _refollow(self, old: FollowedLog) -> None:
        files = next(filter(None, map(self.catalog.log_of, old.paths)), None)
        if files == old.files and not old.is_outdated:
            return
        del self.followed[old.name]
        # Files that were there from the start hold earlier requests, which only a fresh read puts in their place.
        can_extend = self.is_surveyed and not old.is_outdated and files and files[0].path not in self.followed
        if files and can_extend and old.extend(files):
            self.shelf.remove(old.name)
            self.followed[old.name] = old
            return
        new = self.follow(files) if files else None
        if new is not None:
            new.active_at = old.active_at
        if old is self.opened:
            self.opened = new

    def _known(self, name: str) -> dict[str, int]:
        summaries = (each.summary for each in self.listings.by_log.get(name, ()))
        return {summary.conversation: summary.totals.requests for summary in summaries}

    def _quietest(self) -> FollowedLog:
        return min(
            (each for each in self.followed.values() if each is not self.opened), key=lambda each: each.changed_at
        )

    def _has_room(self) -> bool:
        return len(self.followed) < MOST_FOLLOWED or time.monotonic() - self._quietest().changed_at > _QUIET_SECONDS

    def _shelve(self, each: FollowedLog) -> None:
        del self.followed[each.name]
        files = self.logs.get(each.name)
        if files is not None and all(file.path in self._tree.files for file in files):
            outcome = None if each.is_behind or each.is_outdated or files != each.files else each.outcome()
            self.shelf.put(each.name, Job.of(self._task, files, self._tree), outcome)
            if outcome is not None:
                self._list(files, outcome)

    def _list(self, files: Files, outcome: LogResult) -> None:
        self.listings.put(files[0].path, outcome, files[0].format, self.modified(files))
