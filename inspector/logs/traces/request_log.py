"""Logs that hold whole requests: our own format, bare bodies, claude-trace and claude-tap."""

import re
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.json import Decoder

from inspector.logs.base import Format, Record, Shows, times
from inspector.tracker.dialects import Body, BodyParser, Exchange, assemble, assemble_events
from inspector.tracker.prompt import DigestMemo, Request, Source

_OTHER_CALLS = ("/count_tokens", ":countTokens", "/input_tokens", "/embeddings", "/moderations", "/count-tokens")
_STATUS = re.compile(r"\b[1-5]\d\d\b")

Milliseconds = Annotated[float, Meta(gt=-1e10, lt=1e10)]


class Sent(Body):
    """A body, or another recorder's envelope around one."""

    body: Body | str | list[Any] | None = None
    timestamp: Any = None
    method: str | None = None
    url: str | None = None
    path: str | None = None
    headers: dict[str, Any] | None = None


class Line(Body):
    """A record, or a bare body."""

    request: Sent | None = None
    response: dict[str, Any] | str | None = None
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


_decode, _kind = Decoder(Line).decode, Decoder(_Kind).decode


class RequestReader:
    def __init__(self, memo: DigestMemo) -> None:
        self._parser = BodyParser(memo)

    def read(self, line: bytes, source: Source) -> list[Request]:
        try:
            exchange = _exchange(_decode(line))
        except ValueError:
            # A program may log events of its own between its requests.
            if isinstance((kind := _kind(line)).type, str) and kind.request is None and kind.model is None:
                return []
            raise
        if exchange is None or exchange.url.partition("?")[0].endswith(_OTHER_CALLS):
            return []
        exchange.source = source
        return [self._parser.parse(exchange)]


def _exchange(record: Line) -> Exchange | None:
    sent, received = record.request, record.response or {}
    if isinstance(received, str):
        received = assemble(received.encode())
    if sent is not None and (sent.body is not None or sent.method is not None):
        return _recorded_elsewhere(record, sent, received)
    if not (body := sent or record).is_request:
        raise ValueError("it holds no request with messages, input or contents")
    time, first_byte = times.seconds(record.timestamp), max(record.first_byte_ms or 0, 0) / 1000
    session = "" if record.session is None else str(record.session)
    return Exchange(body, received | _status(received), record.url or "", time, session, record.headers, first_byte)


def _recorded_elsewhere(record: Line, sent: Sent, received: Record) -> Exchange | None:
    if isinstance(sent.body, str) and sent.body.startswith("{"):
        # Recorders keep as text what they cannot parse, such as a body that was cut.
        raise ValueError("its request body is text, and not a JSON object")
    if not isinstance(sent.body, Body) or not sent.body.is_request:
        return None
    answer = _answer(received) | _status(received)
    start, began = times.seconds(sent.timestamp), times.seconds(received.get("timestamp"))
    if start is None and (end := times.seconds(record.timestamp)) is not None:
        # claude-tap stamps a record when its response ends.
        start = end - max(record.duration_ms or 0, 0) / 1000
    url = sent.url or (record.upstream_base_url or "").rstrip("/") + (sent.path or "")
    return Exchange(sent.body, answer, url, start, "", sent.headers, max(began - start, 0) if began and start else 0)


def _status(received: Record) -> Record:
    """The HTTP status, from a number or from text such as `429 Too Many Requests`."""
    found = _STATUS.search(str(received.get("status_code") or received.get("status")))
    return {"status": found and found[0]}


def _answer(received: Record) -> Record:
    body = received.get("body") or received.get("body_raw")
    if isinstance(body, dict):
        return body
    if body:
        return assemble(str(body).encode())
    events = [event.get("data") for event in received.get("events") or received.get("sse_events") or ()]
    return assemble_events(event for event in events if isinstance(event, dict))


def recognises(record: Record) -> bool:
    body = record.get("request", record)
    body = body.get("body", body) if isinstance(body, dict) else None
    if not isinstance(body, dict):
        return False
    if isinstance(messages := body.get("messages") or body.get("contents"), list):
        # A bare list of messages is more likely a data set than a request.
        is_sent = "request" in record or "model" in body or "contents" in body or "max_tokens" in body
        return bool(messages) and is_sent and "type" not in record
    return ("request" in record or "type" not in record) and "model" in body and ("input" in body or "messages" in body)


FORMAT = Format("request log", recognises, RequestReader, shows=Shows.REQUESTS)
