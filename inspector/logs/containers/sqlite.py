"""An agent's SQLite database, in which each session is a stream of its own.

The same file may hold the agent's credentials, so only the tables that a subclass names are read.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping
from fnmatch import fnmatch
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from inspector.logs.containers.api import Part, Refused, Report, StoredRecord
from inspector.logs.containers.files import FileState, zstd
from inspector.logs.containers.lines import LINE_LIMIT
from inspector.logs.containers.repair import BAD_RECORD, DamagedRecord, why_bad
from inspector.logs.containers.sqlite_access import Transaction, database_version, read_database

_MAGIC = b"SQLite format 3\0"
# A transaction ends after this much, since a long one would keep the agent from emptying its write-ahead log.
_TRANSACTION_BYTES = 2**21
_TRANSACTION_ROWS = 500
_TABLES_NAMED = 12
_HEADER_KEY = 0

Layout = Mapping[str, str]
"""Tables that are read, each with the names of its columns, between spaces."""
Mark = tuple[Any, ...]
"""A few values that name a session, and that change whenever it does."""


class SessionRow(NamedTuple):
    """One session, as a database lists it."""

    id: str
    header: dict[str, Any]
    """Its first record, from which its format is recognised."""
    version: str
    """Changes when any of its records does."""
    modified: float


class Row(NamedTuple):
    """One record of a session, before it is fetched."""

    key: int
    """Never 0, which is the header's."""
    version: Hashable = None
    """Changes if the agent updates the record in place."""


_Described = dict[Mark, SessionRow | None]


class _Listing(NamedTuple):
    version: Hashable
    described: _Described
    by_part: dict[str, SessionRow]


_NO_LISTING = _Listing(None, {}, {})


class Database(ABC):
    """The container. A subclass gives one agent's tables and queries."""

    agent: str
    file_names: tuple[str, ...]
    """Patterns. A database with such a name is reported if its schema is unknown; any other is passed over."""
    layouts: tuple[Layout, ...]
    """The schemas that are known."""

    def __init__(self) -> None:
        self._listings: dict[str, _Listing] = {}

    @abstractmethod
    def marks(self, database: Transaction, path: str) -> Iterable[Mark]:
        """One for each session. It runs after every commit, so it reads little more than the table of sessions."""

    @abstractmethod
    def describe(self, database: Transaction, mark: Mark) -> SessionRow | None:
        """The session with a mark that is new. None if it has no records."""

    @abstractmethod
    def rows(self, database: Transaction, session: SessionRow) -> list[Row]:
        """In reading order, and ending before any that the agent is still writing."""

    @abstractmethod
    def record(self, database: Transaction, session: SessionRow, key: int) -> bytes | None:
        """A row as JSON, or None if it is gone. Raises `ValueError` if it is damaged."""

    def parts(self, path: str, head: bytes) -> list[Part]:
        sessions = self.listed(path) if head.startswith(_MAGIC) else {}
        # Measuring each session would read the whole file.
        size = FileState.of(path).size // len(sessions) if sessions else 0
        return [Part(name, [each.header], each.version, size, each.modified) for name, each in sessions.items()]

    def open(self, path: str, part: str, rewrites: bool) -> "SessionCursor":
        return SessionCursor(self, path, part)

    def fetch(self, path: str, part: str, key: int) -> bytes | None:
        session = self.listed(path).get(part)
        found = session and read_database(path, partial(self.some_records, session, [Row(key)]))[0]
        return found if isinstance(found, bytes) else None

    def listed(self, path: str) -> dict[str, SessionRow]:
        """The sessions, by the names of their parts. The database is asked once for each of its versions."""
        version = database_version(path)
        listing = self._listings.get(path, _NO_LISTING)
        if listing.version != version:
            described = read_database(path, partial(self._described, path, listing.described))
            # An upgrade may copy a session to other tables. The copy that changed last is the one that went on.
            sessions = sorted(filter(None, described.values()), key=attrgetter("modified"))
            by_part = {str(session.id).replace("#", "%23"): session for session in sessions}
            listing = self._listings[path] = _Listing(version, described, by_part)
        return listing.by_part

    def _described(self, path: str, before: _Described, database: Transaction) -> _Described:
        marks = self.marks(database, path) if self.is_known(database, path) else ()
        return {mark: before[mark] if mark in before else self.describe(database, mark) for mark in marks}

    def is_known(self, database: Transaction, path: str) -> bool:
        """Whether the schema is one of `layouts`. Raises `Refused` if it is not, and the file is this agent's."""
        if any(not missing_from(database, layout) for layout in self.layouts):
            return True
        # A new database has no tables for a moment.
        if database.tables and any(fnmatch(Path(path).name, pattern) for pattern in self.file_names):
            raise self.unknown_schema(database)
        return False

    def unknown_schema(self, database: Transaction) -> Refused:
        nearest = max(self.layouts, key=lambda layout: len(database.tables & layout.keys()))
        missing = missing_from(database, nearest)
        lacks = f"it lacks {', '.join(missing)}; " if missing else ""
        names = sorted(database.tables, key=lambda name: ("session" not in name, name))
        more = " and others" if len(names) > _TABLES_NAMED else ""
        tables = ", ".join(names[:_TABLES_NAMED]) + more
        return Refused(f"this schema of {self.agent}'s database is not known: {lacks}its tables are {tables}")

    def some_records(self, session: SessionRow, rows: list[Row], database: Transaction) -> list[bytes | str | None]:
        """As many of these rows as one transaction may take. A damaged one is given as the reason."""
        found: list[bytes | str | None] = []
        size = 0
        for key, _ in rows:
            try:
                data = _header_of(session) if key == _HEADER_KEY else self.record(database, session, key)
            except BAD_RECORD as error:
                found.append(why_bad(error))
                continue
            found.append(data)
            size += len(data or b"")
            if size > _TRANSACTION_BYTES:
                break
        return found


class SessionCursor:
    """Remembers the key and version of each row given, so that a change in another session costs it nothing."""

    def __init__(self, database: Database, path: str, part: str) -> None:
        self._database = database
        self._path = path
        self._part = part
        self._session: SessionRow | None = None
        self._rows: list[Row] = []
        """Those of `_session`."""
        self._given: list[Row] = []

    def is_outdated(self) -> bool:
        self._refresh()
        return self._rows[: len(self._given)] != self._given

    def records(self, final: bool, report: Report) -> Iterator[StoredRecord]:
        if self.is_outdated() or self._session is None:
            return
        given = self._given
        while rows := self._rows[len(given) : len(given) + _TRANSACTION_ROWS]:
            found = read_database(self._path, partial(self._database.some_records, self._session, rows))
            for row, data in zip(rows, found, strict=False):
                given.append(row)
                if isinstance(data, str):
                    report(len(given), data)
                elif data is not None:
                    yield data, len(given), row.key

    def _refresh(self) -> None:
        try:
            session = self._database.listed(self._path).get(self._part)
        except Refused as refusal:
            raise OSError(str(refusal)) from refusal
        if session is None:
            self._rows = []
        elif session != self._session:
            rows = read_database(self._path, lambda database: self._database.rows(database, session))
            self._rows = [Row(_HEADER_KEY, _header_of(session)), *rows]
        self._session = session


def missing_from(database: Transaction, layout: Layout) -> list[str]:
    """The tables and columns of a layout that a database lacks."""
    missing = []
    for table, columns in layout.items():
        if table in database.tables:
            missing += [f"{table}.{column}" for column in sorted(set(columns.split()) - database.columns(table))]
        else:
            missing.append(table)
    return missing


def unpacked(frame: bytes) -> bytes:
    """The content of a column that is compressed with Zstandard."""
    decompressor = zstd.ZstdDecompressor()
    try:
        data = decompressor.decompress(frame, LINE_LIMIT)
    except zstd.ZstdError as error:
        raise DamagedRecord("its compressed content is damaged") from error
    if not decompressor.eof:
        raise DamagedRecord(f"its compressed content is cut short, or longer than {LINE_LIMIT >> 20} MiB")
    return data


def _header_of(session: SessionRow) -> bytes:
    # Any column may hold a blob, which JSON has no form for.
    return orjson.dumps(session.header, default=repr)
