"""A file as lines of JSON: opened read-only, unpacked, and repaired where only strict parsers object."""

import gzip
import json
import re
import sys
import zlib
from pathlib import Path
from typing import IO, Any, cast

import msgspec

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LINE_LIMIT = 128 * 2**20
# Deeper lines are refused when a decoder runs out of stack, since measuring every line would cost more than reading it.
NESTING_LIMIT = 200
BUFFER = 2**20
COMPRESSED = (".gz", ".zst")
_PADDING = re.compile(r"[\s\0\ufeff]*")
_OPENS_OBJECT = re.compile(rb"[\s\0\xef\xbb\xbf]*{")
UNREADABLE = (OSError, EOFError, zlib.error, zstd.ZstdError)
# Whatever a record of the wrong shape makes a reader raise.
BAD_LINE = (ValueError, TypeError, AttributeError, LookupError, ArithmeticError, RecursionError)


class DamagedLine(ValueError):
    """The message names the cause."""


def why_bad(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return f"it is nested more than {NESTING_LIMIT} levels deep"
    return str(error) if isinstance(error, ValueError) else "a field is missing or has the wrong type"


def why_unreadable(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def open_log(path: str, buffer: int = -1) -> IO[bytes]:
    if path.endswith(".gz"):
        return cast(IO[bytes], gzip.open(path))
    if path.endswith(".zst"):
        return cast(IO[bytes], zstd.open(path))
    return Path(path).open("rb", buffer)


def skip_line(file: IO[bytes]) -> int:
    """Pass over the rest of a line without holding it. Returns the bytes passed."""
    passed = 0
    while piece := file.readline(BUFFER):
        passed += len(piece)
        if piece.endswith(b"\n"):
            break
    return passed


def repaired(line: bytes) -> list[bytes]:
    """The records on a line that msgspec refused, as strict JSON.

    JavaScript and Python write lone surrogates and NaN, editors add a byte order mark, and a crash leaves NUL bytes
    or two records on one line.
    """
    try:
        text = line.decode()
    except UnicodeDecodeError as error:
        raise DamagedLine("it is not UTF-8") from error
    records, end = [], 0
    while (start := _after_padding(text, end)) < len(text):
        if text[start] != "{":
            raise DamagedLine(f"it is not JSON, or not an object, at column {start + 1}")
        try:
            value, end = _LENIENT.raw_decode(text, start)
        except json.JSONDecodeError as error:
            problem = error.msg.removesuffix(" at").lower()
            raise DamagedLine(f"it is not JSON ({problem} at column {error.pos + 1})") from error
        # The way through UTF-16 turns each lone surrogate into U+FFFD.
        wide = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass")
        records.append(wide.decode("utf-16", "replace").encode())
    return records


def _after_padding(text: str, start: int) -> int:
    return cast(re.Match[str], _PADDING.match(text, start)).end()


def _finite(literal: str) -> float | None:
    return value if abs(value := float(literal)) != float("inf") else None


_LENIENT = json.JSONDecoder(parse_constant=lambda name: None, parse_float=_finite)


def values_of(line: bytes) -> list[Any]:
    """The values on a line, decoded whole. Raises `ValueError` or `RecursionError` if it is damaged."""
    try:
        return [msgspec.json.decode(line)]
    except (msgspec.DecodeError, UnicodeDecodeError):
        return list(map(msgspec.json.decode, repaired(line)))


def records_of(line: bytes) -> list[dict[str, Any]]:
    """The objects on a line; none if it is damaged."""
    if not _OPENS_OBJECT.match(line):
        return []
    try:
        return [value for value in values_of(line) if isinstance(value, dict)]
    except (ValueError, RecursionError):
        return []
