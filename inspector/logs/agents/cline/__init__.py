"""The session folders of Cline CLI.

Each holds JSON documents that are rewritten in place: a manifest with the working folder, the messages of the session
and of each subagent, and the latest compaction.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from inspector.logs.agents.cline.reader import ClineReader
from inspector.logs.base import Format, Header, ProxyHint, Record, path_setting
from inspector.logs.containers import JsonDocument

# How the manifest opens, or else the messages or the compaction.
_OPENING = rb"""(?x) \A (?:\xef\xbb\xbf)? \s* \{ \s* "version" \s* : \s* 1 \s* , \s*
    (?: "session_id" | "updated_at" [^,]* , \s* "(?:agent|sessionId|conversation_id|source_message_count)" )"""
# Only fields that stay as they are, since a change in one has the whole log read anew.
_DOCUMENT = JsonDocument(
    array=("messages",),
    opening=_OPENING,
    fields=(
        *("session_id", "cwd", "enable_tools"),
        *("sessionId", "origin"),
        *("source_message_count", "source_last_message_key"),
    ),
)
_STARTED_AT = re.compile(r"\d{13}")


def recognises(record: Record) -> bool:
    """A document of messages is told by its first, whose id a fork keeps."""
    return "role" in record or "enable_tools" in record


def header(path: str, records: Sequence[Record]) -> Header:
    """A session's manifest and compaction are read before its messages, and an origin before its forks."""
    envelope = records[0]
    is_messages = "sessionId" in envelope
    session, _, subagent = str(envelope.get("sessionId") or envelope.get("session_id") or "").partition("__")
    session = session or Path(path).parent.name
    first_message = records[-1].get("id") if is_messages else None
    started_at = _STARTED_AT.match(session)
    return Header(
        names=tuple(f"cline {name}" for name in (session, first_message) if name),
        order=(int(started_at[0]) if started_at else 0, "cwd" not in envelope, is_messages, bool(subagent)),
        project=str(envelope.get("cwd") or ""),
        subagent=bool(subagent),
    )


def folders() -> Iterator[Path]:
    data = path_setting("CLINE_DATA_DIR") or (path_setting("CLINE_DIR") or Path.home() / ".cline") / "data"
    yield path_setting("CLINE_SESSION_DATA_DIR") or data / "sessions"


FORMAT = Format(
    name="Cline",
    recognises=recognises,
    reader=ClineReader,
    header=header,
    containers=(_DOCUMENT,),
    folders=folders,
    proxy_hints=(
        ProxyHint("cline", "Cline", "~/.cline/data/settings/providers.json", "providers.NAME.settings.baseUrl"),
    ),
)
