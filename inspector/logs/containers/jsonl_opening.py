"""The first records of a file that may be JSON Lines, at little cost where it is something else."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder, decode

from inspector.logs.containers.api import NotALog
from inspector.logs.containers.files import FileState, open_log
from inspector.logs.containers.lines import (
    LINE_LIMIT,
    LONG_LINE,
    NEWLINE,
    OPENS_OBJECT,
    TOO_LONG,
    LineMeasure,
    records_of,
)
from inspector.logs.containers.repair import objects_in, why_bad

# Transcripts open with bookkeeping, and any log may open with damage.
OPENING_LINES = 5000
OPENING_BYTES = 32 * 2**20

# A long line is held only if its start names one of these fields. Only a prompt's content makes a record so long.
_PROMPT_FIELD = re.compile(rb'"(?:role|parts|messages|input|payload|resourceSpans)\\?"\s*:')
# Of a long line, values are decoded up to this size and depth. Formats are recognised by less.
_OUTLINE_BYTES = 2**16
_OUTLINE_DEPTH = 4

# What a log turns into when it is saved in another way, by its first bytes.
_OTHER_FORMS = {
    rb"\xff\xfe|\xfe\xff|\0?{\0": "it is UTF-16; save it as UTF-8",
    rb"\x1f\x8b|\x28\xb5\x2f\xfd|BZh\d1AY|\xfd7zXZ": "it is compressed; end its name in .gz, .zst, .bz2 or .xz",
    rb"SQLite format 3\0": "it is a SQLite database of no agent that is read",
    rb"\[\s*({|$)": "it is a JSON array, and not JSON Lines; convert it with jq -c '.[]' FILE",
    rb"{$": "it is pretty-printed, and not JSON Lines; convert it with jq -c . FILE",
}


class _FirstElement(Struct, array_like=True):
    value: Raw = Raw(b"null")


_fields = Decoder(dict[str, Raw]).decode
_first_element = Decoder(_FirstElement).decode


def opening_records(path: str, head: bytes) -> Iterator[dict[str, Any]]:
    """After the last one, raises `NotALog` with what the file holds. `head` is as much of its start as is at hand."""
    first_line = b""
    has_records = False
    for line, records in islice(_lines(path, head), OPENING_LINES):
        first_line = first_line or line.strip()
        has_records = has_records or bool(records)
        yield from records
    raise NotALog(_held_instead(first_line, has_records))


def _lines(path: str, head: bytes) -> Iterator[tuple[bytes, list[dict[str, Any]]]]:
    """Each line, or its start, with its records. Most transcripts are recognised before the file is opened again."""
    whole_lines = head[: head.rfind(b"\n") + 1]
    for line in BytesIO(whole_lines):
        yield line, records_of(line)
    state = FileState.of(path)
    measure = LineMeasure(path, state)
    with open_log(path, state=state) as file:
        file.seek(len(whole_lines))
        while file.tell() <= OPENING_BYTES and (line := file.readline(LONG_LINE)):
            if len(line) < LONG_LINE or line[-1] == NEWLINE:
                yield line, records_of(line)
                continue
            rest = measure.rest_of_line(file.tell())
            if LONG_LINE + rest > LINE_LIMIT:
                raise NotALog(f"a line is {TOO_LONG}")
            if OPENS_OBJECT.match(line) and _PROMPT_FIELD.search(line):
                file.seek(file.tell() - LONG_LINE)
                yield line, _outlines(file.read(LONG_LINE + rest))
            else:
                file.seek(file.tell() + rest)
                yield line, []


def _outlines(line: bytes) -> list[dict[str, Any]]:
    try:
        return objects_in(line, _outline)
    except (ValueError, RecursionError):
        return []


def _outline(data: bytes | Raw, depth: int = _OUTLINE_DEPTH) -> Any:
    """A value in which a large array keeps its first element, and any other large value only its type."""
    if len(data) <= _OUTLINE_BYTES:
        return decode(data)
    opening = bytes(memoryview(data)[:1])
    if opening == b'"':
        return ""
    if opening == b"[":
        return [_outline(_first_element(data).value, depth - 1)] if depth else []
    return {name: _outline(value, depth - 1) for name, value in _fields(data).items()} if depth else {}


def _held_instead(first_line: bytes, has_records: bool) -> str:
    if not first_line:
        return "it is empty"
    for opening, form in _OTHER_FORMS.items():
        if re.match(rb"(?:\xef\xbb\xbf)?(?:%b)" % opening, first_line):
            return form
    if not has_records and first_line.startswith(b"{") and len(first_line) < LONG_LINE // 2:
        try:
            objects_in(first_line)
        except (ValueError, RecursionError) as error:
            return f"its first line is damaged: {why_bad(error)}"
    return "it holds no request or agent record"
