"""OpenInference's spans. Those around a provider's SDK hold its arguments; a framework's hold a flattened prompt."""

from contextlib import suppress

from msgspec.json import Decoder

from inspector.logs.base import Record
from inspector.logs.traces import normalised
from inspector.logs.traces.otlp.flattened import flattened_exchange
from inspector.logs.traces.otlp.spans import Span, in_order
from inspector.tracker.dialects import Body, Exchange, body_of

_HIDDEN = "__REDACTED__"
_decode_body = Decoder(Body).decode


def is_call(span: Span) -> bool:
    return span.text("openinference.span.kind") == "LLM"


def exchange(span: Span) -> Exchange | None:
    counted = normalised.usage_response(
        prompt=span.get("llm.token_count.prompt"),
        output=span.get("llm.token_count.completion"),
        read=span.get("llm.token_count.prompt_details.cache_read"),
        write=span.get("llm.token_count.prompt_details.cache_write"),
    )
    if body := _arguments(span):
        response = span.response("output.value")
        is_counted = response.get("usage") or response.get("usage_metadata")
        found = Exchange(body, response if is_counted else response | counted)
    else:
        messages = [_chat_message(each["message"]) for each in span.listed("llm.input_messages")]
        if not messages or any(message["content"] == _HIDDEN for message in messages):
            return None
        tools = [each["tool"]["json_schema"] for each in span.listed("llm.tools")]
        found = flattened_exchange(span, messages, tools)
        found.response = counted | {"content": span.get("llm.output_messages.0.message.content")}
    found.body.model = found.body.model or span.text("llm.model_name")
    found.provider = span.text("llm.provider", "llm.system")
    return found


def _arguments(span: Span) -> Body | None:
    """A framework's input may resemble a body too, but has the model and the tools elsewhere."""
    with suppress(ValueError):
        body = span.decoded("input.value", _decode_body)
        if '"extra_body"' in span.text("input.value"):
            body, _ = body_of(span.response("input.value"))
        if body is None or not body.is_request or not (body.model or body.contents):
            return None
        lacks_tools = not (body.tools or body.functions) and "llm.tools.0.tool.json_schema" in span
        return None if lacks_tools else body
    return None


def _chat_message(message: Record) -> Record:
    # A tool call is among the contents too.
    blocks = [each.get("message_content") for each in in_order(message.get("contents"))]
    blocks = [block for block in blocks if block and block.get("type") != "tool_use"]
    return message | {
        "role": "assistant" if message["role"] == "model" else message["role"],
        "content": blocks or message.get("content"),
        "tool_calls": [each["tool_call"] for each in in_order(message.get("tool_calls"))],
    }
