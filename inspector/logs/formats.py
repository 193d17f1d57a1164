"""The table of formats, and which of them a file is in."""

from msgspec import Struct

from inspector.logs import claude_code, codex, pi, requests
from inspector.logs.lines import LINE_LIMIT, UNREADABLE, open_log, records_of, why_unreadable
from inspector.logs.reader import Format, Header, Record

FORMATS: dict[str, Format] = {
    each.name: each for each in (claude_code.FORMAT, codex.FORMAT, pi.FORMAT, requests.FORMAT)
}

# Transcripts open with bookkeeping, and any log may open with damage.
OPENING_LINES = 5000
OPENING_BYTES = 32 * 2**20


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
    if first.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "it is UTF-16; save it as UTF-8"
    if not has_records and first.removeprefix(b"\xef\xbb\xbf")[:1] in (b"[", b"{"):
        return "it is not JSON Lines, with one whole record on each line"
    return "it holds no request or agent record" if first else "it is empty"
