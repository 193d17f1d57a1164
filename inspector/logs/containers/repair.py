"""Mend JSON where only strict parsers object, and say what is wrong with the rest."""

import json
import re
from collections.abc import Callable
from typing import Any, TypeVar, cast

import msgspec
import orjson

from inspector.tracker.dialects import strict_json

Value = TypeVar("Value")

# Deeper records are refused when a decoder runs out of stack, since measuring each would cost more than reading it.
NESTING_LIMIT = 200
# What a strict decoder raises for text that may yet be repaired.
NOT_STRICT = (msgspec.DecodeError, orjson.JSONDecodeError, UnicodeError)
# Whatever a record of the wrong shape makes a reader raise.
BAD_RECORD = (ValueError, TypeError, AttributeError, LookupError, ArithmeticError, RecursionError)

_PADDING = re.compile(r"[\s\0\ufeff]*")
_LONE_SURROGATE = re.compile(
    rb"""\\u[dD] (?: [89abAB].. (?!\\u[dD][c-fC-F])              # a high half with no low one after it
                   | [c-fC-F] (?<!\\u[dD][89abAB]..\\u[dD].) ..  # a low half with no high one before it
                 )""",
    re.VERBOSE,
)
_BACKSLASH = ord("\\")
_validate = msgspec.json.Decoder(msgspec.Raw).decode


class DamagedRecord(ValueError):
    """The message names the cause."""


def why_bad(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return f"it is nested more than {NESTING_LIMIT} levels deep"
    if isinstance(error, UnicodeError):
        return "it is not UTF-8"
    return str(error) if isinstance(error, ValueError) else "a field is missing or has the wrong type"


def repaired(data: bytes, openers: str = "{") -> list[bytes]:
    """The values in text that msgspec refused, as strict JSON. Each has to begin with one of `openers`.

    JavaScript and Python write lone surrogates and NaN, editors add a byte order mark, and a crash leaves NUL bytes
    or two records on one line.
    """
    # A string that was cut inside an emoji is sent again in every later request, so this repair has to be quick.
    mended = _LONE_SURROGATE.sub(_replacement, data)
    if mended != data and _is_strict(mended):
        return [mended]
    return _parsed_leniently(data.decode(), openers)


def decode_repairing(decode: Callable[[bytes], Value], data: bytes) -> Value:
    """Decode one value, repairing it if need be."""
    try:
        return decode(data)
    except msgspec.ValidationError:
        raise
    except NOT_STRICT:
        values = repaired(data, "{[")
    if len(values) != 1:
        raise DamagedRecord("it is not one JSON value")
    return decode(values[0])


def objects_in(data: bytes, decode: Callable[[bytes], Any] = msgspec.json.decode) -> list[Any]:
    """Decode each of the objects on a line. Raises `ValueError` or `RecursionError` if it is damaged.

    The default is the decoder that readers use, so that a line is whole here exactly if it is for them.
    """
    try:
        return [decode(data)]
    except NOT_STRICT:
        return [decode(each) for each in repaired(data)]


def _replacement(found: re.Match[bytes]) -> bytes:
    start = found.start()
    while start and found.string[start - 1] == _BACKSLASH:
        start -= 1
    is_escaped = (found.start() - start) % 2
    return found[0] if is_escaped else rb"\ufffd"


def _is_strict(data: bytes) -> bool:
    try:
        _validate(data)
    except msgspec.DecodeError:
        return False
    return True


def _parsed_leniently(text: str, openers: str) -> list[bytes]:
    objects = []
    end = 0
    while (start := _after_padding(text, end)) < len(text):
        if text[start] not in openers:
            raise DamagedRecord(f"it is not JSON, or not an object, at column {start + 1}")
        try:
            value, end = _LENIENT.raw_decode(text, start)
        except json.JSONDecodeError as error:
            problem = error.msg.removesuffix(" at").lower()
            place = f"column {error.colno}" if "\n" not in text.rstrip() else f"line {error.lineno}"
            raise DamagedRecord(f"it is not JSON ({problem} at {place})") from error
        objects.append(strict_json(value))
    return objects


def _after_padding(text: str, start: int) -> int:
    return cast(re.Match[str], _PADDING.match(text, start)).end()


# The standard library's parser is the only one that takes NaN and lone surrogates.
_LENIENT = json.JSONDecoder()
