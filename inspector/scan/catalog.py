"""The logs below some paths, kept up to date as files come, change and go."""

import math
import os
import time
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from inspector.logs import Stream
from inspector.logs.base import Problem
from inspector.logs.containers import COMPRESSED, database_version, main_file
from inspector.scan.contents import Contents, StreamState, contents_of
from inspector.scan.file_tree import FileTree, Stamp
from inspector.scan.grouping import Streams, group
from inspector.scan.index import Index
from inspector.scan.time_share import TimeShare

# An agent may write to its database without pause. Listing its sessions then takes at most this share of the time.
_LISTING_SHARE = 0.05
# The few commits of one call are all seen at once.
_LISTING_CREDIT = 0.3


class _Database(NamedTuple):
    version: Hashable
    listing: TimeShare


class Catalog:
    """`check` notices which files changed, and `identify` then finds out what they hold."""

    def __init__(self, tree: FileTree, index: Index, roots_are_named: bool = True) -> None:
        """A file that the user named should be a log. One of the agents' own may well hold no session yet."""
        self.tree = tree
        self._roots_are_named = roots_are_named
        self._index = index
        self._backlog: dict[str, None] = {}
        """Files still to be identified, the newest last."""
        self._contents: dict[str, Contents] = {}
        self._stamps: dict[str, Stamp] = {}
        """Of each identified file, as of the last check that found it there."""
        self._unusable: set[str] = set()
        self._databases: dict[str, _Database] = {}
        self._provisional: dict[str, Stream] = {}
        self._changed_streams: set[str] = set()
        self._logs: dict[str, Streams] | None = None
        self._log_of: dict[str, Streams] = {}

    @property
    def backlog(self) -> int:
        """How many files are still to be identified."""
        return len(self._backlog)

    @property
    def logs(self) -> dict[str, Streams]:
        """By name. It is the same object until a stream comes or goes."""
        if self._logs is None:
            originals = (each for path, each in self._contents.items() if not self.tree.is_copy(path))
            found = group(stream for contents in originals for stream in contents.streams)
            self._logs = {streams[0].id: streams for streams in found}
            self._log_of = {stream.id: streams for streams in found for stream in streams}
        return self._logs

    @property
    def passed_over(self) -> dict[str, str]:
        """What each file that is no log holds instead."""
        return {path: each.instead for path, each in self._contents.items() if not each.streams}

    @property
    def problems(self) -> list[Problem]:
        """What could not be read, and what was named directly and is no log."""
        roots = self.tree.roots if self._roots_are_named else ()
        named = (root for root in roots if root in self._contents and not self._contents[root].streams)
        reasons = self.tree.errors | {path: self._contents[path].instead for path in (*self._unusable, *named)}
        return [Problem(path, 0, reason) for path, reason in sorted(reasons.items())]

    def log_of(self, stream_id: str) -> Streams | None:
        return self._log_of.get(stream_id) if self.logs else None

    def states(self, streams: Iterable[Stream]) -> Iterator[StreamState]:
        """Those that have gone since are left out."""
        for stream in streams:
            contents = self._contents.get(stream.path)
            if contents is not None and not stream.part:
                yield StreamState.of_file(self._stamps[stream.path])
            elif contents is not None and stream.id in contents.parts:
                yield contents.parts[stream.id]

    def take_changed_streams(self) -> set[str]:
        """The ids of those that came, changed or went since the last call."""
        changed, self._changed_streams = self._changed_streams, set()
        return changed

    def scan(self) -> None:
        """Look through every folder, for the first time."""
        self.check(self.tree.roots)
        self._index.forget_gone(self.tree.roots, self.tree.files)

    def check(self, paths: Iterable[str]) -> set[str]:
        """Look at these paths again, and at every database. Returns the files that came, changed or went."""
        changed = self.tree.check(paths)
        if not changed and not self._databases:
            return changed
        doubted = set()
        for path in changed:
            if (main := main_file(path)) != path and main in self.tree.files:
                # A file that holds nothing yet may be a database whose tables are all in its write-ahead log.
                if main not in self._databases:
                    doubted.add(main)
            elif self._only_grew(path):
                if self._stamps[path].size < self.tree.files[path].size:
                    self._changed_streams.add(path)
                self._stamps[path] = self.tree.files[path]
            elif path not in self._databases or path not in self.tree.files:
                doubted.add(path)
        for path, database in self._databases.items():
            if database.listing.is_due and database_version(path) != database.version:
                doubted.add(path)
        self._doubt(doubted | self._waiting_for(changed))
        if any(path + suffix in self.tree.files for path in changed for suffix in COMPRESSED):
            self._logs = None
        return changed

    def doubt_streams(self, streams: Streams) -> None:
        """Have them recognised again, and counted as changed: what was read of them is no longer there."""
        files = [stream.path for stream in streams if not stream.part]
        self.check(files)
        self._doubt(files)
        self._changed_streams.update(stream.id for stream in streams)

    def identify(self, seconds: float = math.inf) -> int:
        """Work through the backlog, newest first, for about that long. Returns how many files were dealt with."""
        deadline = time.monotonic() + seconds
        before = self.backlog
        while self._backlog and time.monotonic() < deadline:
            self._identify(self._backlog.popitem()[0])
        return before - self.backlog

    def _doubt(self, paths: Iterable[str]) -> None:
        stamps = self.tree.files
        oldest_first = sorted(paths, key=lambda path: stamps[path].modified_ns if path in stamps else math.inf)
        self._backlog.update(dict.fromkeys(oldest_first))

    def _only_grew(self, path: str) -> bool:
        contents = self._contents.get(path)
        if contents is None or not contents.streams or contents.parts or path not in self.tree.files:
            return False
        was, now = self._stamps[path], self.tree.files[path]
        has_only_settled = was._replace(settled=now.settled) == now
        return has_only_settled or (was.inode == now.inode and was.size < now.size)

    def _waiting_for(self, changed: set[str]) -> set[str]:
        """The files with a provisional header whose parent may be among these."""
        return {
            path
            for path, stream in self._provisional.items()
            if any(self._may_precede(each, stream) for each in changed)
        }

    def _may_precede(self, path: str, stream: Stream) -> bool:
        """Whether this file lies beside the stream's, and is not known to have begun later."""
        if path == stream.path or path.rpartition(os.sep)[0] != stream.path.rpartition(os.sep)[0]:
            return False
        known = self._contents.get(path, Contents()).streams
        return not known or known[0].header.order <= stream.header.order

    def _identify(self, path: str) -> None:
        database = self._databases.get(path)
        # From before the listing, so that a write during it is noticed.
        version = database_version(path) if database else None
        listing = database.listing if database else TimeShare(_LISTING_SHARE, _LISTING_CREDIT)
        before = self._forget(path)
        with listing.spending():
            after = self._remember(path) if path in self.tree.files else Contents()
        # A file that was named has no folder to tell of its write-ahead log.
        if after.parts or (after.instead and path in self.tree.roots):
            self._databases[path] = _Database(version, listing)
        if after.streams != before.streams:
            self._logs = None
        for stream in (*before.streams, *after.streams):
            if not stream.part or before.version_of(stream) != after.version_of(stream):
                self._changed_streams.add(stream.id)
        if after.parts and after.parts.keys() != before.parts.keys():
            self._index.forget_gone_parts(path, {stream.part for stream in after.streams})

    def _forget(self, path: str) -> Contents:
        self._unusable.discard(path)
        for known in (self._stamps, self._databases, self._provisional):
            known.pop(path, None)
        return self._contents.pop(path, Contents())

    def _remember(self, path: str) -> Contents:
        stamp = self._stamps[path] = self.tree.files[path]
        contents = self._contents[path] = contents_of(path, stamp, self._index)
        if contents.is_problem:
            self._unusable.add(path)
        for stream in contents.streams:
            if stream.header.provisional:
                self._provisional[path] = stream
        return contents
