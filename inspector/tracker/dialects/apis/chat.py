"""OpenAI Chat Completions, and the gateways and local servers that speak it."""

from itertools import takewhile
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from inspector.tracker.dialects.apis import anthropic
from inspector.tracker.dialects.body import Body, Dialect, Layout, count, field, listed
from inspector.tracker.prompt import DigestMemo, Json, Message, MessageBuilder, Usage, tool

# About three years. A longer duration is no measurement.
_MOST_SECONDS = 10**8


class Item(Struct, gc=False):
    """What tells the kinds of message apart, without their content."""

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
        "num_ctx": field(body.options, "num_ctx"),
        "chat_template_kwargs": body.chat_template_kwargs,
        "cache_mode": "explicit" if field(body.prompt_cache_options, "mode") == "explicit" else None,
        "cache_lifetime": field(body.prompt_cache_options, "ttl"),
        "cache_retention": str(body.prompt_cache_retention).replace("-", "_") if body.prompt_cache_retention else None,
    }


def lay_out(body: Body) -> Layout:
    messages = body.messages or []
    leading = list(takewhile(is_system, messages))
    return Layout(
        tools=(tool, listed(body.tools or body.functions)),
        system=[(system_message, leading)],
        messages=(message, messages[len(leading) :]),
        settings=settings(body),
        first_position=len(leading),
    )


def usage(reported: Json, response: Json) -> Usage:
    details = reported.get("prompt_tokens_details") or reported.get("prompt_token_details")
    timings = response.get("timings")
    read = _read(reported, details, timings)
    write = count(details, "cache_write_tokens", "created_cache_tokens", "cache_creation_input_tokens")
    if not write:
        write = count(reported, "cache_creation_input_tokens") or count(details, "cache_creation_tokens") or write
    lifetimes = field(details, "cache_creation_token_details") or reported.get("cache_creation")
    prompt = count(reported, "prompt_tokens") or 0
    if write or "cache_read_input_tokens" in reported:
        prompt = _whole_prompt(prompt, read or 0, write or 0)
    return Usage(
        prompt=prompt,
        read=read,
        write=write,
        long_write=count(lifetimes, "ephemeral_1h_input_tokens") or 0,
        prefill_seconds=seconds(field(timings, "prompt_ms"), per_second=1000),
        output=_output(reported),
        lifetimes_reported=bool(lifetimes),
    )


def _read(reported: Json, details: Any, timings: Any) -> int | None:
    read = count(details, "cached_tokens")
    if not read:
        # A gateway may fill the usual field with a zero, and pass the true count on under its provider's name.
        own = count(
            reported, "prompt_cache_hit_tokens", "cache_read_input_tokens", "cached_tokens", "num_cached_tokens"
        )
        read = read if own is None else own
    if read is None:
        read = count(timings, "cache_n")
    if read is None and "queue_time" in reported:
        return 0  # Groq leaves the details out when nothing was read.
    return read


def _whole_prompt(prompt: int, read: int, write: int) -> int:
    """Some gateways pass on Anthropic's count, which leaves cached tokens out. That shows where the parts exceed it."""
    if read > prompt:
        return prompt + read + write
    return prompt + write if read + write > prompt else prompt


def _output(reported: Json) -> int | None:
    completion = count(reported, "completion_tokens")
    reasoning = count(reported.get("completion_tokens_details"), "reasoning_tokens")
    if completion is None or not reasoning:
        return completion
    # xAI and Gemini count reasoning apart from the completion, and only the total shows it.
    is_apart = count(reported, "total_tokens") == (count(reported, "prompt_tokens") or 0) + completion + reasoning
    return completion + reasoning if is_apart else completion


def seconds(duration: object, per_second: int) -> float | None:
    if isinstance(duration, int | float) and 0 <= duration < _MOST_SECONDS * per_second:
        return duration / per_second
    return None


DIALECT = Dialect(lambda body, path: body.messages is not None, lay_out, "prompt_tokens", usage)
