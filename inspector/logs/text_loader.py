"""Fetch a segment's text from the line that it came from."""

from contextlib import suppress
from functools import lru_cache

from inspector.logs.containers import BAD_LINE, LINE_LIMIT, UNREADABLE, open_log, repaired
from inspector.logs.registry import FORMATS, NotALog, identify
from inspector.tracker.prompt import DigestMemo, Segment, Source


def load_text(segment: Segment, format_name: str | None = None) -> str | None:
    """None if the log no longer holds it: the digest is checked, so a changed file never gives another text."""
    if segment.origin is None:
        return None
    path, offset = segment.origin.path, segment.origin.offset
    try:
        format_name = format_name or identify(path).format
        with open_log(path) as file:
            file.seek(offset)
            line = file.readline(LINE_LIMIT)
    except (NotALog, *UNREADABLE):
        return None
    return _recalled(format_name, path, line).text(segment)


@lru_cache(2)
def _recalled(format_name: str, path: str, line: bytes) -> DigestMemo:
    memo, found = DigestMemo(budget=len(line) * 4 + 2**20), FORMATS[format_name]

    def recall(record: bytes) -> object:
        return found.recall(memo, record) if found.recall else list(found.reader(memo).read(record, Source(path, 0)))

    with suppress(*BAD_LINE):
        try:
            recall(line)
        except ValueError:
            for record in repaired(line):
                recall(record)
    return memo
