"""Copilot's table of usage, one row a call, as events.

It has the calls that a rewind took out of the events. For earlier releases it has the only counts of any call.
"""

import orjson

from inspector.logs.agents.common import opening_time
from inspector.logs.containers import Database, Row, SessionRow, Transaction

SESSION_EVENT = "database.session"
ROW_EVENT = "database.usage_row"

_SESSIONS = """
    SELECT sessions.id, summary, cwd, newest.id, newest.created_at FROM sessions
    JOIN assistant_usage_events AS newest ON newest.id =
        (SELECT max(id) FROM assistant_usage_events WHERE session_id = sessions.id)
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

    def sessions(self, database: Transaction, path: str) -> list[SessionRow]:
        return [
            SessionRow(
                id=session,
                header={"type": SESSION_EVENT, "data": {"sessionId": session, "title": title, "context": {"cwd": cwd}}},
                version=f"{newest} {title}",
                modified=opening_time(time),
            )
            for session, title, cwd, newest, time in database.all(_SESSIONS)
        ]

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
