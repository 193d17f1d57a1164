"""The database of one OpenClaw agent. Each window, which is one run of entries under a session's key, is a stream."""

from inspector.logs.agents.common import opening_time
from inspector.logs.base import Record
from inspector.logs.containers import BAD_RECORD, Database, Mark, Row, SessionRow, Transaction, records_of, unpacked

WINDOW = "openclaw.window"
"""The `type` of a stream's first record."""

_MARKS = """
    SELECT w.session_id, w.session_key, w.created_at, coalesce(n.label, n.display_name, w.display_name), {generation},
        coalesce(w.spawned_by, n.spawned_by), (SELECT max(seq) FROM transcript_events WHERE session_id = w.session_id)
    FROM session_windows AS w LEFT JOIN session_nodes AS n USING (session_key)
"""
_HEADER_FIELDS = ("id", "key", "timestamp", "title", "generation")
# It changes when rows are rewritten.
_GENERATION = "(SELECT generation FROM transcript_rewrite_watermarks WHERE session_id = w.session_id)"
_OPENING_ROWS = "SELECT rowid FROM transcript_events WHERE session_id = ? ORDER BY seq LIMIT 2"
_WRITTEN_AT = "SELECT created_at FROM transcript_events WHERE session_id = ? AND seq = ?"
_WINDOW_AT = """
    SELECT session_id FROM session_windows WHERE session_key = ? AND created_at <= ? ORDER BY created_at DESC LIMIT 1
"""


class AgentDatabase(Database):
    """The trajectory tables are not read: their tools are cut short, and their system prompts redacted."""

    agent = "OpenClaw"
    file_names = ("openclaw-agent.sqlite",)
    layouts = (
        {
            "transcript_events": "session_id seq event_json created_at",
            "session_windows": "session_id session_key created_at spawned_by display_name",
            "session_nodes": "session_key spawned_by label display_name",
        },
    )

    def marks(self, database: Transaction, path: str) -> list[Mark]:
        generation = _GENERATION if "transcript_rewrite_watermarks" in database.tables else "NULL"
        return database.all(_MARKS.format(generation=generation))

    def describe(self, database: Transaction, mark: Mark) -> SessionRow | None:
        *fields, parent_key, newest_seq = mark
        header = dict(zip(_HEADER_FIELDS, fields, strict=True))
        window = header["id"]
        if (newest := database.first(_WRITTEN_AT, window, newest_seq)) is None:
            return None
        opening, *entries = (_decoded(database, rowid) for (rowid,) in database.all(_OPENING_ROWS, window))
        parent = database.first(_WINDOW_AT, parent_key, header["timestamp"])
        header |= {
            "type": WINDOW,
            "cwd": opening.get("cwd"),
            "first_entry": entries[0].get("id") if entries else None,
            "spawned_by": parent and parent[0],
            "release": _release(database),
        }
        version = f"{newest_seq} {header['generation']} {header['title']}"
        return SessionRow(window, header, version, opening_time(newest[0]))

    def rows(self, database: Transaction, session: SessionRow) -> list[Row]:
        query = "SELECT rowid, seq FROM transcript_events WHERE session_id = ? ORDER BY seq"
        return [Row(rowid, seq) for rowid, seq in database.all(query, session.id)]

    def record(self, database: Transaction, session: SessionRow, key: int) -> bytes | None:
        return _entry(database, key)


def _entry(database: Transaction, rowid: int) -> bytes | None:
    row = database.first("SELECT CAST(event_json AS BLOB) FROM transcript_events WHERE rowid = ?", rowid)
    if row is None:
        return None
    if row[0] is not None:
        return bytes(row[0])
    (frame,) = database.first("SELECT event_zstd FROM transcript_events WHERE rowid = ?", rowid)
    return unpacked(frame)


def _decoded(database: Transaction, rowid: int) -> Record:
    """Empty if it is damaged, which is reported when the session is read."""
    try:
        return records_of(_entry(database, rowid) or b"")[0]
    except BAD_RECORD:
        return {}


def _release(database: Transaction) -> object:
    """The one that last opened the database."""
    if "app_version" not in database.columns("schema_meta"):
        return None
    return database.first("SELECT max(app_version) FROM schema_meta")[0]
