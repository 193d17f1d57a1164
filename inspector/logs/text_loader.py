"""Fetch a segment's text from the record that it came from."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from inspector.logs.base import read_repaired
from inspector.logs.containers import BAD_RECORD, NOT_STRICT, UNREADABLE, Container, FileState, NotALog
from inspector.logs.registry import FORMATS, split_id, streams_in
from inspector.tracker.prompt import DigestMemo, Hash, Request, Segment, Source, hash_that_made


def load_text(segment: Segment, format_name: str | None = None) -> str | None:
    """None if the log no longer holds it: the digest is checked, so a changed file never gives another text."""
    if segment.origin is None:
        return None
    stream_id = segment.origin.path
    path, part = split_id(stream_id)
    try:
        format_name, container = _storage_of(path, part, format_name)
        data = container.fetch(path, part, segment.origin.offset)
    except (NotALog, *UNREADABLE):
        return None
    if data is None:
        return None
    return _texts_in(data, format_name, stream_id, hash_that_made(segment.digest)).text(segment)


def _storage_of(path: str, part: str, format_name: str | None) -> tuple[str, Container]:
    """A stream's format and container. The file is looked at only if the format's name does not settle them."""
    if format_name is not None and len(FORMATS[format_name].containers) == 1:
        return format_name, FORMATS[format_name].containers[0]
    return _recognised(path, part, FileState.of(path))


# Recognising a document takes a pass over it, and a report asks for several of its texts.
@lru_cache(16)
def _recognised(path: str, part: str, state: FileState) -> tuple[str, Container]:
    for stream in streams_in(path):
        if stream.part == part:
            return stream.format, stream.container
    raise NotALog("the session is gone")


# A diff asks in turn for the texts of two records.
@lru_cache(2)
def _texts_in(data: bytes, format_name: str, stream_id: str, hash: Hash) -> DigestMemo:
    found = FORMATS[format_name]
    # A reader may make several forms of one text, and all of them have to stay held.
    memo = DigestMemo(budget=len(data) * 4 + 2**20, hash=hash)

    def recall(record: bytes, source: Source) -> Iterable[Request]:
        if found.recall is None:
            return found.reader(memo).read(record, source)
        found.recall(memo, record)
        return ()

    source = Source(stream_id, 0)
    with suppress(*BAD_RECORD):
        try:
            list(recall(data, source))
        except NOT_STRICT:
            list(read_repaired(recall, data, source))
    return memo
