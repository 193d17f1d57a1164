"""Codex's rollout files."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from inspector.logs.agents.codex.reader import CodexReader
from inspector.logs.agents.codex.records import AGENT, Meta, rollout_id, thread_name
from inspector.logs.agents.common import opening_time
from inspector.logs.base import Format, Header, ProxyHint, Record, path_setting
from inspector.logs.containers import COMPRESSED

_PROOF = ("session_meta", "response_item", "turn_context")


def recognises(record: Record) -> bool:
    return record.get("type") in _PROOF and isinstance(record.get("payload"), dict)


def header(path: str, records: Sequence[Record]) -> Header:
    record = records[-1]
    meta = Meta()
    opened = 0.0
    if record["type"] == "session_meta":
        with suppress(msgspec.ValidationError):
            meta = msgspec.convert(record["payload"], Meta)
        opened = opening_time(meta.timestamp or record.get("timestamp"))
    base = meta.history_base and meta.history_base.thread_id
    ids = (meta.id, meta.session_id, rollout_id(path), meta.forked_from_id, meta.parent, base)
    return Header(
        names=tuple(dict.fromkeys(thread_name(each) for each in ids if each)),
        order=(opened, bool(base), path.endswith(COMPRESSED)),
        project=meta.cwd or "",
        subagent=meta.is_subagent,
        start=opened if meta.is_subagent else 0,
    )


def folders() -> list[Path]:
    home = path_setting("CODEX_HOME") or Path.home() / ".codex"
    return [home / "sessions", home / "archived_sessions"]


_BASE_URL = "openai_base_url, or base_url under [model_providers.NAME],"
FORMAT = Format(
    AGENT,
    recognises,
    CodexReader,
    header=header,
    folders=folders,
    proxy_hints=(ProxyHint("codex", AGENT, "~/.codex/config.toml", _BASE_URL),),
)
