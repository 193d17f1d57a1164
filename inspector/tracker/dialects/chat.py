"""OpenAI Chat Completions, and the gateways and local servers that speak it."""

from itertools import takewhile
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from inspector.tracker.dialects import anthropic
from inspector.tracker.dialects.body import Body, Dialect, Layout, count, field
from inspector.tracker.prompt import DigestMemo, Json, Message, MessageBuilder, Usage, tool


class Item(Struct, gc=False):
    role: str | None = None
    type: str | None = None


peek = Decoder(Item).decode


def is_system(piece: Raw | bytes) -> bool:
    item = peek(piece)
    return item.role in ("system", "developer") and item.type in (None, "message")


def system_message(memo: DigestMemo, value: Any) -> Message:
    builder = MessageBuilder(memo, "system", "system").content(value.get("content"))
    builder.mark(value)
    return builder.done()


def message(memo: DigestMemo, value: Any) -> Message:
    builder, content = MessageBuilder(memo, value["role"]), value.get("content")
    if thought := value.get("reasoning_content") or value.get("reasoning"):
        builder.thinking(thought, None)
    if value["role"] in ("tool", "function"):
        # The first part is the result. Agents attach reminders as further parts.
        first, rest = (content[:1], content[1:]) if isinstance(content, list) else (content, None)
        builder.result(value.get("tool_call_id") or value.get("name"), first)
        builder.content(rest)
    else:
        if value.get("name"):
            builder.other("name", {"speaker": value["name"]})
        builder.content(content)
    calls = value.get("tool_calls") or ([{"function": value["function_call"]}] if value.get("function_call") else ())
    for call in calls:
        target = call.get("function") or call.get("custom") or {}
        builder.call(call.get("id"), target.get("name"), target.get("arguments", target.get("input")))
        builder.mark(call)
    builder.mark(value)
    return builder.done(plain=isinstance(content, str))


def settings(body: Body) -> Json:
    return anthropic.settings(body) | {
        "tool_choice": None if body.tool_choice in ("auto", {"type": "auto"}) else body.tool_choice,
        "effort": body.reasoning_effort or field(body.reasoning, "effort") or field(body.output_config, "effort"),
        "format": body.response_format or field(body.text, "format"),
        "verbosity": body.verbosity or field(body.text, "verbosity"),
        "parallel_tool_calls": False if body.parallel_tool_calls is False else None,
        "service_tier": None if body.service_tier in ("auto", "default") else body.service_tier,
        "chat_template_kwargs": body.chat_template_kwargs,
        "cache_mode": "explicit" if field(body.prompt_cache_options, "mode") == "explicit" else None,
        "cache_lifetime": field(body.prompt_cache_options, "ttl"),
    }


def lay_out(body: Body) -> Layout:
    messages = body.messages or []
    leading = list(takewhile(is_system, messages))
    return Layout(
        tools=(tool, body.tools or body.functions or ()),
        system=[(system_message, leading)],
        messages=(message, messages[len(leading) :]),
        settings=settings(body),
        first_position=len(leading),
    )


def usage(reported: Json, response: Json) -> Usage:
    details, timings = reported.get("prompt_tokens_details"), response.get("timings")
    read = count(details, "cached_tokens")
    if read is None:
        read = count(reported, "prompt_cache_hit_tokens", "cache_read_input_tokens", "cached_tokens")
    if read is None:
        read = count(timings, "cache_n")
    if read is None and "queue_time" in reported:
        # Groq leaves the details out when nothing was read.
        read = 0
    write = count(details, "cache_write_tokens", "created_cache_tokens")
    if write is None:
        write = count(reported, "cache_creation_input_tokens")
    milliseconds = field(timings, "prompt_ms")
    seconds = milliseconds / 1000 if isinstance(milliseconds, int | float) and 0 <= milliseconds < 1e10 else None
    return Usage(
        count(reported, "prompt_tokens") or 0,
        read,
        write,
        prefill_seconds=seconds,
        output=count(reported, "completion_tokens"),
    )


DIALECT = Dialect(lambda body, path: body.messages is not None, lay_out, "prompt_tokens", usage)
