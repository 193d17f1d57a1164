"""What a log format provides. A new one is a module with a `FORMAT`, and a line in `formats.py`."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from msgspec import Struct

from inspector.tracker.prompt import DigestMemo, Request, Source

Record = dict[str, Any]
# As agents write one into the name of a file.
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Header(Struct, frozen=True):
    """What a file's path and opening records say about it."""

    names: tuple[str, ...] = ()
    """Files that share any of these are one log."""
    order: tuple[float, ...] = ()
    """Within a log, a file sorts after those that it builds on."""
    project: str = ""
    subagent: bool = False


class Reader(Protocol):
    """Reads all the files of one log, a line at a time. What it returns may not depend on where reading pauses."""

    def read(self, line: bytes, source: Source) -> Iterable[Request]:
        """The requests that this line completes or announces.

        Decode with msgspec before changing any state: a line that raises `msgspec.DecodeError` is repaired and offered
        again. Any other `ValueError` has the line skipped and reported with the error's message.
        """


class Format(NamedTuple):
    name: str
    recognises: Callable[[Record], bool]
    """Whether one record proves the format."""
    reader: Callable[[DigestMemo], Reader]
    header: Callable[[str, Sequence[Record]], Header] = lambda path, records: Header()
    """Given the path and the opening records."""
    recall: Callable[[DigestMemo, bytes], object] | None = None
    """Makes every segment of one line on its own, to fetch a text again. By default a fresh reader reads the line."""
    rewrites: bool = False
    """The agent replaces its file to edit it, and the reader expects to be given the new one from its first line."""


class Problem(NamedTuple):
    """A line that was skipped or, at line 0, a file that could not be read."""

    path: str
    line: int
    reason: str
