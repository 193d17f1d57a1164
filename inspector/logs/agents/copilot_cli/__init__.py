"""The sessions of GitHub Copilot CLI: a file of events each, and their rows in the one database of usage."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from inspector.logs.agents.copilot_cli.database import SESSION_EVENT, UsageDatabase
from inspector.logs.agents.copilot_cli.reader import CopilotReader
from inspector.logs.base import Format, Header, Record, path_setting
from inspector.logs.containers import JSON_LINES

_CALL_EVENTS = ("session.usage_record", "assistant.message")


def recognises(record: Record) -> bool:
    """A file of events is told by its first call, which says whether it is a fork."""
    is_call = record.get("type") in _CALL_EVENTS and isinstance(record.get("data"), dict) and "parentId" in record
    return is_call or record.get("type") == SESSION_EVENT


def header(stream_id: str, records: Sequence[Record]) -> Header:
    """The database's rows are read before the events that they may stand in for, and an origin before its forks."""
    last = records[-1]
    start = next((record for record in records if record.get("type") in ("session.start", SESSION_EVENT)), None)
    session = _field(start, "data", "sessionId") or Path(stream_id).parent.name
    origin = _field(last, "data", "usage", "accounting", "sourceSessionId") or session
    return Header(
        names=tuple(dict.fromkeys(f"copilot {name}" for name in (session, origin, last.get("id")) if name)),
        order=(last["type"] != SESSION_EVENT, origin != session),
        project=str(_field(start, "data", "context", "cwd") or ""),
    )


def folders() -> Iterator[Path]:
    home = path_setting("COPILOT_HOME") or Path.home() / ".copilot"
    yield home / "session-state"
    yield home / "session-store.db"


def _field(value: object, *names: str) -> object:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


FORMAT = Format(
    name="Copilot CLI",
    recognises=recognises,
    reader=CopilotReader,
    header=header,
    containers=(JSON_LINES, UsageDatabase()),
    folders=folders,
)
