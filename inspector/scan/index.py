"""Finished results, kept between runs in SQLite. The index is disposable: whatever goes wrong with it is a miss."""

import os
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from platformdirs import user_cache_path
from xxhash import xxh3_128

import inspector
from inspector import price_list

Value = TypeVar("Value")

# What encoding raises for a lone surrogate, or for an integer beyond 64 bits.
UNSTORABLE = (UnicodeError, OverflowError)
_SET_UP = (
    "PRAGMA synchronous = OFF",
    # What is forgotten leaves no name behind in the file, and gives its space back.
    "PRAGMA secure_delete = ON",
    "PRAGMA auto_vacuum = FULL",
    "CREATE TABLE IF NOT EXISTS results"
    " (path BLOB, part TEXT, kind TEXT, seal BLOB, value BLOB, PRIMARY KEY (path, part, kind))",
    # Version 0.1 kept its results here.
    "DROP TABLE IF EXISTS entries",
)
# Another inspector holds the lock only while it saves, which takes less than this.
_BUSY_SECONDS = 0.25
_UNSAVED_BYTES = 4 << 20
# Asking whether this many files still exist adds about 5 ms to a run.
_PATHS_CHECKED = 2000
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


class Slot(NamedTuple):
    """Where one value is kept: by the file and the part of it that the value comes from, and by its kind."""

    path: str
    part: str
    kind: str


class _Row(NamedTuple):
    slot: Slot
    seal: bytes
    value: bytes


def index_path(name: str = "index") -> Path:
    return user_cache_path("inspector") / f"{name}.sqlite"


@cache
def program_version() -> bytes:
    """Changes with any file of the code and rules that make a result, or of the price list that is installed."""
    folders = [str(Path(inspector.__file__).with_name(package)) for package in ("tracker", "logs", "scan")]
    # Importing the price list, or even asking for its version, takes longer than the rest of a warm run.
    if (prices := find_spec("genai_prices")) is not None:
        folders += prices.submodule_search_locations or ()
    states = sorted(state for folder in folders for state in _file_states(folder))
    states.append(_state_of(price_list.__file__))
    return xxh3_128(ascii((inspector.__version__, states)).encode()).digest()


def _file_states(folder: str) -> Iterator[tuple[str, int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                yield _state_of(entry.path)
            elif entry.is_dir() and entry.name != "__pycache__":
                yield from _file_states(entry.path)


def _state_of(path: str) -> tuple[str, int, int]:
    stat = os.stat(path)  # noqa: PTH116
    return path, stat.st_size, stat.st_mtime_ns


class Index:
    """One value for each slot. Any thread may use it, and so may several processes.

    A value is sealed with a hash of itself, the program and the `basis` that it was computed from. It is only
    returned for the same basis, so neither a change nor damage can pass for a result.
    """

    def __init__(self, name: str = "index") -> None:
        self._path = index_path(name)
        self._lock = threading.Lock()
        self._unsaved: list[_Row] = []
        self._unsaved_bytes = 0
        self._database: sqlite3.Connection | None = None
        with suppress(OSError, sqlite3.Error):
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(0o600)
            self._database = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, check_same_thread=False)
        for statement in _SET_UP:
            self._run(statement)
        # A first run would otherwise lock the file once for each log, to find nothing.
        self._is_empty = not self._run("SELECT 1 FROM results LIMIT 1")

    def get(self, slot: Slot, basis: object, shape: type[Value]) -> Value | None:
        if self._is_empty:
            return None
        query = "SELECT seal, value FROM results WHERE path = ? AND part = ? AND kind = ?"
        for seal, value in self._run(query, [(os.fsencode(slot.path), slot.part, slot.kind)]):
            if isinstance(value, bytes) and seal == _seal(slot, basis, value):
                with suppress(msgspec.DecodeError):
                    return msgspec.msgpack.decode(value, type=shape)
        return None

    def put(self, slot: Slot, basis: object, value: object) -> None:
        """Takes effect at the next `save`."""
        try:
            encoded = msgspec.msgpack.encode(value)
        except UNSTORABLE:
            return
        with self._lock:
            self._unsaved.append(_Row(slot, _seal(slot, basis, encoded), encoded))
            self._unsaved_bytes += len(encoded)
        if self._unsaved_bytes > _UNSAVED_BYTES:
            self.save()

    def save(self) -> None:
        with self._lock:
            rows, self._unsaved = self._unsaved, []
            self._unsaved_bytes = 0
            self._is_empty = False
        self._in_transaction(lambda database: [_insert(database, row) for row in rows])

    def forget_gone(self, roots: Iterable[str], present: Collection[str]) -> None:
        """Forget the files that are gone: those not `present` below these roots, and any found missing elsewhere."""
        folders = tuple(root.rstrip(os.sep) + os.sep for root in roots)
        rows = self._run("SELECT DISTINCT path FROM results")
        unseen = {os.fsdecode(path) for (path,) in rows if isinstance(path, bytes)}.difference(present)
        elsewhere = [path for path in unseen if not path.startswith(folders)]
        # A set of strings has another order in each process, so in time every path has its turn.
        gone = unseen.difference(elsewhere).union(filterfalse(os.path.lexists, elsewhere[:_PATHS_CHECKED]))
        self._run("DELETE FROM results WHERE path = ?", [(os.fsencode(path),) for path in gone])

    def forget_gone_parts(self, path: str, present: Collection[str]) -> None:
        """Forget the sessions that a database no longer holds."""
        encoded = os.fsencode(path)
        rows = self._run("SELECT DISTINCT part FROM results WHERE path = ?", [(encoded,)])
        gone = [(encoded, part) for (part,) in rows if part not in present]
        self._run("DELETE FROM results WHERE path = ? AND part = ?", gone)

    def close(self) -> None:
        self.save()
        with self._lock:
            self._disconnect()

    def _run(self, statement: str, uses: Sequence[Sequence[object]] = ((),)) -> list[Any]:
        """Run a statement once for each set of values."""
        return self._in_transaction(
            lambda database: [row for each in uses for row in database.execute(statement, each)]
        )

    def _in_transaction(self, work: Callable[[sqlite3.Connection], list[Any]]) -> list[Any]:
        """Gives nothing if it fails."""
        with self._lock:
            if self._database is None:
                return []
            try:
                with self._database as database:
                    return work(database)
            except (sqlite3.Error, UnicodeError, OverflowError) as error:
                name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
                if name.startswith(_DAMAGE):
                    self._disconnect()
                    with suppress(OSError):
                        self._path.unlink()
                elif name.startswith("SQLITE_BUSY"):
                    # Waiting at every look-up for a program that keeps the lock would be slower than no index.
                    self._disconnect()
                return []

    def _disconnect(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None


def _insert(database: sqlite3.Connection, row: _Row) -> int:
    """Returns its rowid. The value, which may be tens of MB, would be copied twice if it were bound as a parameter."""
    path, part, kind = row.slot
    statement = "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, zeroblob(?))"
    rowid = database.execute(statement, (os.fsencode(path), part, kind, row.seal, len(row.value))).lastrowid or 0
    with database.blobopen("results", "value", rowid) as blob:
        blob.write(row.value)
    return rowid


def _seal(slot: Slot, basis: object, value: bytes) -> bytes:
    seal = xxh3_128(program_version() + ascii((*slot, basis)).encode())
    seal.update(value)
    return seal.digest()
