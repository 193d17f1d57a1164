"""What a log format provides. A new one is a module with a `FORMAT`, and a line in `logs/registry.py`."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from msgspec import Struct

from inspector.logs.containers import JSON_LINES, Container, repaired
from inspector.tracker.prompt import Activity, DigestMemo, Request, Source, Thread

Record = dict[str, Any]
# As agents write one into the name of a file.
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Header(Struct, frozen=True):
    """What a stream's path and opening records say about it."""

    names: tuple[str, ...] = ()
    """Streams that share any of these are one log."""
    order: tuple[float, ...] = ()
    """Within a log, a stream sorts after those that it builds on."""
    project: str = ""
    subagent: bool = False
    start: float = 0.0
    """If known, a time by which the streams before it hold all that it builds on, and it has made no call yet."""
    provisional: bool = False
    """Its names depend on the files beside it, so it is recognised again when those change."""


class Reader(Protocol):
    """Reads all the streams of one log, a record at a time. What it returns may not depend on where reading pauses."""

    def read(self, data: bytes, source: Source, /) -> Iterable[Request]:
        """The requests that this record completes or announces.

        Decode with msgspec before changing any state: a record that raises `msgspec.DecodeError` is repaired and
        offered again. Any other `ValueError` has the record skipped and reported with the error's message.
        """


@runtime_checkable
class HoldsBack(Protocol):
    """A reader that keeps its newest call until it knows that no more of it will come."""

    outdated: bool
    """A late record changed a call that was already given for good, so the log has to be read anew."""

    def finish(self, stream_id: str, settled: bool) -> Iterable[Request]:
        """What is held of a stream that has no more records for now. `settled` means that no more is expected."""


@runtime_checkable
class Closes(Protocol):
    """A reader that can free what it holds of one stream."""

    def close(self, stream_id: str) -> Iterable[str]:
        """The stream will not be read again. Returns the ids of the threads that nothing else can continue."""


@runtime_checkable
class KnowsSessions(Protocol):
    """A reader whose records say what their agent is doing."""

    def sessions(self) -> Iterable[tuple[Thread, Activity]]:
        """Each main thread as of the last record read, with its latest title."""


class Shows(IntEnum):
    """How much of each request a format holds. A call that is in several logs is counted from the highest."""

    HISTORY = 1
    """The messages, from which requests are rebuilt."""
    ARGUMENTS = 2
    """What was given to an SDK or a gateway, which may have translated it."""
    REQUESTS = 3
    """The bodies, as they were sent."""


class ProxyHint(NamedTuple):
    """Where to put the proxy's address, for an agent that does not take it from a variable."""

    command: str
    agent: str
    file: str
    setting: str


class Format(NamedTuple):
    """One kind of log: how it is stored, found, recognised and read."""

    name: str
    recognises: Callable[[Record], bool]
    """Whether one record proves the format. Raises `Refused` if the record also proves that it cannot be used."""
    reader: Callable[[DigestMemo], Reader]
    header: Callable[[str, Sequence[Record]], Header] = lambda stream_id, records: Header()
    """Given the stream's id and its records, up to the one that proved the format."""
    recall: Callable[[DigestMemo, bytes], object] | None = None
    """Makes every segment of one record on its own, to fetch a text again. By default a fresh reader reads it."""
    rewrites: bool = False
    """The agent replaces its file to edit it, and the reader expects to be given the new one from its first line."""
    containers: tuple[Container, ...] = (JSON_LINES,)
    folders: Callable[[], Iterable[Path]] = tuple
    """The folders or files that it is written to by default, whether or not they exist yet."""
    rotates: bool = False
    """A log's streams are the pieces of one file that was rotated, so they are read one after another."""
    proxy_hints: tuple[ProxyHint, ...] = ()
    shows: Shows = Shows.HISTORY
    seldom_needs_text: bool = False
    """Its edits are rarely explained from their text, and `recall` can fetch any."""


class Problem(NamedTuple):
    """A record that was skipped or, at line 0, a stream that could not be read."""

    path: str
    line: int
    reason: str


def read_repaired(read: Callable[[bytes, Source], Iterable[Request]], data: bytes, source: Source) -> Iterator[Request]:
    """The requests of a record that raised one of `NOT_STRICT`."""
    for record in repaired(data):
        yield from read(record, source)


def path_setting(variable: str) -> Path | None:
    """The path that an environment variable names, if it is set."""
    value = os.environ.get(variable)
    return Path(value).expanduser() if value else None
