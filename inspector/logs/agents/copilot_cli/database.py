"""Copilot's table of usage, one row a call, as events.

It has the calls that a rewind took out of the events. For earlier releases it has the only counts of any call.
"""

import orjson

from inspector.logs.agents.common import opening_time
from inspector.logs.containers import Database, Mark, Row, SessionRow, Transaction

SESSION_EVENT = "database.session"
ROW_EVENT = "database.usage_row"

_MARKS = """
    SELECT id, summary, cwd, (SELECT max(id) FROM assistant_usage_events WHERE session_id = s.id) FROM sessions AS s
"""
# Each column's name in an event.
_USAGE_FIELDS = {
    "model": "model",
    "input_tokens": "inputTokens",
    "output_tokens": "outputTokens",
    "cache_read_tokens": "cacheReadTokens",
    "cache_write_tokens": "cacheWriteTokens",
    "duration_ms": "duration",
    "initiator": "initiator",
    "reasoning_effort": "reasoningEffort",
}


class UsageDatabase(Database):
    """A session's header is a `SESSION_EVENT`, and each row a `ROW_EVENT`."""

    agent = "Copilot CLI"
    file_names = ("session-store.db",)
    layouts = (
        {
            "sessions": "id summary cwd",
            "assistant_usage_events": " ".join(
                ["id session_id created_at agent_id parent_tool_call_id", *_USAGE_FIELDS]
            ),
        },
    )

    def is_known(self, database: Transaction, path: str) -> bool:
        # Releases that kept no usage had this database for its search.
        return "assistant_usage_events" in database.tables and super().is_known(database, path)

    def marks(self, database: Transaction, path: str) -> list[Mark]:
        return database.all(_MARKS)

    def describe(self, database: Transaction, mark: Mark) -> SessionRow | None:
        session, title, cwd, newest_id = mark
        newest = database.first("SELECT created_at FROM assistant_usage_events WHERE id = ?", newest_id)
        if newest is None:
            return None
        header = {"type": SESSION_EVENT, "data": {"sessionId": session, "title": title, "context": {"cwd": cwd}}}
        return SessionRow(session, header, f"{newest_id} {title}", opening_time(newest[0]))

    def rows(self, database: Transaction, session: SessionRow) -> list[Row]:
        query = "SELECT id FROM assistant_usage_events WHERE session_id = ? ORDER BY id"
        return [Row(key) for (key,) in database.all(query, session.id)]

    def record(self, database: Transaction, session: SessionRow, key: int) -> bytes | None:
        columns = ", ".join(_USAGE_FIELDS)
        query = f"SELECT created_at, agent_id, parent_tool_call_id, {columns} FROM assistant_usage_events WHERE id = ?"
        if (row := database.first(query, key)) is None:
            return None
        time, agent, tool_call, *counts = row
        usage = dict(zip(_USAGE_FIELDS.values(), counts, strict=True))
        data = {"sessionId": session.id, "parentToolCallId": tool_call, "usage": usage}
        return orjson.dumps({"type": ROW_EVENT, "timestamp": time, "agentId": agent, "data": data})
