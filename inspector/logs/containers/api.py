"""What a container provides."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

HEAD_BYTES = 4096
"""How much of a file's start a container is shown, to tell whether the file is its own."""

StoredRecord = tuple[bytes, int, int]
"""A record's JSON; its number, which users see as its line; and the key by which its container finds it again.

A plain tuple, since one is made for every line.
"""
Report = Callable[[int, str], None]
"""Is given the number of a record that was skipped, and why."""


class NotALog(Exception):
    """The file holds no recognised record, or none yet. The message says what it holds instead."""


class Refused(NotALog):
    """The file is recognised and cannot be used. Unlike an unrelated file, it is reported wherever it is found."""


class Part(NamedTuple):
    """One stream of records in a file. Only a named part has a version, a size and a time of its own."""

    name: str
    """Empty for a whole file; for a database, a session's id. It holds no `#`."""
    opening: Iterable[dict[str, Any]]
    """The first records, from which the format is recognised. After the last, it may raise `NotALog` with a reason."""
    version: str = ""
    """Changes exactly when the part does."""
    size: int = 0
    """In bytes, roughly."""
    modified: float = 0.0
    """In epoch seconds."""


class Cursor(Protocol):
    """How far one stream has been read. It holds no file open between calls, nor while it waits at a `yield`."""

    def is_outdated(self) -> bool:
        """Whether a record that was given has since changed or gone. Raises `OSError` if the whole file has."""

    def records(self, final: bool, report: Report) -> Iterator[StoredRecord]:
        """The records not given yet. A half-written one is waited for or, with `final`, reported."""


class Container(Protocol):
    """A way of storing records. Formats whose containers are equal share one look at each file."""

    def parts(self, path: str, head: bytes) -> Iterable[Part]:
        """The streams in a file that starts with `head`; none if it is stored another way. May raise `Refused`."""

    def open(self, path: str, part: str, rewrites: bool) -> Cursor:
        """With `rewrites`, a file that is renamed over this one is given from its start, and outdates nothing."""

    def fetch(self, path: str, part: str, key: int) -> bytes | None:
        """One record again, or None if it is gone."""
