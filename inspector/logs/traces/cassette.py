"""The cassettes of vcrpy, in YAML or JSON."""

import base64
from contextlib import suppress
from typing import Any

import orjson
from msgspec import Struct
from msgspec.json import Decoder

from inspector.logs.base import Format, Record, Shows, times
from inspector.logs.containers import BINARY, OBJECT_START, JsonDocument, YamlDocument, decompress
from inspector.logs.traces.http import CALL_WORDS, model_body, proves_a_call
from inspector.logs.traces.reader import reader_of, with_status
from inspector.tracker.dialects import Exchange, assemble, field


class _Message(Struct):
    body: Any = None
    parsed_body: Any = None
    """In place of the body, from a serializer that makes JSON readable."""
    headers: dict[str, Any] | None = None

    def flat_headers(self) -> dict[str, str]:
        return {
            name.lower(): ",".join(map(str, value)) if isinstance(value, list) else str(value)
            for name, value in (self.headers or {}).items()
        }


class _Request(_Message):
    method: str | None = None
    uri: str = ""


class _Response(_Message):
    status: Any = None
    content: Any = None
    """This and `status_code` are how vcrpy before version 6 kept a response to httpx."""
    status_code: Any = None


class _Interaction(Struct):
    request: _Request
    response: _Response | None = None


_decode = Decoder(_Interaction).decode


def _exchange(data: bytes) -> Exchange | None:
    interaction = _decode(data)
    request, response = interaction.request, interaction.response or _Response()
    sent_headers, received_headers = request.flat_headers(), response.flat_headers()
    body = model_body(request.method, request.uri, _as_bytes(request.body or request.parsed_body, sent_headers))
    if body is None:
        return None
    received = field(response.body, "string") or response.content or response.parsed_body
    answer = assemble(_as_bytes(received, received_headers), received_headers.get("content-type", ""))
    return Exchange(
        body=body,
        response=with_status(answer, field(response.status, "code") or response.status_code),
        url=request.uri,
        time=_time(received_headers.get("date")),
        headers=sent_headers,
    )


def _as_bytes(body: Any, headers: dict[str, str]) -> bytes:
    """Only binary bodies are still compressed, whatever the headers say. aiohttp's are kept as mappings."""
    if body is None:
        return b""
    if isinstance(body, str):
        return body.encode()
    if (encoded := field(body, BINARY)) is None:
        return orjson.dumps(body)
    data = base64.b64decode(encoded)
    return decompress(data, headers.get("content-encoding", "")) or data


def _time(date: str | None) -> float | None:
    """The response's date is the only time there is. Projects often put a placeholder in it."""
    with suppress(ValueError):
        return times.seconds(date)
    return None


def _recognises(record: Record) -> bool:
    return proves_a_call(record, _exchange)


# At the start of a line or after a byte-order mark. A pattern that begins with its word is searched for much faster.
_YAML_OPENING = rb"interactions:(?<![^\n\xbf]interactions:)"

FORMAT = Format(
    name="vcrpy cassette",
    recognises=_recognises,
    reader=reader_of(_exchange),
    containers=(
        YamlDocument(("interactions",), opening=_YAML_OPENING, holds=CALL_WORDS),
        JsonDocument(("interactions",), opening=OBJECT_START + rb'[^{\[]*"interactions"\s*:\s*\[', holds=CALL_WORDS),
    ),
    shows=Shows.REQUESTS,
)
