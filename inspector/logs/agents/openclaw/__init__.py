"""The sessions of OpenClaw, which are made of pi's entries: in a database, in cold archives, or in older files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from inspector.logs.agents.common import opening_time
from inspector.logs.agents.openclaw.database import WINDOW, AgentDatabase
from inspector.logs.agents.openclaw.files import SessionFiles, archived_entry
from inspector.logs.agents.openclaw.reader import OpenClawReader, recall
from inspector.logs.base import Format, Header, ProxyHint, Record, path_setting

_EARLIER_HOMES = (".clawdbot", ".moltbot")


def recognises(record: Record) -> bool:
    """A file is told by the first entry after its header, whose id a rewind and a fork keep."""
    return record.get("type") == WINDOW or "parentId" in archived_entry(record)


def header(stream_id: str, records: Sequence[Record]) -> Header:
    entries = [archived_entry(record) for record in records]
    session = next((entry for entry in entries if entry.get("type") in (WINDOW, "session")), {})
    first_entry = session.get("first_entry") or entries[-1].get("id")
    return Header(
        names=tuple(f"openclaw {name}" for name in (session.get("id"), session.get("spawned_by"), first_entry) if name),
        order=(opening_time(session.get("timestamp")),),
        project=str(session.get("cwd") or ""),
        subagent=bool(session.get("spawned_by")),
    )


def folders() -> Iterator[Path]:
    """The rest of a state folder, with its credentials and workspaces, is not looked at."""
    home = path_setting("OPENCLAW_HOME") or Path.home()
    usual = path_setting("OPENCLAW_STATE_DIR") or home / ".openclaw"
    for state in (usual, *sorted(home.glob(".openclaw-*")), *(home / name for name in _EARLIER_HOMES)):
        agents = sorted(state.glob("agents/*"))
        for agent in agents or ([state / "agents" / "main"] if state == usual else []):
            yield agent / "agent" / "openclaw-agent.sqlite"
            yield agent / "sessions"


FORMAT = Format(
    name="OpenClaw",
    recognises=recognises,
    reader=OpenClawReader,
    header=header,
    recall=recall,
    containers=(AgentDatabase(), SessionFiles()),
    folders=folders,
    proxy_hints=(ProxyHint("openclaw", "OpenClaw", "~/.openclaw/openclaw.json", "models.providers.NAME.baseUrl"),),
)
