"""Recognise a transcript, and name the files with which it forms one log."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from inspector.logs.agents.common import opening_time
from inspector.logs.base import UUID, Header, Record
from inspector.logs.containers import BUFFER, open_log
from inspector.tracker.dialects import field

_TIMESTAMP = re.compile(rb'"timestamp": ?"([^"]{10,40})"')
_OPENING_BYTES = 2**16
# The program's own helpers have a label in their id, and some of them copy their parent's records.
_UNLABELLED_AGENT = re.compile(r"[0-9a-f]+")


def recognises(record: Record) -> bool:
    """Other agents have copied the envelope, so the content must have Anthropic's shape too."""
    if record.get("type") == "attachment":
        shaped = isinstance(record.get("attachment"), dict)
    else:
        content = field(record.get("message"), "content")
        shaped = record.get("type") in ("user", "assistant") and isinstance(content, str | list)
    return shaped and isinstance(record.get("uuid"), str) and isinstance(record.get("sessionId"), str)


def header(path: str, records: Sequence[Record]) -> Header:
    """Subagents have their parent's session id. A fork has a new one, and copies of its parent's records."""
    first = records[-1]
    subagent = bool(first.get("isSidechain") or first.get("agentId"))
    forked_from = field(first.get("forkedFrom"), "sessionId")
    names = [first["sessionId"], forked_from]
    lacks_parent = False
    if not subagent:
        # Some releases leave the old session id on the records that they copy.
        names += UUID.findall(Path(path).name)
        for record in records:
            names.append(record.get("uuid"))
            if record.get("subtype") == "compact_boundary" and not forked_from:
                parents = list(_sessions_holding(record, Path(path)))
                names += parents
                lacks_parent = not parents
    # A copy keeps its time, but the bookkeeping before it is new, and so is its prompt id.
    copy = bool(forked_from) or first.get("turnPromptId", first.get("promptId")) != first.get("promptId")
    began = max(opening_time(record.get("timestamp")) for record in records)
    return Header(
        names=tuple(dict.fromkeys(f"claude-code {name}" for name in names if name)),
        order=(subagent, began, copy),
        project=str(first.get("cwd") or ""),
        subagent=subagent,
        start=began if subagent and _opens_with_its_own(records) else 0,
        provisional=lacks_parent,
    )


def _opens_with_its_own(records: Sequence[Record]) -> bool:
    """Whether a subagent's first time is its own. A copied record has the time of its original."""
    first = records[-1]
    if any(record.get("subtype") == "compact_boundary" for record in records):
        return False
    return bool(first.get("parentUuid") or _UNLABELLED_AGENT.fullmatch(str(first.get("agentId"))))


def _sessions_holding(boundary: Record, fork: Path) -> Iterator[str]:
    """A fork made after a compaction opens with the boundary, and nothing names its parent.

    Only the sessions beside it that were under way at that time are searched.
    """
    if not (time := opening_time(boundary.get("timestamp"))):
        return
    uuid = str(boundary.get("uuid")).encode()
    for other in sorted(fork.parent.glob("*.jsonl")):
        with suppress(OSError):
            if other == fork or not UUID.fullmatch(other.stem) or not other.is_file() or other.stat().st_mtime < time:
                continue
            with other.open("rb") as file:
                began = _TIMESTAMP.search(file.read(_OPENING_BYTES))
            if not began or opening_time(began[1].decode(errors="replace")) < time:
                with open_log(str(other), BUFFER) as lines:
                    if any(uuid in line for line in iter(partial(lines.readline, BUFFER), b"")):
                        yield other.stem
