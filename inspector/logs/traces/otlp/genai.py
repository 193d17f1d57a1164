"""Spans in OpenTelemetry's GenAI conventions, as OpenLLMetry, pydantic-ai and others write them."""

import re

import orjson
from msgspec import Raw
from msgspec.json import Decoder

from inspector.logs.base import Record
from inspector.logs.traces import normalised
from inspector.logs.traces.otlp.flattened import flattened_exchange
from inspector.logs.traces.otlp.spans import Span, in_order
from inspector.tracker.dialects import Body, Exchange, field

_OPERATIONS = ("chat", "generate_content")
# The conventions make tools optional. These libraries log them whenever there are any.
_LOG_TOOLS = ("pydantic-ai", "opentelemetry.instrumentation.anthropic", "opentelemetry.instrumentation.openai.v1")
_ALWAYS_REPORTS_READS = re.compile(r"\b(?:gpt-\d|o\d\b|claude|gemini)")

_decode_list = Decoder(list[Raw]).decode


def is_call(span: Span) -> bool:
    operation = span.text("gen_ai.operation.name", "llm.request.type").lower()
    return operation in _OPERATIONS if operation else "gen_ai.input.messages" in span


def exchange(span: Span) -> Exchange | None:
    if (messages := span.decoded("gen_ai.input.messages", _decode_list)) is not None:
        tools = span.decoded("gen_ai.tool.definitions", _decode_list)
        if tools is None and span.scope in _LOG_TOOLS:
            tools = []
        found = Exchange(
            body=Body(messages=messages, tools=tools, system=_instructions(span)),
            dialect=normalised.DIALECT,
            rebuilt_by=normalised.REBUILT_BY,
            markers_logged=False,
        )
    elif older_messages := span.listed("gen_ai.prompt"):
        functions = [orjson.dumps(each).decode() for each in span.listed("llm.request.functions")]
        found = flattened_exchange(span, [_chat_message(each) for each in older_messages], functions)
    else:
        return None
    found.body.model = span.text("gen_ai.request.model")
    found.response = _response(span)
    found.provider = span.text("gen_ai.provider.name", "gen_ai.system").lower()
    return found


def _instructions(span: Span) -> Raw:
    """They should be a list of parts, and some libraries give plain text."""
    value = span.get("gen_ai.system_instructions")
    if isinstance(value, str) and value.replace(" ", "", 2).startswith(("[{", "[]")):
        value = span.decoded("gen_ai.system_instructions", orjson.loads)
    return Raw(orjson.dumps(value))


def _chat_message(message: Record) -> Record:
    """From OpenLLMetry before it took up the conventions."""
    calls = [{"id": call.get("id"), "function": call} for call in in_order(message.get("tool_calls"))]
    return message | {"tool_calls": calls}


def _response(span: Span) -> Record:
    def count(*names: str) -> object:
        return span.get(*(f"gen_ai.usage.{name}" for name in names))

    read = count("cache_read.input_tokens", "cache_read_input_tokens", "details.cache_read_tokens")
    if read is None and span.scope == "pydantic-ai" and _ALWAYS_REPORTS_READS.search(span.text("gen_ai.request.model")):
        # It leaves out a count of zero.
        read = 0
    return normalised.usage_response(
        prompt=count("input_tokens", "prompt_tokens"),
        output=count("output_tokens", "completion_tokens"),
        read=read,
        write=count(
            "cache_creation.input_tokens",
            "cache_write.input_tokens",
            "cache_creation_input_tokens",
            "details.cache_write_tokens",
        ),
    ) | {"id": span.get("gen_ai.response.id"), "model": span.get("gen_ai.response.model"), "content": _reply(span)}


def _reply(span: Span) -> str | None:
    """Its text, by which a compaction's summary is followed."""
    try:
        messages = span.decoded("gen_ai.output.messages", orjson.loads) or []
        return "\n".join(
            part["content"] for each in messages for part in each["parts"] if field(part, "type") == "text"
        )
    except (ValueError, LookupError, TypeError):
        return None
