"""One JSON object that holds an array of records."""

import codecs
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypedDict, cast

import msgspec
from msgspec import Raw
from msgspec.json import Decoder, encode

from inspector.logs.containers.document import Document, Element
from inspector.logs.containers.files import BUFFER, FileState, open_log
from inspector.logs.containers.repair import DamagedRecord, decode_repairing

OBJECT_START = rb"\A[\s\xef\xbb\xbf]*{"
"""For an `opening` to begin with."""
# Enough of a record's start to tell it from the commas and spaces before it.
_START_BYTES = 64


@dataclass(frozen=True)
class JsonDocument(Document):
    """The document is held whole while it is read, and split without being decoded."""

    fields: tuple[str, ...] = ()
    """Top-level fields that are given first, together, as a record of their own."""

    def elements(self, path: str, state: FileState) -> Iterator[Element]:
        size = self.checked_size(path, state)
        data = _read_whole(path, state, size)
        skipped = size - len(data)
        if not data[-BUFFER:].rstrip().endswith(b"}"):
            raise DamagedRecord("it is cut short")
        data, top = decode_repairing(self._split, data)
        # Some repairs move the text.
        is_in_place = skipped + len(data) == size
        if self.fields:
            yield Element(encode({name: top[name] for name in self.fields if name in top}), line=1, place=None)
        elements = top
        for name in self.array:
            elements = elements.get(name) or {}
        line = 1
        counted_to = end = 0
        for raw in elements:
            element = bytes(raw)
            start = data.find(element[:_START_BYTES], end) if end else data.find(element)
            line += data.count(b"\n", counted_to, start)
            counted_to, end = start, start + len(element)
            yield Element(element, line, place=skipped + start if is_in_place else None)

    def element_at(self, path: str, place: int) -> bytes | None:
        """The place is an offset."""
        with open_log(path) as file:
            file.seek(place)
            data = b""
            while more := file.read(len(data) + BUFFER):
                data += more
                # Only the standard decoder says where a value ends. In Latin-1, a character is a byte.
                with suppress(ValueError):
                    return data[: json.JSONDecoder().raw_decode(data.decode("latin-1"))[1]]
        return None

    def _split(self, data: bytes) -> tuple[bytes, Any]:
        """The text that was split, and its outline."""
        try:
            return data, _outline_decoder(self.array, self.fields)(data)
        except msgspec.ValidationError as error:
            raise DamagedRecord(f"its {'.'.join(self.array)} is not an array") from error


@cache
def _outline_decoder(array: tuple[str, ...], fields: tuple[str, ...]) -> Callable[[bytes], Any]:
    """In one pass, gives nested dictionaries that hold only the array's elements and the fields, all undecoded."""
    dictionary_of: Any = partial(cast(Any, TypedDict), "Outline", total=False)
    shape: Any = list[Raw] | None
    for name in reversed(array[1:]):
        shape = dictionary_of({name: shape})
    return Decoder(dictionary_of(dict.fromkeys(fields, Raw) | {array[0]: shape})).decode


def _read_whole(path: str, state: FileState, size: int) -> bytes:
    with open_log(path, state=state) as file:
        if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            file.seek(0)
        return file.read(size)
