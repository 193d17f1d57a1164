"""The spans that Langfuse's SDK emits for a generation: its messages and tools as given, without the settings."""

from typing import Any

import orjson
from msgspec import Raw, Struct
from msgspec.json import Decoder

from inspector.logs.base import Record
from inspector.logs.traces import normalised
from inspector.logs.traces.otlp.spans import Span
from inspector.tracker.dialects import Body, Exchange, chat, count, field

_INPUT = "langfuse.observation.input"
_READS = ("input_cache_read", "cache_read_input_tokens", "input_cached_tokens")
_WRITES = ("input_cache_creation", "cache_creation_input_tokens")


class _Item(Struct):
    role: Any = None
    content: Raw = Raw(b"null")
    tool_call_id: Any = None


_decode_input = Decoder(Body | list[Raw] | str).decode
_decode_item = Decoder(_Item).decode


def is_call(span: Span) -> bool:
    return span.text("langfuse.observation.type") == "generation"


def exchange(span: Span) -> Exchange | None:
    text = span.text(_INPUT)
    given = span.decoded(_INPUT, _decode_input) if text.startswith(("{", "[")) else text
    if not given:
        return None
    if isinstance(given, str):
        given = Body(input=given)
    body = given if isinstance(given, Body) else _body_of(given)
    body.model = body.model or span.text("langfuse.observation.model.name")
    if not body.is_request:
        return None
    # A marker for the whole request is a setting, so a prompt that shows none may still have had one.
    return Exchange(body, _response(span), markers_logged='"cache_control"' in text)


def _body_of(items: list[Raw]) -> Body:
    """A bare list comes from a call without tools, or from LangChain, whose tools are put after its messages."""
    if any(chat.peek(item).role is None for item in items):
        return Body(input=items)
    tools: list[Raw] = []
    while items and _is_definition(last := _decode_item(items[-1])):
        tools.insert(0, last.content)
        items.pop()
    return Body(messages=[_in_chat_form(item) for item in items], tools=tools)


def _is_definition(item: _Item) -> bool:
    return item.role == "tool" and item.tool_call_id is None and bytes(item.content).startswith(b"{")


def _in_chat_form(item: Raw) -> Raw:
    """LangChain names a tool call's fields in its own way."""
    if b'"args"' not in bytes(item):
        return item
    message = orjson.loads(bytes(item))
    for call in message.get("tool_calls") or ():
        call.setdefault("function", {"name": call.get("name"), "arguments": call.get("args")})
    return Raw(orjson.dumps(message))


def _response(span: Span) -> Record:
    usage = span.response("langfuse.observation.usage_details")
    reply = {"content": field(span.response("langfuse.observation.output"), "content")}
    if (plain := count(usage, "input")) is None:
        return reply | {"usage": usage}
    # Langfuse's own names, under which the input excludes the cached tokens.
    read, write = count(usage, *_READS), count(usage, *_WRITES)
    prompt = plain + (read or 0) + (write or 0)
    return reply | normalised.usage_response(prompt=prompt, output=usage.get("output"), read=read, write=write)
