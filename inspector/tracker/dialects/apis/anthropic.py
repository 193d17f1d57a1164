"""Anthropic Messages, also as Bedrock InvokeModel and Vertex carry it."""

from typing import Any

from msgspec import ValidationError, convert

from inspector.tracker.dialects.apis.anthropic_usage import AnthropicUsage
from inspector.tracker.dialects.body import Body, Dialect, Layout, count, field, listed, pieces, service_tier
from inspector.tracker.prompt import (
    Diagnosis,
    DigestMemo,
    Json,
    MalformedRequest,
    Message,
    MessageBuilder,
    Usage,
    system_block,
    tool,
)

_SERVER_CALLS = ("server_tool_use", "mcp_tool_use")


def message(memo: DigestMemo, value: Any) -> Message:
    if value.get("clear_at"):
        # It stops rendering at the next user message, so it is part of no reusable prefix.
        return Message(())
    content = value.get("content")
    blocks = content if isinstance(content, list) else []
    summaries = [i for i, block in enumerate(blocks) if field(block, "type") == "compaction" and block.get("content")]
    builder = MessageBuilder(memo, value["role"]).content(blocks[summaries[-1] :] if summaries else content)
    if value.get("output_config"):
        builder.other("settings", value["output_config"])
    return builder.done(plain=isinstance(content, str), resets=bool(summaries))


def settings(body: Body) -> Json:
    thinking = body.thinking
    if isinstance(thinking, dict):
        thinking = None if thinking.get("type") == "disabled" else [thinking.get("type"), thinking.get("budget_tokens")]
    edits = field(body.context_management, "edits") or ()
    return {
        "tool_choice": None if body.tool_choice == {"type": "auto"} else body.tool_choice,
        "thinking": thinking,
        "effort": field(body.output_config, "effort"),
        "format": field(body.output_config, "format") or body.output_format,
        "speed": None if body.speed == "standard" else body.speed,
        "service_tier": service_tier(body.service_tier),
        "inference_geo": "us" if body.inference_geo == "us" else None,
        "context_management": body.context_management,
        "keep_thinking": True if edits and any(field(edit, "keep") == "all" for edit in edits) else None,
    }


def lay_out(body: Body) -> Layout:
    follows = field(body.thread, "previous_message_id")
    return Layout(
        tools=(tool, listed(body.tools)),
        system=[(system_block, pieces(body.system))],
        messages=(message, body.messages or ()),
        settings=settings(body),
        follows=follows,
        inherits_head=follows is not None,
    )


def usage(reported: Json, response: Json) -> Usage | None:
    server_tools = any(field(block, "type") in _SERVER_CALLS for block in response.get("content") or ())
    try:
        return convert(reported, AnthropicUsage, strict=False).usage(server_tools)
    except ValidationError as error:
        raise MalformedRequest(f"a usage field is not a token count: {error}") from error


def diagnosis(response: Json) -> Diagnosis | None:
    """The reason that the response gives for a miss, or a change that the server says it made to the prompt."""
    if miss := field(response.get("diagnostics"), "cache_miss_reason"):
        return Diagnosis(str(field(miss, "type")), count(miss, "cache_missed_input_tokens"))
    changes = field(response.get("context_management"), "applied_edits") or response.get("input_transformations")
    for change in changes or ():
        kind = str(field(change, "type"))
        # Such a one says that the prompt was left as it came.
        if not kind.endswith("_allowed"):
            return Diagnosis(kind)
    return None


def recognises(body: Body, path: str) -> bool:
    return path.endswith("/messages") or bool(body.system or body.anthropic_version or body.thread)


def reply(response: Json) -> list[Any] | None:
    return [{"role": "assistant", "content": response["content"]}] if response.get("content") is not None else None


DIALECT = Dialect(recognises, lay_out, "input_tokens", usage, reply, takes_markers=True)
