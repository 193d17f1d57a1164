"""The database of one OpenClaw agent. Each window, which is one run of entries under a session's key, is a stream."""

from collections.abc import Iterator

from inspector.logs.containers import Database, Row, SessionRow, Transaction, unpacked

WINDOW = "openclaw.window"
"""The `type` of a stream's first record."""

# The second row is the first entry, after the header. A compressed row keeps its id in `navigation_json`.
_WINDOWS = """
    SELECT w.session_id, w.session_key, w.created_at, coalesce(n.label, n.display_name, w.display_name),
        (SELECT json_extract(event_json, '$.cwd') FROM transcript_events
         WHERE session_id = w.session_id AND json_valid(event_json) ORDER BY seq LIMIT 1),
        (SELECT CASE WHEN json_valid(event_json) THEN json_extract(event_json, '$.id') {compressed_id} END
         FROM transcript_events WHERE session_id = w.session_id ORDER BY seq LIMIT 1 OFFSET 1),
        (SELECT session_id FROM session_windows WHERE session_key = coalesce(w.spawned_by, n.spawned_by)
         AND created_at <= w.created_at ORDER BY created_at DESC LIMIT 1),
        {generation},
        newest.seq, newest.created_at / 1000.0
    FROM session_windows AS w
    LEFT JOIN session_nodes AS n USING (session_key)
    JOIN transcript_events AS newest ON newest.session_id = w.session_id
        AND newest.seq = (SELECT max(seq) FROM transcript_events WHERE session_id = w.session_id)
"""
_COMPRESSED_ID = "WHEN json_valid(navigation_json) THEN json_extract(navigation_json, '$.navigation.id')"
# It changes when rows are rewritten.
_GENERATION = "(SELECT generation FROM transcript_rewrite_watermarks WHERE session_id = w.session_id)"
_HEADER_FIELDS = ("id", "key", "timestamp", "title", "cwd", "first_entry", "spawned_by", "generation")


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

    def sessions(self, database: Transaction, path: str) -> Iterator[SessionRow]:
        query = _WINDOWS.format(
            compressed_id=_COMPRESSED_ID if "navigation_json" in database.columns("transcript_events") else "",
            generation=_GENERATION if "transcript_rewrite_watermarks" in database.tables else "NULL",
        )
        release = None
        if "app_version" in database.columns("schema_meta"):
            (release,) = database.first("SELECT max(app_version) FROM schema_meta")
        for *fields, newest_seq, modified in database.all(query):
            header = dict(zip(_HEADER_FIELDS, fields, strict=True), type=WINDOW, release=release)
            version = f"{newest_seq} {header['generation']} {header['title']}"
            yield SessionRow(fields[0], header, version, modified or 0.0)

    def rows(self, database: Transaction, session: SessionRow) -> list[Row]:
        query = "SELECT rowid, seq FROM transcript_events WHERE session_id = ? ORDER BY seq"
        return [Row(rowid, seq) for rowid, seq in database.all(query, session.id)]

    def record(self, database: Transaction, session: SessionRow, key: int) -> bytes | None:
        row = database.first("SELECT CAST(event_json AS BLOB) FROM transcript_events WHERE rowid = ?", key)
        if row is None:
            return None
        if row[0] is not None:
            return bytes(row[0])
        (frame,) = database.first("SELECT event_zstd FROM transcript_events WHERE rowid = ?", key)
        return unpacked(frame)
