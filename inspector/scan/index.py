"""Finished results, kept between runs in SQLite. The index is disposable: whatever goes wrong with it is a miss."""

import os
import sqlite3
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from platformdirs import user_cache_path
from xxhash import xxh3_128

import inspector

Value = TypeVar("Value")

_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (path BLOB, kind TEXT, seal BLOB, value BLOB, PRIMARY KEY (path, kind))"
_BUSY_SECONDS = 0.25
_UNSAVED_BYTES = 4 << 20
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


def index_path() -> Path:
    return user_cache_path("inspector") / "index.sqlite"


@cache
def program_version() -> bytes:
    """A hash of the code and rules that make a result, and of which price list is installed."""
    version = xxh3_128(inspector.__version__.encode())
    for package in ("tracker", "logs", "scan"):
        for file in sorted(Path(inspector.__file__).with_name(package).rglob("*.*")):
            if file.suffix in (".py", ".toml"):
                version.update(file.read_bytes())
    # Importing the price list, or even asking for its version, takes longer than the rest of a warm run.
    prices = find_spec("genai_prices")
    for file in sorted(Path(prices.origin).parent.glob("*.*")) if prices and prices.origin else ():
        stat = file.stat()
        version.update(f"{file.name} {stat.st_size} {stat.st_mtime_ns}".encode())
    return version.digest()


class Index:
    """One value for each path and kind. Any thread may use it, and so may several processes.

    A value is sealed with a hash of itself, the program and the `basis` that it was computed from. It is only
    returned for the same basis, so neither a change nor damage can pass for a result.
    """

    def __init__(self) -> None:
        self._path, self._lock = index_path(), threading.Lock()
        self._unsaved: list[tuple[bytes, str, bytes, bytes]] = []
        self._unsaved_bytes = 0
        self._database: sqlite3.Connection | None = None
        with suppress(OSError, sqlite3.Error):
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(0o600)
            self._database = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, check_same_thread=False)
        self._run("PRAGMA synchronous = OFF")
        self._run(_SCHEMA)

    def get(self, path: str, kind: str, basis: object, shape: type[Value]) -> Value | None:
        query = "SELECT seal, value FROM entries WHERE path = ? AND kind = ?"
        for seal, value in self._run(query, [(os.fsencode(path), kind)]):
            if isinstance(value, bytes) and seal == _seal(path, kind, basis, value):
                with suppress(msgspec.DecodeError):
                    return msgspec.msgpack.decode(value, type=shape)
        return None

    def put(self, path: str, kind: str, basis: object, value: object) -> None:
        """Takes effect at the next `save`."""
        try:
            encoded = msgspec.msgpack.encode(value)
        except (UnicodeError, OverflowError):
            return
        with self._lock:
            self._unsaved.append((os.fsencode(path), kind, _seal(path, kind, basis, encoded), encoded))
            self._unsaved_bytes += len(encoded)
        if self._unsaved_bytes > _UNSAVED_BYTES:
            self.save()

    def save(self) -> None:
        with self._lock:
            rows, self._unsaved, self._unsaved_bytes = self._unsaved, [], 0
        self._run("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)

    def prune(self, folder: str, present: Collection[str]) -> None:
        """Forget the files below a folder that are gone."""
        start = os.fsencode(folder.rstrip(os.sep) + os.sep)
        known = self._run("SELECT DISTINCT path FROM entries WHERE path BETWEEN ? AND ?", [(start, start + b"\xff")])
        gone = [row for row in known if isinstance(row[0], bytes) and os.fsdecode(row[0]) not in present]
        self._run("DELETE FROM entries WHERE path = ?", gone)

    def close(self) -> None:
        self.save()
        with self._lock:
            self._disconnect()

    def _run(self, statement: str, uses: Sequence[Sequence[object]] = ((),)) -> list[Any]:
        """Run a statement once for each set of values, in one transaction."""
        with self._lock:
            if self._database is None:
                return []
            try:
                with self._database as database:
                    return [row for values in uses for row in database.execute(statement, values)]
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


def _seal(path: str, kind: str, basis: object, value: bytes) -> bytes:
    seal = xxh3_128(program_version() + ascii((path, kind, basis)).encode())
    seal.update(value)
    return seal.digest()
