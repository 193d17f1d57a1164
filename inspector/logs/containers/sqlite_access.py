"""Read a SQLite database that its agent may be writing, without creating or changing any file.

A plain read-only connection creates `-wal` and `-shm` files and writes to the second, so the way of opening depends on
what lies beside the database:

| Beside it | Opened |
|---|---|
| `-wal` and `-shm`, of a live or a killed agent | With shared locks, and the `-shm` file read-only |
| A `-wal` with commits and no `-shm`, as in a copy | Without locks, and with the log's index in memory |
| Nothing, or an empty `-wal` | As immutable |

A read without locks counts only if the files are the same after it as before.
"""

import os
import sqlite3
import struct
import sys
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from inspector.logs.containers.files import FileState

if sys.platform != "win32":
    import fcntl

Result = TypeVar("Result")

_LOCKED = "mode=ro&readonly_shm=1"
_UNLOCKED = "mode=ro&vfs=" + ("win32-none" if sys.platform == "win32" else "unix-none")
_IMMUTABLE = "mode=ro&immutable=1"

# An agent that opens or closes its database has it to itself for some milliseconds.
_ATTEMPTS = 25
_PAUSE_SECONDS = 0.01
_PASSING_ERRORS = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL", "SQLITE_READONLY", "SQLITE_CANTOPEN")

# From SQLite's description of its file formats.
_INDEX_HEADER_BYTES = 48
_WAL_HEADER = struct.Struct(">4I8s2I")
_FRAME_HEADER = struct.Struct(">2I8s2I")
_LARGEST_PAGE = 65536
_SHARED_LOCK_START = 2**30 + 2
_SHARED_LOCK_BYTES = 510


class _States(NamedTuple):
    database: FileState
    wal: FileState | None
    shm: FileState | None


class Transaction:
    """One consistent view of a database."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def all(self, query: str, *arguments: object) -> list[Any]:
        """Every row."""
        return self._connection.execute(query, arguments).fetchall()

    def first(self, query: str, *arguments: object) -> Any:
        """The first row, or None."""
        return self._connection.execute(query, arguments).fetchone()

    @cached_property
    def tables(self) -> frozenset[str]:
        """Views are left out, since one could select from any table."""
        return frozenset(name for (name,) in self.all("SELECT name FROM sqlite_master WHERE type = 'table'"))

    def columns(self, table: str) -> set[str]:
        return {name for (name,) in self.all("SELECT name FROM pragma_table_info(?)", table)}


def read_database(path: str, read: Callable[[Transaction], Result]) -> Result:
    """Run `read` in one transaction, again if the agent got in the way. Raises `OSError` if it cannot be done."""
    path = os.path.realpath(path)
    reason = "it keeps changing while it is read"
    for _ in range(_ATTEMPTS):
        try:
            with _log_kept(path) if _state(f"{path}-wal") else nullcontext():
                before = _states(path)
                mode = _mode(path, before)
                result = _read_once(path, mode, read)
        except BlockingIOError:
            reason = "database is locked"
        except (sqlite3.Error, UnicodeDecodeError) as error:
            reason = str(error)
            is_passing = getattr(error, "sqlite_errorname", "").startswith(_PASSING_ERRORS)
            if not is_passing and _states(path) == before:
                break
        else:
            if mode == _LOCKED or _states(path) == before:
                return result
        time.sleep(_PAUSE_SECONDS)
    raise OSError(reason)


def database_version(path: str) -> Hashable:
    """A value that changes with every commit. It opens no connection, and never raises.

    A commit is seen only once it is in the header of the `-shm` file. That is written last, and through a memory map,
    which changes no file's time.
    """
    path = os.path.realpath(path)
    try:
        with Path(f"{path}-shm").open("rb", buffering=0) as file:
            index_header = file.read(_INDEX_HEADER_BYTES)
    except OSError:
        index_header = b""
    return _state(path), _state(f"{path}-wal"), index_header


def _state(path: str) -> FileState | None:
    try:
        return FileState.of(path)
    except OSError:
        return None


def _states(path: str) -> _States:
    return _States(FileState.of(path), _state(f"{path}-wal"), _state(f"{path}-shm"))


@contextmanager
def _log_kept(path: str) -> Iterator[None]:
    """Take a reader's lock ahead of SQLite, which would create the log anew if a closing agent had just deleted it."""
    with Path(path).open("rb") as file:
        if sys.platform != "win32":
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB, _SHARED_LOCK_BYTES, _SHARED_LOCK_START)
        yield


def _mode(path: str, states: _States) -> str:
    if states.wal and states.shm:
        return _LOCKED
    # Without locks, SQLite would delete a log that holds no commit.
    return _UNLOCKED if states.wal and _holds_a_commit(f"{path}-wal") else _IMMUTABLE


def _read_once(path: str, mode: str, read: Callable[[Transaction], Result]) -> Result:
    uri = f"{Path(path).as_uri()}?{mode}"
    with closing(sqlite3.connect(uri, uri=True, timeout=0, isolation_level=None)) as connection:
        connection.text_factory = lambda text: text.decode(errors="replace")
        if mode == _UNLOCKED:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.execute("BEGIN")
        return read(Transaction(connection))


def _holds_a_commit(wal_path: str) -> bool:
    """Whether a write-ahead log's frames are sound up to the end of its first transaction."""
    try:
        with Path(wal_path).open("rb") as file:
            header = file.read(_WAL_HEADER.size)
            magic, _, page_size, _, salt, *expected = _WAL_HEADER.unpack(header)
            words = ">2I" if magic % 2 else "<2I"
            checksum = _checksum([0, 0], header[:-8], words)
            database_pages = 0
            while checksum == expected and not database_pages:
                frame = file.read(_FRAME_HEADER.size)
                _, database_pages, frame_salt, *expected = _FRAME_HEADER.unpack(frame)
                if frame_salt != salt:
                    return False
                checksum = _checksum(checksum, frame[:8] + file.read(min(page_size, _LARGEST_PAGE)), words)
            return checksum == expected
    except (FileNotFoundError, struct.error):
        return False


def _checksum(so_far: list[int], data: bytes, words: str) -> list[int]:
    first, second = so_far
    for even, odd in struct.iter_unpack(words, data):
        first = (first + even + second) & 0xFFFFFFFF
        second = (second + odd + first) & 0xFFFFFFFF
    return [first, second]
