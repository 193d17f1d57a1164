"""The session files of pi, and of oh-my-pi, which extends the same format."""

from collections.abc import Sequence
from contextlib import suppress

from inspector.logs.agents.pi.lineage import session_file
from inspector.logs.agents.pi.reader import PiReader, recall
from inspector.logs.base import Format, Header, Record, times


def recognises(record: Record) -> bool:
    if record.get("type") == "session":
        return isinstance(record.get("id"), str) and ("cwd" in record or "version" in record)
    return record.get("type") == "message" and "parentId" in record and isinstance(record.get("message"), dict)


def header(path: str, records: Sequence[Record]) -> Header:
    record, file, opened = records[-1], session_file(path), None
    names = [file.root]
    if record["type"] == "session":
        names.append(record["id"])
    if isinstance(parent := record.get("parentSession") or record.get("branchedFrom"), str):
        names.append(session_file(parent).root)
    with suppress(ValueError):
        opened = times.seconds(record.get("timestamp"))
    return Header(
        names=tuple(dict.fromkeys(f"pi {name}" for name in names)),
        order=(opened or 0, bool(parent)),
        project=str(record.get("cwd") or ""),
        subagent=file.is_subagent,
    )


FORMAT = Format("pi", recognises, PiReader, header, recall, rewrites=True)
