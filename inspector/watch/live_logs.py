"""Every log below the watched paths, kept up to date. Growing ones are followed; the others have cached summaries."""

from collections.abc import Iterable

from inspector.logs import Stream
from inspector.scan import Catalog, Job, LogResult, Streams, Task
from inspector.scan.repeats import Overlaps, RepeatFinder
from inspector.watch.following import FollowedLog
from inspector.watch.listings import Listings
from inspector.watch.options import Options
from inspector.watch.summary_cache import SummaryCache

# More agents than anyone runs at once. It bounds the memory when a folder of logs is copied in.
MOST_FOLLOWED = 32
# A log that has been quiet this long gives its memory back, and is read once more if its agent goes on.
RELEASE_SECONDS = 900
# One that was only looked at is kept just long enough to go back to it.
_LOOKED_AT_SECONDS = 10
# When there is no room, one that has been quiet this long makes way.
_QUIET_SECONDS = 60
# Well within a frame, as the screen shares the interpreter.
SLICE_SECONDS = 0.01
# Finding files is cheap beside reading them, and the first log to open should be the right one.
_IDENTIFYING_SECONDS = 0.15


class LiveLogs:
    """Knows nothing of what is on the screen, but for the log that `work` is told to put first."""

    def __init__(self, catalog: Catalog, cache: SummaryCache, options: Options) -> None:
        self.catalog = catalog
        self.listings = Listings()
        self.followed: dict[str, FollowedLog] = {}
        self.logs: dict[str, Streams] = {}
        """As of the last time that every file had been identified."""
        self.is_surveyed = False
        self.task = Task("summaries", options.rules.overrides, options.window, beside_followed=True)
        self._cache = cache
        self._options = options
        self._changed_streams: set[str] = set()
        self._unread: dict[str, int] = {}
        """The size of each log that is not followed and has had no result yet."""
        self._unlisted: set[str] = set()
        self._arrived: dict[str, tuple[Job, LogResult]] = {}
        self._finder = RepeatFinder()
        self._overlaps = Overlaps({}, {})

    @property
    def is_busy(self) -> bool:
        is_following = any(each.is_busy for each in self.followed.values())
        return is_following or bool(self.catalog.backlog) or self.listings.lacks_titles

    @property
    def is_loaded(self) -> bool:
        return self.is_surveyed and not self._unread and all(each.tracked.was_read for each in self.followed.values())

    @property
    def has_unlisted(self) -> bool:
        return bool(self._unlisted)

    @property
    def is_listed(self) -> bool:
        """Whether every log is read, and `listings` has all that came of it."""
        return self.is_loaded and not self._unlisted and not self.listings.lacks_titles

    @property
    def bytes_left(self) -> int:
        """Roughly. Each log that is not yet read counts at least one."""
        if not self.is_surveyed:
            return sum(stamp.size for stamp in self.catalog.tree.files.values())
        left = [size - self._cache.bytes_done.get(name, 0) for name, size in self._unread.items()]
        for each in self.followed.values():
            if not each.tracked.was_read:
                left.append(self._size(each.streams) - each.tracked.log.bytes_read)
        return sum(max(size, 1) for size in left)

    def work(self, opened: FollowedLog | None) -> None:
        """Do a slice of whatever there is to do. The `opened` log goes first, and stays followed while it exists."""
        if self.catalog.backlog:
            self.catalog.identify(SLICE_SECONDS if self.followed else _IDENTIFYING_SECONDS)
        self._notice_changes()
        if not self.catalog.backlog and (self._changed_streams or self.catalog.logs is not self.logs):
            self._regroup(opened)
        for each in sorted(self.followed.values(), key=lambda each: each is not opened):
            if each.work(SLICE_SECONDS, is_read_elsewhere=self._cache.is_awaited(each.name)):
                self._unlisted.add(each.name)
            if each.is_outdated:
                self.catalog.doubt_streams(each.streams)
            elif each is not opened and _is_idle(each):
                self._release(each)
        for job, result in self._cache.arrivals():
            self._arrived[job.name] = job, result
            self._unread.pop(job.name, None)
            self._unlisted.add(job.name)
            if job.name in self.followed:
                self._hand_over_cached(job.name)
        self.listings.fetch_titles(SLICE_SECONDS)

    def update_listings(self) -> None:
        """That costs a copy of each summary that has changed, so it is not done at each request."""
        names, self._unlisted = self._unlisted, set()
        if not names:
            return
        for name in names:
            self._note_calls(name)
        before, self._overlaps = self._overlaps, self._finder.find()
        for name in names | self._overlaps.changed_since(before):
            if name in self.followed:
                self._list_followed(self.followed[name])
            elif name in self._arrived:
                self._list_cached(*self._arrived[name])

    def follow(self, streams: Streams, has_grown: bool = False) -> FollowedLog:
        name = streams[0].id
        if name not in self.followed:
            listed = self.listings.summaries_of(name)
            self.followed[name] = FollowedLog(streams, self._options, listed, has_grown)
            # A result that is on its way still brings advice, which would otherwise be worked out in this process.
            if self._unread.pop(name, None) is None:
                self._hand_over_cached(name)
        return self.followed[name]

    def modified(self, streams: Iterable[Stream]) -> float:
        return max((state.modified for state in self.catalog.states(streams)), default=0)

    def _size(self, streams: Streams) -> int:
        return sum(state.size for state in self.catalog.states(streams))

    def _notice_changes(self) -> None:
        changed = self.catalog.take_changed_streams()
        self._changed_streams |= changed
        for each in self.followed.values() if changed else ():
            if own := changed.intersection(stream.id for stream in each.streams):
                each.notice_change(own)

    def _regroup(self, opened: FollowedLog | None) -> None:
        before, self.logs = self.logs, self.catalog.logs
        changed = {streams[0].id for streams in map(self.catalog.log_of, self._changed_streams) if streams}
        grown = set(changed) if self.is_surveyed else set()
        self._changed_streams.clear()
        self.is_surveyed = True
        if before is not self.logs or any(each.is_outdated for each in self.followed.values()):
            self._update_followed(opened)
        if before is not self.logs:
            changed.update(name for name, streams in self.logs.items() if before.get(name) != streams)
            for name in (before.keys() | self.listings.by_log.keys()) - self.logs.keys():
                self._remove(name)
        unfollowed = [self.logs[name] for name in changed - self.followed.keys()]
        for rank, streams in enumerate(sorted(unfollowed, key=self.modified, reverse=True)):
            name = streams[0].id
            # The newest log to appear may be a fresh start of the opened one, so there is always room for it.
            if name in grown and self._make_room(opened, at_any_cost=rank == 0 and name not in before):
                self.follow(streams, has_grown=name not in self._unread)
            else:
                self._summarise(streams)

    def _update_followed(self, opened: FollowedLog | None) -> None:
        """A log is renamed when a stream joins before its first, and two logs become one when a stream links them."""
        followed = sorted(self.followed.values(), key=lambda each: each is not opened)
        self.followed = {}
        for each in followed:
            streams = next(filter(None, (self.catalog.log_of(stream.id) for stream in each.streams)), None)
            if streams is not None and streams[0].id not in self.followed:
                if streams[0].id != each.name:
                    self._forget_cached(streams[0].id)
                each.update(streams)
                self.followed[each.name] = each

    def _make_room(self, opened: FollowedLog | None, at_any_cost: bool) -> bool:
        while len(self.followed) >= MOST_FOLLOWED:
            others = (each for each in self.followed.values() if each is not opened)
            quietest = min(others, key=lambda each: each.changed_at)
            if not at_any_cost and quietest.quiet_seconds < _QUIET_SECONDS:
                return False
            self._release(quietest)
        return True

    def _release(self, followed: FollowedLog) -> None:
        if not self.catalog.backlog and self.catalog.logs is self.logs:
            del self.followed[followed.name]
            self._summarise(followed.streams)

    def _summarise(self, streams: Streams) -> None:
        job = Job.of(self.task, streams, self.catalog)
        job = job._replace(repeats=self._overlaps.repeats_of(job.name))
        self._cache.put(job)
        if job.name not in self.listings.by_log:
            self._unread[job.name] = job.size

    def _hand_over_cached(self, name: str) -> None:
        if name in self._arrived:
            _, result = self._arrived[name]
            self.followed[name].take_advice(result.summaries)
        self._forget_cached(name)

    def _forget_cached(self, name: str) -> None:
        self._cache.remove(name)
        self._unread.pop(name, None)
        self._arrived.pop(name, None)

    def _remove(self, name: str) -> None:
        self._forget_cached(name)
        self._finder.put(name, None)
        self.listings.remove(name)
        # The calls that counted in it may now count elsewhere.
        self._unlisted.add(name)

    def _note_calls(self, name: str) -> None:
        if name in self.followed and self._is_worth_listing(self.followed[name]):
            tracked = self.followed[name].tracked
            self._finder.put(name, tracked.call_list.packed(tracked.log.bytes_read))
        elif name in self._arrived:
            _, result = self._arrived[name]
            self._finder.put(name, result.calls)

    def _is_worth_listing(self, followed: FollowedLog) -> bool:
        """A part of a log is no improvement on a cached summary of all of it."""
        return followed.tracked.was_read or not followed.was_listed

    def _list_followed(self, followed: FollowedLog) -> None:
        followed.repeats = self._overlaps.repeats_of(followed.name)
        if self._is_worth_listing(followed):
            self._list(followed.streams, followed.result())

    def _list_cached(self, job: Job, result: LogResult) -> None:
        repeats = self._overlaps.repeats_of(job.name)
        if result.is_covered_by(repeats):
            result = result.problems_only()
        elif repeats != job.repeats:
            self._cache.leave_out(job.name, repeats)
        self._list(job.streams, result)

    def _list(self, streams: Streams, result: LogResult) -> None:
        name = streams[0].id
        result = result.in_project(self._overlaps.project_of(name))
        self.listings.put(name, result, streams[0].format, self.modified(streams))


def _is_idle(followed: FollowedLog) -> bool:
    limit = RELEASE_SECONDS if followed.has_grown else _LOOKED_AT_SECONDS
    return followed.tracked.was_read and followed.quiet_seconds > limit
