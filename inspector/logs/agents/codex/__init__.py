"""Codex's rollout files."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec

from inspector.logs.agents.codex.reader import CodexReader
from inspector.logs.agents.codex.records import Meta, rollout_id, thread_name
from inspector.logs.base import Format, Header, Record, times
from inspector.logs.containers import COMPRESSED

_PROOF = ("session_meta", "response_item", "turn_context")


def recognises(record: Record) -> bool:
    return record.get("type") in _PROOF and isinstance(record.get("payload"), dict)


def header(path: str, records: Sequence[Record]) -> Header:
    record, meta, opened = records[-1], Meta(), None
    if record["type"] == "session_meta":
        with suppress(ValueError):
            meta = msgspec.convert(record["payload"], Meta)
            opened = times.seconds(meta.timestamp or record.get("timestamp"))
    base = meta.history_base and meta.history_base.thread_id
    ids = (meta.id, meta.session_id, rollout_id(path), meta.forked_from_id, meta.parent, base)
    return Header(
        names=tuple(dict.fromkeys(thread_name(each) for each in ids if each)),
        order=(opened or 0, bool(base), path.endswith(COMPRESSED)),
        project=meta.cwd or "",
        subagent=meta.is_subagent,
    )


FORMAT = Format("Codex", recognises, CodexReader, header)
