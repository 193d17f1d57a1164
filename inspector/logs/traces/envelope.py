"""What claude-trace and claude-tap share: a line with the HTTP request and response around their bodies."""

from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from inspector.logs.base import Record
from inspector.logs.traces.reader import Milliseconds, with_status
from inspector.logs.traces.request_log import is_body
from inspector.tracker.dialects import Body, assemble, assemble_events, field


class Sent(Struct):
    """The HTTP request."""

    body: Body | str | list[Any] | None = None
    method: str | None = None
    timestamp: Any = None
    url: str | None = None
    path: str | None = None
    headers: dict[str, Any] | None = None


class Envelope(Struct):
    """One line of either recorder."""

    type: Any = None
    request: Sent | None = None
    response: dict[str, Any] | None = None
    timestamp: Any = None
    duration_ms: Milliseconds | None = None
    upstream_base_url: str | None = None

    def sent_and_body(self) -> tuple[Sent, Body] | None:
        """None for a call without a prompt, or an event of the recorder's own."""
        sent = self.request
        if sent is None and isinstance(self.type, str):
            return None
        if sent is None or (sent.body is None and sent.method is None):
            raise ValueError("it holds no HTTP request")
        if isinstance(sent.body, str) and sent.body.startswith("{"):
            # Recorders keep as text what they cannot parse, such as a body that was cut.
            raise ValueError("its request body is text, and not a JSON object")
        return (sent, sent.body) if isinstance(sent.body, Body) and sent.body.is_request else None

    def answer(self) -> Record:
        """The provider's object, with the HTTP status."""
        received = self.response or {}
        return with_status(_assembled(received), received.get("status_code") or received.get("status"))


decode_envelope = Decoder(Envelope).decode


def holds_a_body(record: Record) -> bool:
    return is_body(field(record.get("request"), "body"))


def _assembled(received: Record) -> Record:
    body = received.get("body") or received.get("body_raw")
    if isinstance(body, dict):
        return body
    if body:
        return assemble(str(body).encode())
    events = [event.get("data") for event in received.get("events") or received.get("sse_events") or ()]
    return assemble_events(event for event in events if isinstance(event, dict))
