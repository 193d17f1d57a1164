"""The session files of pi, and of oh-my-pi, which extends the same format."""

from collections.abc import Sequence

from inspector.logs.agents.common import opening_time
from inspector.logs.agents.pi.folders import folders
from inspector.logs.agents.pi.lineage import session_file
from inspector.logs.agents.pi.reader import PiReader, recall
from inspector.logs.agents.pi.records import PiMessage
from inspector.logs.agents.pi.records import Record as PiRecord
from inspector.logs.agents.pi.segments import message_of
from inspector.logs.agents.pi.session import Session
from inspector.logs.base import Format, Header, ProxyHint, Record

__all__ = ["FORMAT", "PiMessage", "PiReader", "PiRecord", "Session", "message_of", "recall", "recognises"]


def recognises(record: Record) -> bool:
    if record.get("type") == "session":
        return isinstance(record.get("id"), str) and ("cwd" in record or "version" in record)
    return record.get("type") == "message" and "parentId" in record and isinstance(record.get("message"), dict)


def header(path: str, records: Sequence[Record]) -> Header:
    record = records[-1]
    file = session_file(path)
    names = [file.root]
    if record["type"] == "session":
        names.append(record["id"])
    if isinstance(parent := record.get("parentSession") or record.get("branchedFrom"), str):
        names.append(session_file(parent).root)
    return Header(
        names=tuple(dict.fromkeys(f"pi {name}" for name in names)),
        order=(opening_time(record.get("timestamp")), bool(parent)),
        project=str(record.get("cwd") or ""),
        subagent=file.is_subagent,
    )


FORMAT = Format(
    "pi",
    recognises,
    PiReader,
    header=header,
    recall=recall,
    rewrites=True,
    folders=folders,
    proxy_hints=(
        ProxyHint("pi", "pi", "~/.pi/agent/models.json", "providers.NAME.baseUrl"),
        ProxyHint("omp", "oh-my-pi", "~/.omp/agent/models.yml", "providers.NAME.baseUrl"),
    ),
)
