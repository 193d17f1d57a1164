"""The rows of OpenCode 2 as records, in order of `seq`."""

import orjson

from inspector.logs.containers import Row, SessionRow, Transaction

LAYOUT = {
    "session_v2": "id parent_id fork_session_id directory title version time_created time_updated",
    "session_message": "id session_id type seq time_created time_updated data",
}

_IS_RUNNING = """
    SELECT CASE type WHEN 'assistant' THEN json_extract(data, '$.time.completed') IS NULL
        ELSE json_extract(data, '$.status') = 'running' END
    FROM session_message WHERE rowid = ? AND json_valid(data)
"""
_CALLS = ("assistant", "compaction")


def rows(database: Transaction, session: SessionRow) -> list[Row]:
    """A row that is still running is waited for, unless a later call shows that the agent has gone on without it."""
    query = "SELECT rowid, time_updated, type FROM session_message WHERE session_id = ? ORDER BY seq"
    messages = database.all(query, session.id)
    end = len(messages)
    for index in reversed(range(len(messages))):
        rowid, _, kind = messages[index]
        if kind in (*_CALLS, "shell") and database.first(_IS_RUNNING, rowid) == (1,):
            end = index
        if kind in _CALLS:
            break
    return [Row(rowid, updated) for rowid, updated, _ in messages[:end]]


def record(database: Transaction, key: int) -> bytes | None:
    row = database.first("SELECT id, type, CAST(data AS BLOB) FROM session_message WHERE rowid = ?", key)
    if row is None:
        return None
    message_id, kind, data = row
    parts = []
    if kind == "assistant" and "session_part" in database.tables:
        parts = database.all(
            "SELECT CAST(data AS BLOB) FROM session_part WHERE message_id = ? ORDER BY ordinal", message_id
        )
    return b'{"id":%b,"type":%b,"message":%b,"parts":[%b]}' % (
        orjson.dumps(message_id),
        orjson.dumps(kind),
        data,
        b",".join(part for (part,) in parts),
    )
