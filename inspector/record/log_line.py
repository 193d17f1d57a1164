"""One call as one line of the request log."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson

from inspector.record.body_settings import SettingsFilter
from inspector.record.credentials import LOGGED_HEADERS, Credentials
from inspector.tracker.dialects import assemble, body_of

# Enough for the message of a gateway's HTML page.
_LONGEST_ERROR_PAGE = 2000


@dataclass(slots=True)
class Call:
    """A call as it was made, credentials and all. Formatting it takes them out."""

    timestamp: datetime
    url: str
    headers: list[tuple[str, str]]
    request: dict[str, Any]
    request_text: bytes | None = None
    """The JSON text of `request`, where it is known as sent."""
    response: dict[str, Any] | bytes = b""
    status: int | None = None
    """None when no answer came."""
    session: str | None = None
    first_byte_ms: float | None = None


def text_of(body: bytes | str) -> bytes:
    """As it goes into a log: UTF-8, with no byte order mark."""
    text = body if isinstance(body, str) else body.decode("utf-8-sig")
    # A lone surrogate has no UTF-8 form, and its backslash form is its JSON escape.
    return text.encode(errors="backslashreplace")


def has_prompt(body: dict[str, Any] | bytes) -> bool:
    """Whether the log's reader will take this for a model call. Raises `MalformedRequest` where it would refuse it."""
    return body_of(body)[0].has_prompt


def format_line(call: Call) -> bytes:
    credentials = Credentials(call.url, call.headers)
    settings = SettingsFilter(credentials)
    filtered = settings.body(call.request)
    hidden = {
        name for name, value in filtered.items() if value is not call.request[name] and value != call.request[name]
    }
    if hidden or call.request_text is None:
        request = _json(filtered)
    else:
        # In valid JSON a line break can only be spacing, so the rest stays byte for byte.
        request = call.request_text.replace(b"\n", b"").replace(b"\r", b"")
    envelope = {
        "timestamp": call.timestamp.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "session": call.session,
        "url": settings.call_url(call.url) or None,
        "headers": _logged_headers(call.headers) or None,
        "first_byte_ms": call.first_byte_ms,
    }
    start = _json({name: value for name, value in envelope.items() if value is not None}).removesuffix(b"}")
    end = b""
    if call.status is not None:
        response = _response(call.response, call.status, credentials)
        # The Responses API repeats the request's settings.
        repeated = {name: response[name] for name in response.keys() & {"tools", *hidden}}
        end = b',"response":' + _json(response | settings.body(repeated))
    return credentials.scrub_line(b"".join((start, b',"request":', request, end, b"}\n")))


def _logged_headers(headers: list[tuple[str, str]]) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for name, value in headers:
        if name.lower() in LOGGED_HEADERS:
            values.setdefault(name.lower(), []).append(value)
    return {name: ",".join(repeats) for name, repeats in values.items()}


def _response(body: dict[str, Any] | bytes, status: int, credentials: Credentials) -> dict[str, Any]:
    response = assemble(body) if isinstance(body, bytes) else body
    if status < 400:
        if "error" in response:
            response["error"] = credentials.scrub_error(response["error"])
    elif response:
        response = credentials.scrub_error(response)
    elif isinstance(body, bytes) and body:
        # Cut after scrubbing, which would not know half a key.
        response = {"error": {"message": credentials.scrub_error(body.decode(errors="replace"))[:_LONGEST_ERROR_PAGE]}}
    return {"status": status} | {name: value for name, value in response.items() if name != "status"}


def _json(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        # Only the standard encoder takes lone surrogates and integers past 64 bits.
        return text_of(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
