"""What JSON and YAML documents share: each is written whole, and its records are the elements of one array."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from inspector.logs.containers.api import NotALog, Part, Refused, Report, StoredRecord
from inspector.logs.containers.files import BUFFER, COMPRESSED, FileReplaced, FileState, open_log
from inspector.logs.containers.jsonl_opening import OPENING_BYTES
from inspector.logs.containers.lines import records_of
from inspector.logs.containers.repair import DamagedRecord, why_bad

# Node.js, which writes most large documents, cannot make a longer string.
DOCUMENT_LIMIT = 512 * 2**20
# Longer than any word in `holds`, so that none is missed between two pieces of a file.
_OVERLAP = 256
_DAMAGE = (ValueError, RecursionError)


class Element(NamedTuple):
    """One record of a document."""

    data: bytes
    line: int
    place: int | None
    """From where `element_at` can read it alone. None if it takes the text before it too."""


@dataclass(frozen=True)
class Document(ABC):
    """A record's number is the line on which it starts, or the one after the last record's if that is later.

    Its key is its place if it has one, and otherwise negative: -1 for the first record, and so on.
    """

    array: tuple[str, ...]
    """The names that lead from the top of the document to its records."""
    opening: bytes
    """A pattern that is found in the head of every such file. No other file is parsed."""
    holds: tuple[bytes, ...] = (b"",)
    """Every record of interest has one of these words. A file without any is not parsed either."""

    @abstractmethod
    def elements(self, path: str, state: FileState) -> Iterator[Element]:
        """Raises `ValueError` or `RecursionError` where the file is damaged."""

    @abstractmethod
    def element_at(self, path: str, place: int) -> bytes | None:
        """One record, without parsing the rest of the file."""

    def parts(self, path: str, head: bytes) -> list[Part]:
        return [Part("", self._opening_records(path))] if re.search(self.opening, head) else []

    def open(self, path: str, part: str, rewrites: bool) -> "DocumentCursor":
        return DocumentCursor(self, path)

    def fetch(self, path: str, part: str, key: int) -> bytes | None:
        try:
            if key >= 0:
                return self.element_at(path, key)
            from_there = islice(self.elements(path, FileState.of(path)), -key - 1, None)
            return next((element.data for element in from_there), None)
        except _DAMAGE:
            return None

    @staticmethod
    def checked_size(path: str, state: FileState) -> int:
        """Its size when unpacked. Raises `DamagedRecord` past the limit."""
        size = state.size
        if path.endswith(COMPRESSED):
            with open_log(path, state=state) as file:
                size = file.seek(DOCUMENT_LIMIT + 1)
        if size > DOCUMENT_LIMIT:
            raise DamagedRecord(f"it is one document of more than {DOCUMENT_LIMIT >> 20} MiB")
        return size

    def _is_of_interest(self, path: str) -> bool:
        with open_log(path) as file:
            piece = b""
            while more := file.read(BUFFER):
                piece = piece[-_OVERLAP:] + more
                if any(word in piece for word in self.holds):
                    return True
        return False

    def _opening_records(self, path: str) -> Iterator[dict[str, Any]]:
        decoded_bytes = 0
        try:
            for data, _, _ in self.elements(path, FileState.of(path)) if self._is_of_interest(path) else ():
                if any(word in data for word in self.holds):
                    yield from records_of(data)
                    decoded_bytes += len(data)
                if decoded_bytes > OPENING_BYTES:
                    break
        except _DAMAGE as error:
            raise Refused(why_bad(error)) from error
        raise NotALog("it holds no model call")


class DocumentCursor:
    """Remembers a hash of each record given, so that a rewrite that only adds records is read on from there."""

    def __init__(self, document: Document, path: str) -> None:
        self._document = document
        self._path = path
        self._hashes: list[int] = []
        self._read: FileState | None = None
        """The file as it was when it was last read to its end."""

    def is_outdated(self) -> bool:
        now = FileState.of(self._path)
        if now == self._read or not self._hashes:
            return False
        try:
            given = islice(self._document.elements(self._path, now), len(self._hashes))
            return [xxh3_64_intdigest(element.data) for element in given] != self._hashes
        except (*_DAMAGE, FileReplaced):
            # It is being written.
            return False

    def records(self, final: bool, report: Report) -> Iterator[StoredRecord]:
        now = FileState.of(self._path)
        if now == self._read:
            return
        number = index = 0
        try:
            for data, line, place in self._document.elements(self._path, now):
                number = max(line, number + 1)
                if index == len(self._hashes):
                    self._hashes.append(xxh3_64_intdigest(data))
                    yield data, number, -index - 1 if place is None else place
                elif self._hashes[index] != xxh3_64_intdigest(data):
                    return
                index += 1
        except (*_DAMAGE, FileReplaced) as error:
            if final:
                report(0, str(error) if isinstance(error, OSError) else why_bad(error))
            return
        if index == len(self._hashes):
            self._read = now
