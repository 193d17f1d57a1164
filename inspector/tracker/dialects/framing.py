"""Cut a streamed response into its events, in each of the ways that providers frame them."""

import base64
import json
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from inspector.tracker.prompt import Json

# What an event of an unexpected shape raises.
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, RecursionError)
_ARRAY_GAP = re.compile(r"[\s,]*")
_FRAME_PRELUDE = struct.Struct(">II4x")
_FRAME_TYPE = re.compile(rb":(event|exception)-type\x07(..)", re.DOTALL)


def json_object(text: str | bytes) -> Json:
    # The standard decoder, since it alone keeps both long integers and the half of a character that a delta may end in.
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def server_sent_events(text: str) -> Iterator[Json]:
    for event in text.replace("\r\n", "\n").replace("\r", "\n").split("\n\n"):
        yield json_object("\n".join(line[5:] for line in event.split("\n") if line.startswith("data:")))


def array_items(text: str) -> Iterator[Any]:
    """Yield the whole items of a JSON array, which is how Gemini streams without `alt=sse`."""
    decoder, position = json.JSONDecoder(), 1
    with suppress(ValueError, RecursionError):
        while gap := _ARRAY_GAP.match(text, position):
            item, position = decoder.raw_decode(text, gap.end())
            yield item


def bedrock_events(data: bytes) -> Iterator[Json]:
    start = 0
    while (headers_start := start + _FRAME_PRELUDE.size) <= len(data):
        length, headers_length = _FRAME_PRELUDE.unpack_from(data, start)
        payload_start, payload_end = headers_start + headers_length, start + length - 4
        if not payload_start <= payload_end <= len(data):
            return
        with suppress(*MISSHAPEN):
            yield _frame_event(data[headers_start:payload_start], json_object(data[payload_start:payload_end]))
        start += length


def _frame_event(headers: bytes, payload: Json) -> Json:
    payload.pop("p", None)  # Padding.
    if "bytes" in payload:
        return json_object(base64.b64decode(payload["bytes"]))
    if not (found := _FRAME_TYPE.search(headers)):
        return {}
    name = headers[found.end() : found.end() + int.from_bytes(found[2])].decode()
    return {name: payload} if found[1] == b"event" else {"error": {"type": name, **payload}}
