"""The `generations.json` of the Vercel AI SDK's devtools. Each step is one call, whose payloads are JSON in strings."""

from typing import Any

import orjson
from msgspec import Raw, Struct
from msgspec.json import Decoder

from inspector.logs.base import Format, Record, Shows, times
from inspector.logs.containers import OBJECT_START, JsonDocument, decode_repairing
from inspector.logs.traces import normalised
from inspector.logs.traces.reader import reader_of
from inspector.tracker.dialects import Body, Exchange, assemble, field


class _Step(Struct):
    provider: str | None = None
    """Such as `anthropic.messages`."""
    model_id: str | None = None
    started_at: Any = None
    input: str | None = None
    output: Raw = Raw(b"null")
    usage: str | None = None
    error: Any = None
    raw_request: str | None = None
    raw_response: str | None = None
    raw_chunks: str | None = None


class _Input(Struct):
    """The SDK's own form of a call."""

    prompt: list[Raw]
    tools: list[Raw] | None = None


_decode_step = Decoder(_Step).decode
_decode_body = Decoder(Body).decode
_decode_input = Decoder(_Input).decode


def _exchange(data: bytes) -> Exchange | None:
    step = _decode_step(data)
    if step.raw_request is None and bytes(step.output) == b"null":
        # It is still running, or it threw before anything came back.
        return None
    provider, _, api = (step.provider or "").partition(".")
    exchange = Exchange(
        body=_sent_body(step.raw_request),
        response=_response(step),
        url="/messages" if api == "messages" else "",
        time=times.seconds(step.started_at),
        provider=provider,
    )
    if not exchange.body.is_request:
        # The AI Gateway is sent the SDK's own form, and some providers report no body.
        given = decode_repairing(_decode_input, (step.input or "").encode())
        exchange.body = Body(messages=given.prompt, tools=given.tools)
        exchange.dialect = normalised.DIALECT
        exchange.rebuilt_by = normalised.REBUILT_BY
        exchange.markers_logged = False
    # Gemini and Bedrock name the model in the URL, which is not kept.
    exchange.body.model = exchange.body.model or step.model_id
    return exchange


def _sent_body(text: str | None) -> Body:
    if text and text.startswith('"'):
        # Some providers report the body as the text that they sent.
        text = orjson.loads(text)
    return decode_repairing(_decode_body, text.encode()) if text and text != "null" else Body()


def _response(step: _Step) -> Record:
    """For a stream, `raw_response` holds the SDK's parts and `raw_chunks` the provider's events."""
    is_object = step.raw_response is not None and step.raw_response.startswith("{")
    response = assemble(((step.raw_response if is_object else step.raw_chunks) or "").encode())
    reported = response.get("usage") or response.get("usageMetadata")
    if reported and not isinstance(field(reported, "inputTokens"), dict):
        return response
    usage = assemble((step.usage or "").encode())
    prompt = usage.get("inputTokens")
    counted = normalised.usage_response(
        prompt=field(prompt, "total"),
        output=field(usage.get("outputTokens"), "total"),
        read=field(prompt, "cacheRead"),
        write=field(prompt, "cacheWrite"),
    )
    return response | {"usage": None, "error": step.error} | counted


def _recognises(record: Record) -> bool:
    return "run_id" in record and "raw_request" in record


FORMAT = Format(
    name="AI SDK devtools",
    recognises=_recognises,
    reader=reader_of(_exchange),
    containers=(
        JsonDocument(("steps",), opening=OBJECT_START + rb'\s*"(?:runs|steps)"\s*:\s*\[', holds=(b'"raw_request"',)),
    ),
    shows=Shows.REQUESTS,
)
