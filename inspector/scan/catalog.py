"""Which files are logs, and which of them belong together."""

import math
import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from inspector.logs import LogFile, NotALog, identify
from inspector.logs.base import Problem
from inspector.logs.containers import COMPRESSED, why_unreadable
from inspector.scan.file_tree import FileTree, Stamp
from inspector.scan.index import Index

Files = tuple[LogFile, ...]
"""The files of one log, in reading order. The first one's path names the log."""


class _Identity(NamedTuple):
    file: LogFile | None
    instead: str = ""
    folder_changed_ns: int | None = None
    """A fork's parent may be looked for among the files beside it, so its names hold only while those are the same."""


class Catalog:
    def __init__(self, tree: FileTree, index: Index) -> None:
        self.tree, self._index = tree, index
        self.files: dict[str, LogFile] = {}
        self.passed_over: dict[str, str] = {}
        """What each of the other files holds instead."""
        self.backlog: list[str] = []
        """Files still to be identified, the newest last."""
        self._unreadable: dict[str, str] = {}
        self._identified: dict[str, Stamp] = {}
        self._logs: dict[str, Files] | None = None
        self._log_of: dict[str, Files] = {}

    @property
    def logs(self) -> dict[str, Files]:
        """By name. It is the same object until a file comes or goes."""
        if self._logs is None:
            found = group(file for path, file in self.files.items() if not self.tree.is_copy(path))
            self._logs = {files[0].path: files for files in found}
            self._log_of = {file.path: files for files in found for file in files}
        return self._logs

    @property
    def problems(self) -> list[Problem]:
        """What could not be read, and what was named directly and is no log."""
        named = {root: self.passed_over[root] for root in self.tree.roots & self.passed_over.keys()}
        return [Problem(path, 0, why) for path, why in sorted((self.tree.errors | self._unreadable | named).items())]

    def log_of(self, path: str) -> Files | None:
        return self._log_of.get(path) if self.logs else None

    def scan(self) -> None:
        """Look through every folder, for the first time."""
        self.check(self.tree.roots)
        for root in self.tree.roots:
            self._index.prune(root, self.tree.files)

    def check(self, paths: Iterable[str]) -> set[str]:
        """Returns the files that came, changed or went. Those that need it join the backlog."""
        changed, stamps = self.tree.check(paths), self.tree.files
        self.doubt(path for path in changed if not self._only_grew(path))
        if any(path + suffix in stamps for path in changed for suffix in COMPRESSED):
            self._logs = None
        return changed

    def doubt(self, paths: Iterable[str]) -> None:
        """Have these identified again."""
        stamps = self.tree.files
        self.backlog += sorted(paths, key=lambda path: stamps[path].modified_ns if path in stamps else math.inf)

    def identify(self, seconds: float = math.inf) -> list[str]:
        """Work through the backlog, newest first, for about that long. Returns the paths dealt with."""
        deadline, done = time.monotonic() + seconds, []
        while self.backlog and time.monotonic() < deadline:
            done.append(path := self.backlog.pop())
            before = self.files.pop(path, None)
            for known in (self.passed_over, self._unreadable, self._identified):
                known.pop(path, None)
            if stamp := self.tree.files.get(path):
                self._identify(path, stamp)
            if self.files.get(path) != before:
                self._logs = None
        return done

    def _only_grew(self, path: str) -> bool:
        was, now = self._identified.get(path), self.tree.files.get(path)
        return was is not None and now is not None and was.inode == now.inode and was.size < now.size

    def _identify(self, path: str, stamp: Stamp) -> None:
        found = self._index.get(path, "format", stamp, _Identity)
        folder = self.tree.folders.get(path.rpartition(os.sep)[0])
        changed_ns = folder.changed_ns if folder and folder.settled else None
        if found is None or (found.file and found.file.header.names and found.folder_changed_ns != (changed_ns or 0)):
            try:
                found = _Identity(_as_stored(identify(path)), folder_changed_ns=changed_ns)
            except NotALog as error:
                found = _Identity(None, str(error))
            except OSError as error:
                self._unreadable[path] = why_unreadable(error)
                return
            if stamp.settled:
                self._index.put(path, "format", stamp, found)
        if found.file is None:
            self.passed_over[path] = found.instead
        else:
            self.files[path], self._identified[path] = found.file, stamp


def _as_stored(file: LogFile) -> LogFile:
    """A format may order its files by whole numbers or truth values, but the index takes and gives back floats."""
    return replace(file, header=replace(file.header, order=tuple(map(float, file.header.order))))


def group(files: Iterable[LogFile]) -> list[Files]:
    """Join the files of one format that share a name, directly or through others."""
    files = list(files)
    bearers: dict[tuple[str, str], list[LogFile]] = {}
    for file in files:
        for name in file.header.names:
            bearers.setdefault((file.format, name), []).append(file)
    logs, placed = [], set()
    for file in files:
        members, waiting = [], [file]
        while waiting:
            if (member := waiting.pop()).path not in placed:
                placed.add(member.path)
                members.append(member)
                for name in member.header.names:
                    waiting += bearers.pop((member.format, name), ())
        if members:
            logs.append(tuple(sorted(members, key=lambda each: (each.header.order, each.path))))
    return sorted(logs, key=lambda members: members[0].path)
