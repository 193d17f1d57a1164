"""LiteLLM's standard logging payload, one a line. It holds a call as LiteLLM was given it, before translation."""

from typing import Any
from urllib.parse import urljoin

from msgspec import Raw, Struct
from msgspec.json import Decoder

from inspector.logs.base import Format, Record, Shows, rotated_header, times
from inspector.logs.containers import Refused
from inspector.logs.traces.reader import reader_of, with_status
from inspector.tracker.dialects import Body, Exchange, field

_CHAT_CALLS = ("completion", "acompletion", "anthropic_messages")
_RESPONSES_CALLS = ("responses", "aresponses")
_UNREAD_CALLS = ("generate_content", "pass_through", "passthrough")
_SPEND_LOG = "LiteLLM's spend logs cut long strings, which hides edits; log its standard logging payload instead"
# What LiteLLM leaves in the place of a prompt or of a part of it.
_LOSSES = {
    b'"redacted-by-litellm"': "its messages are redacted, as turn_off_message_logging asks",
    b"... (litellm_truncated skipped ": "LiteLLM cut a long string in it",
    b"...truncated by litellm": "LiteLLM cut its messages",
}


class _Payload(Struct):
    call_type: str | None = None
    type: Any = None
    model: str | None = None
    messages: Raw = Raw(b"null")
    model_parameters: Raw = Raw(b"null")
    response: Any = None
    status: str | None = None
    cache_hit: Any = None
    """LiteLLM answered from its own cache of responses, and called no provider."""
    custom_llm_provider: str | None = None
    api_base: str | None = None
    session_id: Any = None
    startTime: Any = None
    completionStartTime: Any = None
    error_information: Any = None


_decode_payload = Decoder(_Payload).decode
_decode_parameters = Decoder(Body | None).decode
_decode_messages = Decoder(list[Raw] | str).decode


def _exchange(data: bytes) -> Exchange | None:
    payload = _decode_payload(data)
    if payload.call_type is None and payload.type is None:
        raise ValueError("it is no LiteLLM payload, as it has no call_type")
    if any(word in (payload.call_type or "") for word in _UNREAD_CALLS):
        raise ValueError(f"a call of the type {payload.call_type} is not read")
    if payload.call_type not in _CHAT_CALLS + _RESPONSES_CALLS or payload.cache_hit is True:
        return None
    start, answered = times.seconds(payload.startTime), times.seconds(payload.completionStartTime)
    return Exchange(
        body=_body(payload),
        response=_response(payload),
        # Without its path, which names the provider's API and not the form that the messages are in.
        url=urljoin(payload.api_base or "", "/"),
        time=start,
        session=str(payload.session_id or ""),
        first_byte=max(answered - start, 0) if answered and start else 0,
        provider=payload.custom_llm_provider or "",
    )


def _body(payload: _Payload) -> Body:
    text = bytes(payload.messages)
    for sign, loss in _LOSSES.items():
        if sign in text:
            raise ValueError(loss)
    body: Body = _decode_parameters(payload.model_parameters) or Body()
    body.model = payload.model
    messages = _decode_messages(text)
    if payload.call_type in _RESPONSES_CALLS:
        body.input = messages
    elif isinstance(messages, list):
        body.messages = messages
        # LiteLLM has put a Messages call's system prompt among them.
        body.system = Body().system
    else:
        raise ValueError("its messages are text, and not a list")
    return body


def _response(payload: _Payload) -> Record:
    if payload.status == "failure":
        return with_status({"error": "failure"}, field(payload.error_information, "error_code"))
    return payload.response if isinstance(payload.response, dict) else {}


def _recognises(record: Record) -> bool:
    if "request_id" in record and "spend" in record and ("proxy_server_request" in record or "call_type" in record):
        raise Refused(_SPEND_LOG)
    return "call_type" in record and "model_parameters" in record and "startTime" in record


FORMAT = Format(
    name="LiteLLM",
    recognises=_recognises,
    reader=reader_of(_exchange),
    header=rotated_header(lambda record: record["startTime"]),
    rotates=True,
    shows=Shows.ARGUMENTS,
)
