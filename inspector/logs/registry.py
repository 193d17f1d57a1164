"""The table of formats, and which of them a file is in."""

import re

from msgspec import Struct

from inspector.logs.agents import claude_code, codex, pi
from inspector.logs.base import Format, Header, Record
from inspector.logs.containers import LINE_LIMIT, UNREADABLE, open_log, records_of, values_of, why_bad, why_unreadable
from inspector.logs.traces import request_log

FORMATS: dict[str, Format] = {
    each.name: each for each in (claude_code.FORMAT, codex.FORMAT, pi.FORMAT, request_log.FORMAT)
}

# Transcripts open with bookkeeping, and any log may open with damage.
OPENING_LINES = 5000
OPENING_BYTES = 32 * 2**20

# What a log turns into when it is saved in another way, by its first bytes.
_OTHER_FORMS = {
    rb"\xff\xfe|\xfe\xff|\0?{\0": "it is UTF-16; save it as UTF-8",
    rb"\x1f\x8b|\x28\xb5\x2f\xfd": "it is compressed; end its name in .gz or .zst to match",
    rb"\[\s*({|$)": "it is a JSON array, and not JSON Lines; convert it with jq -c '.[]' FILE",
    rb"{$": "it is pretty-printed, and not JSON Lines; convert it with jq -c . FILE",
}


class LogFile(Struct, frozen=True):
    path: str
    format: str
    header: Header


class NotALog(Exception):
    """The file holds no recognised record, or none yet. The message says what it holds instead."""


def identify(path: str) -> LogFile:
    """Read a file's opening lines. Raises `NotALog`, or `OSError` if it cannot be read."""
    records: list[Record] = []
    first = b""
    try:
        with open_log(path) as file:
            for _ in range(OPENING_LINES):
                line = file.readline(LINE_LIMIT)
                first = first or line.strip()
                if not line or len(line) == LINE_LIMIT:
                    first = line or first
                    break
                for record in records_of(line):
                    records.append(record)
                    if found := next((each for each in FORMATS.values() if each.recognises(record)), None):
                        return LogFile(path, found.name, found.header(path, records))
                if file.tell() > OPENING_BYTES:
                    break
    except UNREADABLE as error:
        raise OSError(why_unreadable(error)) from error
    raise NotALog(_instead(first, bool(records)))


def _instead(first: bytes, has_records: bool) -> str:
    if len(first) == LINE_LIMIT:
        return f"a line is longer than {LINE_LIMIT >> 20} MiB"
    for opening, form in _OTHER_FORMS.items():
        if re.match(rb"(?:\xef\xbb\xbf)?(?:%b)" % opening, first):
            return form
    if not has_records and first.startswith(b"{"):
        try:
            values_of(first)
        except (ValueError, RecursionError) as error:
            return f"its first line is damaged: {why_bad(error)}"
    return "it holds no request or agent record" if first else "it is empty"
