"""Which sessions an OpenCode database holds, and in the tables of which version."""

import re
from collections.abc import Iterator
from pathlib import Path

from inspector.logs.agents.common import opening_time
from inspector.logs.agents.opencode import v1_rows, v2_rows
from inspector.logs.containers import Database, Mark, Row, SessionRow, Transaction, missing_from

_LATER_SESSION_TABLE = re.compile(r"session_v(?!2$)\d+")

# Not every release keeps the event counter, so for the sessions of the newest rows the latest change is looked up too.
_MARKS = """
    SELECT {schema}, ?, s.id, s.parent_id, {forked_from}, s.directory, s.title, s.version, s.time_created,
        s.time_updated, {events},
        CASE WHEN s.id IN (SELECT session_id FROM {messages} ORDER BY rowid DESC LIMIT 200) THEN
            (SELECT id || time_updated FROM {messages} WHERE session_id = s.id ORDER BY {newest_first} LIMIT 1) END
    FROM {sessions} AS s
"""
_EVENT_COUNTER = "(SELECT seq FROM event_sequence WHERE aggregate_id = s.id)"
_NEWEST_MESSAGE = """
    SELECT id, time_updated, (SELECT min(time_created) FROM {messages} WHERE session_id = ?1)
    FROM {messages} WHERE session_id = ?1 ORDER BY {newest_first} LIMIT 1
"""
_NAMES = {
    1: {
        "sessions": "session",
        "messages": "message",
        "forked_from": "NULL",
        "newest_first": "time_created DESC, id DESC",
    },
    2: {
        "sessions": "session_v2",
        "messages": "session_message",
        "forked_from": "s.fork_session_id",
        "newest_first": "seq DESC",
    },
}
_HEADER_FIELDS = ("schema", "agent", "id", "parent", "forked_from", "directory", "title", "version", "created")


class OpenCodeDatabase(Database):
    """A session's header has `schema`, 1 or 2."""

    agent = "OpenCode"
    file_names = ("opencode*.db", "kilo*.db")
    layouts = (v1_rows.LAYOUT, v2_rows.LAYOUT)

    def marks(self, database: Transaction, path: str) -> Iterator[Mark]:
        has_v2 = "session_v2" in database.tables
        has_later_tables = any(map(_LATER_SESSION_TABLE.fullmatch, database.tables))
        # Sessions in tables that are not known would be left out without a word.
        if has_later_tables or (has_v2 and missing_from(database, v2_rows.LAYOUT)):
            raise self.unknown_schema(database)
        is_kilo = Path(path).name.startswith("kilo") or "kilo_board" in database.tables
        if not missing_from(database, v1_rows.LAYOUT):
            yield from _marks(database, 1, "Kilo" if is_kilo else "OpenCode")
        if has_v2:
            yield from _marks(database, 2, "Kilo" if is_kilo else "OpenCode 2")

    def describe(self, database: Transaction, mark: Mark) -> SessionRow | None:
        *fields, updated, events, _ = mark
        header = dict(zip(_HEADER_FIELDS, fields, strict=True))
        newest = database.first(_NEWEST_MESSAGE.format(**_NAMES[header["schema"]]), header["id"])
        if newest is None:
            return None
        newest_id, newest_updated, header["first_message_at"] = newest
        version = f"{updated} {events} {newest_id} {newest_updated}"
        return SessionRow(header["id"], header, version, max(opening_time(updated), opening_time(newest_updated)))

    def rows(self, database: Transaction, session: SessionRow) -> list[Row]:
        if session.header["schema"] == 1:
            return v1_rows.rows(database, session)
        return v2_rows.rows(database, session)

    def record(self, database: Transaction, session: SessionRow, key: int) -> bytes | None:
        if session.header["schema"] == 1:
            return v1_rows.record(database, session, key)
        return v2_rows.record(database, key)


def _marks(database: Transaction, schema: int, agent: str) -> list[Mark]:
    events = _EVENT_COUNTER if "event_sequence" in database.tables else "NULL"
    return database.all(_MARKS.format(schema=schema, events=events, **_NAMES[schema]), agent)
