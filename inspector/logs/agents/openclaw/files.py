"""OpenClaw's sessions as JSON Lines: those of releases before 2026.7.2, and cold archives."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from inspector.logs.containers import JSON_LINES, Cursor, Part, records_of

_STATE_FOLDER = re.compile(r"[/\\]\.(?:openclaw(?:-[^/\\]+)?|clawdbot|moltbot)[/\\]agents[/\\]")
_OWN_ENTRIES = re.compile(
    rb'"__openclaw"\s*:|"customType"\s*:\s*"(?:openclaw\.|model-snapshot")|"kind"\s*:\s*"header"[^\n]*"generation"'
)
# An archive's line opens with its kind and its row's number.
_ARCHIVED_WITHIN = 100


class SessionFiles:
    """A container. These files would pass for pi's, but for their folder or the entries that OpenClaw adds."""

    def parts(self, path: str, head: bytes) -> Iterable[Part]:
        return JSON_LINES.parts(path, head) if _STATE_FOLDER.search(path) or _OWN_ENTRIES.search(head) else ()

    def open(self, path: str, part: str, rewrites: bool) -> Cursor:
        return JSON_LINES.open(path, part, rewrites)

    def fetch(self, path: str, part: str, key: int) -> bytes | None:
        return JSON_LINES.fetch(path, part, key)


class _ArchivedRow(Struct, gc=False):
    event_json: str = ""


class _ArchivedLine(Struct, gc=False):
    row: _ArchivedRow | None = None


_archived_line = Decoder(_ArchivedLine).decode


def unarchived(line: bytes) -> bytes:
    """The entry on a line. An archive holds it as a string, inside a copy of its database row."""
    if b'"event_json"' in line[:_ARCHIVED_WITHIN] and (row := _archived_line(line).row):
        return row.event_json.encode()
    return line


def archived_entry(record: dict[str, Any]) -> dict[str, Any]:
    """The same, for a record that has been decoded."""
    row = record.get("row")
    if isinstance(row, dict) and isinstance(row.get("event_json"), str):
        return next(iter(records_of(row["event_json"].encode())), {})
    return record
