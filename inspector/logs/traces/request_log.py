"""Lines that hold whole requests: format 1, bare bodies, and other recorders' envelopes. One file may mix them."""

from functools import partial
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from inspector.logs.base import Format, Reader, Record, Shows, rotated_header, times
from inspector.logs.containers import Refused
from inspector.logs.traces.envelope import Sent, opened
from inspector.logs.traces.known_arrays import KnownArrays
from inspector.logs.traces.reader import ExchangeReader, Milliseconds, with_status
from inspector.tracker.dialects import Body, Exchange, assemble, assemble_events, field
from inspector.tracker.prompt import DigestMemo

_RESEMBLES = "it only resembles a request body, as it keeps its tools or settings elsewhere"
# Tracing tools give their records these fields, and no API takes them.
_RECORD_FIELDS = frozenset({"call_type", "startTime", "start_time", "model_parameters", "modelParameters"})
_PROMPT_FIELDS = frozenset({"messages", "input", "contents", "previous_response_id"})
_ANY_PROMPT_FIELDS = _PROMPT_FIELDS | {"instructions", "prompt", "previous_interaction_id", "conversation"}
_HEAD_FIELDS = frozenset({"tools", "functions", "system", "instructions"})
# Where a body or an SDK's arguments may hold those.
_HEAD_HOLDERS = frozenset({"toolConfig", "config", "extra_body", "metadata", "response"})


class _Line(Body):
    """A record, or a bare body."""

    request: Sent | None = None
    response: dict[str, Any] | list[Any] | str | None = None
    status: Any = None
    error: Any = None
    timestamp: Any = None
    session: Any = None
    url: str | None = None
    headers: dict[str, Any] | None = None
    first_byte_ms: Milliseconds | None = None
    duration_ms: Milliseconds | None = None
    upstream_base_url: str | None = None


class _Kind(Struct):
    type: Any = None
    request: Any = None
    model: Any = None


_decode_line = Decoder(_Line).decode
_decode_kind = Decoder(_Kind).decode
_decode_fields = Decoder(dict[str, Raw]).decode


def _reader(memo: DigestMemo) -> Reader:
    return ExchangeReader(partial(_exchange, KnownArrays(_decode_line, _body_of)), memo)


def _body_of(line: _Line) -> Body:
    sent = line.request
    if sent is None:
        return line
    return sent.body if isinstance(sent.body, Body) else sent


def _exchange(known: KnownArrays[_Line], data: bytes) -> Exchange | None:
    try:
        line = known.decode(data)
        sent = line.request
        if not (line.is_request if sent is None else sent.has_prompt or sent.is_envelope):
            raise ValueError("it holds no request with messages, input or contents")
    except ValueError:
        if _is_event(data):
            return None
        raise
    if sent is None and not _RECORD_FIELDS.isdisjoint(_decode_fields(data)):
        raise ValueError(_RESEMBLES)
    response = _response(line.response)
    if sent is not None and sent.is_envelope:
        base_url = line.upstream_base_url or ""
        return opened(sent, response, ended=line.timestamp, duration_ms=line.duration_ms or 0, base_url=base_url)
    return Exchange(
        body=sent or line,
        response=_with_outcome(response, line),
        url=line.url or "",
        time=times.seconds(line.timestamp),
        session="" if line.session is None else str(line.session),
        headers=line.headers,
        first_byte=max(line.first_byte_ms or 0, 0) / 1000,
    )


def _response(logged: Record | list[Any] | str | None) -> Record:
    """A stream is logged as its text, or as a list of its events."""
    if isinstance(logged, str):
        # A gateway that is down answers with a web page.
        return {"error": "an HTML page"} if logged.lstrip().startswith("<") else assemble(logged.encode())
    return assemble_events(logged) if isinstance(logged, list) else logged or {}


def _with_outcome(response: Record, line: _Line) -> Record:
    """A program may log the status, or what it caught, beside the response."""
    status = response.get("status_code") or response.get("status") or line.status
    status = status or field(response.get("ResponseMetadata"), "HTTPStatusCode")
    return with_status(response | {"error": line.error} if line.error else response, status)


def _is_event(data: bytes) -> bool:
    """A program may log events of its own between its requests."""
    kind = _decode_kind(data)
    return isinstance(kind.type, str) and kind.request is None and kind.model is None


def is_body(value: object) -> bool:
    """Whether a value that is logged as a request has a prompt."""
    if not isinstance(value, dict):
        return False
    if isinstance(value.get("messages") or value.get("contents"), list):
        return True
    return "model" in value and not _PROMPT_FIELDS.isdisjoint(value)


def _recognises(record: Record) -> bool:
    if is_body(field(record.get("request"), "body")):
        return True
    if "request" in record:
        # An agent's own event may quote the messages of a request.
        is_event = "type" in record and isinstance(record["request"], dict) and "messages" in record["request"]
        return (is_body(record["request"]) or _is_recorded(record)) and not is_event
    # A bare list of messages is more likely a data set than a request.
    is_sent = "model" in record or "contents" in record or "max_tokens" in record
    if "type" in record or not is_sent or not is_body(record):
        return False
    if not _RECORD_FIELDS.isdisjoint(record) or _keeps_head_elsewhere(record):
        raise Refused(_RESEMBLES)
    return True


def _is_recorded(record: Record) -> bool:
    """`inspector record` logs any call with a prompt, also one that names no model or only continues another."""
    request = record["request"]
    return "timestamp" in record and isinstance(request, dict) and not _ANY_PROMPT_FIELDS.isdisjoint(request)


def _keeps_head_elsewhere(record: Record) -> bool:
    others = (value for name, value in record.items() if name not in _HEAD_HOLDERS)
    return any(isinstance(value, dict) and not _HEAD_FIELDS.isdisjoint(value) for value in others)


FORMAT = Format(
    name="request log",
    recognises=_recognises,
    reader=_reader,
    header=rotated_header(lambda record: field(record.get("request"), "timestamp") or record.get("timestamp")),
    rotates=True,
    shows=Shows.REQUESTS,
)
