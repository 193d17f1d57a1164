"""The regular files below some paths, kept up to date one `stat` at a time."""

# Paths are strings here: with 10,000 files, building `Path` objects would cost more than the system calls.
# ruff: noqa: PTH110, PTH116, PTH118, PTH119, PTH120, PTH121, PTH122

import os
import sys
import time
from collections.abc import Iterable
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

from inspector.logs.containers import COMPRESSED, why_unreadable

# A file system's clock moves in ticks, so a second write within one tick can leave every time as it was.
CLOCK_TICK_NS = 20_000_000
_SECOND_NS = 10**9
# Where times are whole seconds, as on FAT and HFS+.
_COARSE_TICK_NS = 2 * _SECOND_NS


class Stamp(NamedTuple):
    """What tells one state of a file from another."""

    device: int
    inode: int
    size: int
    modified_ns: int
    changed_ns: int
    """Unlike the modification time, no program can set this one back."""
    settled: bool
    """Old enough that any later write gives another stamp."""

    @classmethod
    def of(cls, stat: os.stat_result) -> "Stamp":
        changed_ns = stat.st_ctime_ns
        if sys.platform == "win32":
            # There `st_ctime` is when the file was created, or copied here.
            changed_ns = max(changed_ns, stat.st_mtime_ns)
        tick_ns = CLOCK_TICK_NS if changed_ns % _SECOND_NS else _COARSE_TICK_NS
        settled = abs(time.time_ns() - changed_ns) > tick_ns
        return cls(stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, changed_ns, settled)


class FileTree:
    """Symbolic links are followed, and whatever has several names is listed under one. Pipes and devices are not."""

    def __init__(self, roots: Iterable[str | os.PathLike[str]]) -> None:
        self.roots = dict.fromkeys(map(os.path.abspath, roots)).keys()
        self.files: dict[str, Stamp] = {}
        self.folders: dict[str, Stamp] = {}
        self.errors: dict[str, str] = {}
        """Why a path could not be looked into. One that does not exist is no error."""
        self._entries: dict[str, set[str]] = {}
        self._names: dict[tuple[int, int], str] = {}
        self._changed: set[str] = set()

    def check(self, paths: Iterable[str]) -> set[str]:
        """Look at these paths again, and into whatever is new there. Returns the files that came, changed or went."""
        waiting = [self._nearest_known(path) for path in paths][::-1]
        while waiting:
            waiting += self._check(waiting.pop())
        changed, self._changed = self._changed, set()
        return changed

    def add_roots(self, roots: Iterable[str | os.PathLike[str]]) -> list[str]:
        """Returns those that are new, for a `check`."""
        added = [root for root in map(os.path.abspath, roots) if root not in self.roots]
        self.roots = dict.fromkeys((*self.roots, *added)).keys()
        return added

    def label(self, path: str) -> str:
        """A file's path below the folder given, or its name if it was given itself."""
        if path in self.roots:
            return os.path.basename(path)
        return next(path[len(root) :].lstrip(os.sep) for root in self.roots if path.startswith(os.path.join(root, "")))

    def is_copy(self, path: str) -> bool:
        """While an agent rewrites, packs or unpacks a log there are two forms of it, and the plain one counts."""
        if path.endswith(".tmp"):
            return path not in self.roots
        return path.endswith(COMPRESSED) and os.path.splitext(path)[0] in self.files

    def _nearest_known(self, path: str) -> str:
        known = path
        while not (known in self.files or known in self.folders or known in self.roots or known in self.errors):
            if (parent := os.path.dirname(known)) == known:
                return next(iter(self.roots))
            known = parent
        return known

    def _check(self, path: str) -> list[str]:
        """Returns the entries that are to be checked next, last first."""
        try:
            stat = os.stat(path)
            stamp = Stamp.of(stat)
            if stamp.settled and stamp == (self.files.get(path) or self.folders.get(path)):
                return []
            self.errors.pop(path, None)
            if self._has_other_name(path, stamp):
                self._drop(path)
            elif S_ISDIR(stat.st_mode):
                return self._list(path, stamp)
            elif S_ISREG(stat.st_mode):
                self._note(path, stamp)
            else:
                self._drop(path)
                if path in self.roots:
                    self.errors[path] = "it is a pipe or a device; save its content to a file"
        except OSError as error:
            self._drop(path)
            if isinstance(error, PermissionError) or (path in self.roots and not isinstance(error, FileNotFoundError)):
                self.errors[path] = why_unreadable(error)
        return []

    def _note(self, path: str, stamp: Stamp) -> None:
        if path in self.folders:
            self._drop(path)
        if stamp != self.files.get(path):
            self.files[path] = stamp
            self._changed.add(path)

    def _list(self, path: str, stamp: Stamp) -> list[str]:
        if path in self.files:
            self._drop(path)
        with os.scandir(path) as listing:
            # Links come last, so that a file is known by its own name.
            found = sorted(((entry.is_symlink(), entry.path) for entry in listing), reverse=True)
        entries = {entry for _, entry in found}
        for gone in self._entries.get(path, entries) - entries:
            self._drop(gone)
        before = self.folders.get(path)
        self.folders[path], self._entries[path] = stamp, entries
        is_same = before is not None and before.inode == stamp.inode
        return [entry for _, entry in found if not is_same or (entry not in self.files and entry not in self.folders)]

    def _has_other_name(self, path: str, stamp: Stamp) -> bool:
        other = self._names.setdefault((stamp.device, stamp.inode), path)
        if other == path or not stamp.inode:
            return False
        if os.path.exists(other) and os.path.samefile(other, path):
            return True
        self._names[stamp.device, stamp.inode] = path
        return False

    def _drop(self, path: str) -> None:
        waiting = [path]
        while waiting:
            path = waiting.pop()
            waiting += self._entries.pop(path, ())
            self.errors.pop(path, None)
            if path in self.files:
                self._changed.add(path)
            stamp = self.files.pop(path, None) or self.folders.pop(path, None)
            if stamp is not None and self._names.get((stamp.device, stamp.inode)) == path:
                del self._names[stamp.device, stamp.inode]
