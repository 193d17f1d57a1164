"""The lines of claude-trace and claude-tap, which have the HTTP request and response around their bodies."""

from typing import Any

from inspector.logs.base import Record, times
from inspector.logs.traces.reader import with_status
from inspector.tracker.dialects import Body, Exchange, assemble, assemble_events


class Sent(Body):
    """What a line gives as its request: a body, or an envelope around one."""

    body: Body | str | list[Any] | None = None
    method: str | None = None
    timestamp: Any = None
    url: str | None = None
    path: str | None = None
    headers: dict[str, Any] | None = None

    @property
    def is_envelope(self) -> bool:
        return self.body is not None or self.method is not None


def opened(sent: Sent, received: Record, *, ended: object, duration_ms: float, base_url: str) -> Exchange | None:
    """None for a call without a prompt.

    claude-trace stamps the request and the response, each as it begins. claude-tap stamps only the end of the call.
    """
    if isinstance(sent.body, str) and sent.body.startswith("{"):
        # Recorders keep as text what they cannot parse, such as a body that was cut.
        raise ValueError("its request body is text, and not a JSON object")
    if not isinstance(sent.body, Body) or not sent.body.is_request:
        return None
    start = times.seconds(sent.timestamp)
    if start is None and (end := times.seconds(ended)) is not None:
        start = end - max(duration_ms, 0) / 1000
    answered = times.seconds(received.get("timestamp"))
    return Exchange(
        body=sent.body,
        response=with_status(_assembled(received), received.get("status_code") or received.get("status")),
        url=sent.url or base_url.rstrip("/") + (sent.path or ""),
        time=start,
        headers=sent.headers,
        first_byte=max(answered - start, 0) if answered and start else 0,
    )


def _assembled(received: Record) -> Record:
    body = received.get("body") or received.get("body_raw")
    if isinstance(body, dict):
        return body
    if body:
        return assemble(str(body).encode())
    events = [event.get("data") for event in received.get("events") or received.get("sse_events") or ()]
    return assemble_events(event for event in events if isinstance(event, dict))
