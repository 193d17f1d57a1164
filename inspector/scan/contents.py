"""What one file holds: streams, each in its present state, or a reason why there are none."""

import os
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from inspector.logs import NotALog, Refused, Stream, streams_in
from inspector.logs.containers import why_unreadable
from inspector.scan.file_tree import Stamp
from inspector.scan.index import Index, Slot


class StreamState(NamedTuple):
    """A stream at one moment."""

    version: Stamp | str
    """Differs after any change: a file's stamp, or the version of one session in a database."""
    size: int
    modified: float
    changed: float
    """No record in it was written later. Unlike `modified`, no program can set it back."""
    settled: bool
    """Whether the next change is sure to give another version."""

    @classmethod
    def of_file(cls, stamp: Stamp) -> "StreamState":
        changed_ns = max(stamp.modified_ns, stamp.changed_ns)
        return cls(stamp, stamp.size, stamp.modified_ns / 1e9, changed_ns / 1e9, stamp.settled)


class Contents(Struct, frozen=True):
    """Its streams are equal for as long as they only grow."""

    streams: tuple[Stream, ...] = ()
    parts: dict[str, StreamState] = {}
    """The state of each named part, by its stream's id. That of a whole file is its stamp."""
    instead: str = ""
    """What it holds, if no stream."""
    is_problem: bool = False
    """It could not be read, or is a log that cannot be used."""

    def version_of(self, part: Stream) -> Stamp | str | None:
        state = self.parts.get(part.id)
        return state and state.version


def contents_of(path: str, stamp: Stamp, index: Index) -> Contents:
    slot = Slot(path, "", "format")
    known = index.get(slot, stamp, Contents)
    if known is not None and _holds_while_unchanged(path, known):
        return known
    try:
        streams = streams_in(path)
    except NotALog as error:
        found = Contents(instead=str(error), is_problem=isinstance(error, Refused))
    except OSError as error:
        return Contents(instead=why_unreadable(error), is_problem=True)
    else:
        parts = {stream.id: _state_of_part(stream) for stream in streams if stream.part}
        found = Contents(tuple(map(_without_state, streams)), parts)
    if stamp.settled and _holds_while_unchanged(path, found):
        index.put(slot, stamp, found)
    return found


def _holds_while_unchanged(path: str, contents: Contents) -> bool:
    """A database changes while its main file stays as it is, and a provisional header changes with its neighbours."""
    if not contents.streams:
        return not os.access(f"{path}-wal", os.F_OK)
    return not any(stream.part or stream.header.provisional for stream in contents.streams)


def _state_of_part(stream: Stream) -> StreamState:
    changed = stream.modified or float("inf")
    return StreamState(stream.version, stream.size, stream.modified, changed, settled=True)


def _without_state(stream: Stream) -> Stream:
    # A format may give whole numbers or truth values where the index gives back floats, and a seal tells them apart.
    header = replace(stream.header, order=tuple(map(float, stream.header.order)), start=float(stream.header.start))
    return replace(stream, header=header, version="", size=0, modified=0.0)
