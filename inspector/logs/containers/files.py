"""Open a file for reading: unpacked, and without keeping its owner from renaming or deleting it."""

# Paths are strings here, since building a `Path` costs more than the system call that it is for.
# ruff: noqa: PTH116, PTH123

import io
import os
import sys
import zlib
from importlib import import_module
from typing import Any, NamedTuple, cast

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

try:
    from lzma import LZMAError
except ImportError:  # Python is often built without it.
    LZMAError = OSError  # type: ignore[assignment, misc]

# The module that unpacks each suffix.
_UNPACKERS = {".gz": "gzip", ".zst": zstd.__name__, ".bz2": "bz2", ".xz": "lzma"}
COMPRESSED = tuple(_UNPACKERS)
UNREADABLE = (OSError, EOFError, zlib.error, zstd.ZstdError, LZMAError)
BUFFER = 2**20
_SMALL_BUFFER = 2**16
_SQLITE_COMPANIONS = ("-wal", "-shm", "-journal")


class FileState(NamedTuple):
    """What tells that a file has changed. The size is needed since Windows lets a file grow while its time stays."""

    inode: int
    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: str) -> "FileState":
        stat = os.stat(path)
        return cls(stat.st_ino, stat.st_size, stat.st_mtime_ns)


class FileReplaced(OSError):
    """Another file took the name between two reads."""


class _UnheldFile(io.RawIOBase):
    """Opens the file anew for each read, because on Windows an open file cannot be renamed or replaced.

    It ends where the file ended at first.
    """

    def __init__(self, path: str, state: FileState) -> None:
        self._path = path
        self._state = state
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = (0, self._position, self._state.size)[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        left = self._state.size - self._position
        if left <= 0:
            return 0
        with open(self._path, "rb", buffering=0) as file:
            if os.stat(self._path).st_ino != self._state.inode:
                raise FileReplaced("it was replaced while it was being read")
            file.seek(self._position)
            count = file.readinto(memoryview(buffer)[:left])
        self._position += count
        return count


def open_log(path: str, buffer: int = _SMALL_BUFFER, state: FileState | None = None) -> io.BufferedIOBase:
    """The file as it is now, or as it was in `state`."""
    file = io.BufferedReader(_UnheldFile(path, state or FileState.of(path)), buffer)
    if not path.endswith(COMPRESSED):
        return file
    suffix = path[path.rindex(".") :]
    try:
        return cast(io.BufferedIOBase, import_module(_UNPACKERS[suffix]).open(file))
    except ImportError as error:
        raise OSError(f"this build of Python cannot unpack {suffix} files") from error


def why_unreadable(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def main_file(path: str) -> str:
    """The database whose changes are written to this file, or else the file itself."""
    return path.rpartition("-")[0] if path.endswith(_SQLITE_COMPANIONS) else path
