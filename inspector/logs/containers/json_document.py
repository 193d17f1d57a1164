"""One JSON object that holds an array of records."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
from msgspec import Raw
from msgspec.json import Decoder, encode

from inspector.logs.containers.document import Document
from inspector.logs.containers.files import BUFFER, FileState, open_log
from inspector.logs.containers.repair import DamagedRecord, decode_repairing

# Enough of a record's start to tell it from the commas and spaces before it.
_START_BYTES = 64

_fields = Decoder(dict[str, Raw]).decode
_elements = Decoder(list[Raw] | None).decode


@dataclass(frozen=True)
class JsonDocument(Document):
    """The document is held whole while it is read, and split without being decoded."""

    fields: tuple[str, ...] = ()
    """Top-level fields that are given first, together, as a record of their own."""

    def elements(self, path: str, state: FileState) -> Iterator[tuple[bytes, int]]:
        data = _read_whole(path, state, self.checked_size(path, state))
        if not data[-BUFFER:].rstrip().endswith(b"}"):
            raise DamagedRecord("it is cut short")
        data, top, elements = decode_repairing(self._split, data)
        if self.fields:
            yield encode({name: top[name] for name in self.fields if name in top}), 1
        line = 1
        counted_to = end = 0
        for raw in elements:
            element = bytes(raw)
            start = data.find(element[:_START_BYTES], end) if end else data.find(element)
            line += data.count(b"\n", counted_to, start)
            counted_to, end = start, start + len(element)
            yield element, line

    def _split(self, data: bytes) -> tuple[bytes, dict[str, Raw], list[Raw]]:
        """The text that was split, its top-level fields, and the array's elements."""
        top = holder = _fields(data)
        *outer_names, name = self.array
        try:
            for outer_name in outer_names:
                holder = _fields(holder.get(outer_name, b"{}"))
            return data, top, _elements(holder.get(name, b"[]")) or []
        except msgspec.ValidationError as error:
            raise DamagedRecord(f"its {'.'.join(self.array)} is not an array") from error


def _read_whole(path: str, state: FileState, size: int) -> bytes:
    with open_log(path, state=state) as file:
        if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            file.seek(0)
        return file.read(size)
