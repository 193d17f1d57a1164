"""Which sessions an OpenCode database holds, and in the tables of which version."""

import re
from collections.abc import Iterator
from pathlib import Path

from inspector.logs.agents.opencode import v1_rows, v2_rows
from inspector.logs.containers import Database, Row, SessionRow, Transaction, missing_from

_LATER_SESSION_TABLE = re.compile(r"session_v(?!2$)\d+")

# The newest message shows most changes. The event counter also shows those of older rows, where it is kept.
_SESSIONS = """
    SELECT s.id, s.parent_id, {forked_from}, s.directory, s.title, s.version, s.time_created,
        (SELECT min(time_created) FROM {messages} WHERE session_id = s.id),
        max(s.time_updated, coalesce(newest.time_updated, 0)) / 1000.0,
        printf('%d %s %d %d', s.time_updated, newest.id, newest.time_updated, {events})
    FROM {sessions} AS s
    LEFT JOIN {messages} AS newest ON newest.rowid =
        (SELECT rowid FROM {messages} WHERE session_id = s.id ORDER BY {order} LIMIT 1)
"""
_EVENT_COUNTER = "(SELECT seq FROM event_sequence WHERE aggregate_id = s.id)"
_V1_NAMES = {"sessions": "session", "messages": "message", "forked_from": "NULL", "order": "time_created DESC, id DESC"}
_V2_NAMES = {
    "sessions": "session_v2",
    "messages": "session_message",
    "forked_from": "s.fork_session_id",
    "order": "seq DESC",
}
_HEADER_FIELDS = ("id", "parent", "forked_from", "directory", "title", "version", "created", "first_message_at")


class OpenCodeDatabase(Database):
    """A session's header has `schema`, 1 or 2."""

    agent = "OpenCode"
    file_names = ("opencode*.db", "kilo*.db")
    layouts = (v1_rows.LAYOUT, v2_rows.LAYOUT)

    def sessions(self, database: Transaction, path: str) -> list[SessionRow]:
        has_v2 = "session_v2" in database.tables
        # Sessions in tables that are not known would be left out without a word.
        if any(map(_LATER_SESSION_TABLE.fullmatch, database.tables)) or (
            has_v2 and missing_from(database, v2_rows.LAYOUT)
        ):
            raise self.unknown_schema(database)
        is_kilo = Path(path).name.startswith("kilo") or "kilo_board" in database.tables
        found: dict[str, SessionRow] = {}
        if not missing_from(database, v1_rows.LAYOUT):
            found = {each.id: each for each in _sessions(database, 1, "Kilo" if is_kilo else "OpenCode")}
        for session in _sessions(database, 2, "Kilo" if is_kilo else "OpenCode 2") if has_v2 else ():
            # An upgrade copies each session, and either version may have gone on with it since.
            older = found.get(session.id)
            if older is None or (session.header["first_message_at"] and session.modified >= older.modified):
                found[session.id] = session
        return list(found.values())

    def rows(self, database: Transaction, session: SessionRow) -> list[Row]:
        if session.header["schema"] == 1:
            return v1_rows.rows(database, session)
        return v2_rows.rows(database, session)

    def record(self, database: Transaction, session: SessionRow, key: int) -> bytes | None:
        if session.header["schema"] == 1:
            return v1_rows.record(database, session, key)
        return v2_rows.record(database, key)


def _sessions(database: Transaction, schema: int, agent: str) -> Iterator[SessionRow]:
    events = _EVENT_COUNTER if "event_sequence" in database.tables else "0"
    query = _SESSIONS.format(events=events, **(_V1_NAMES if schema == 1 else _V2_NAMES))
    for *fields, modified, version in database.all(query):
        header = dict(zip(_HEADER_FIELDS, fields, strict=True), schema=schema, agent=agent)
        yield SessionRow(fields[0], header, version, modified or 0.0)
