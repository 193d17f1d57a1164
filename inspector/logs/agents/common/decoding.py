"""Decode the records of a log in which unknown kinds turn up."""

from collections.abc import Callable, Container
from typing import Protocol, TypeVar

from msgspec import ValidationError
from msgspec.json import Decoder
from msgspec.structs import asdict

from inspector.logs.base import times


class _Link(Protocol):
    type: str | None


_Record = TypeVar("_Record")


def decode_or_link(record: type[_Record], link: type[_Link], read_types: Container[str]) -> Callable[[bytes], _Record]:
    """A decoder for `record`, a struct that extends `link`, which has just `type` and the fields that join records.

    A kind of record that is not in `read_types` may give a field's name another meaning. It then keeps only its links.
    """
    decode_record, decode_link = Decoder(record).decode, Decoder(link).decode

    def decode(data: bytes) -> _Record:
        try:
            return decode_record(data)
        except ValidationError:
            links = decode_link(data)
            if links.type in read_types:
                raise
            return record(**asdict(links))  # type: ignore[arg-type]

    return decode


def opening_time(timestamp: object) -> float:
    """For `Header.order`: 0 if there is none or it is damaged, which the reader then reports."""
    try:
        return times.seconds(timestamp) or 0
    except ValueError:
        return 0
