"""OpenAI Responses, and Gemini's Interactions, which has the same outline."""

from typing import Any

from msgspec.structs import replace

from inspector.tracker.dialects.apis import chat
from inspector.tracker.dialects.body import Body, Dialect, Layout, Pieces, count, field, listed, pieces, total
from inspector.tracker.prompt import (
    PREVIEW_BYTES,
    Diagnosis,
    DigestMemo,
    Json,
    Message,
    MessageBuilder,
    Segment,
    Usage,
    system_block,
    tool,
)

_BOOKKEEPING = frozenset({"id", "status", "internal_chat_message_metadata_passthrough"})
# The steps of an Interaction, with the role and kind of each.
_STEPS = {
    "user_input": ("user", "text"),
    "model_output": ("assistant", "text"),
    "thought": ("assistant", "thinking"),
    "function_result": ("tool", "tool_result"),
}
_HOSTED_CALLS = ("web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call", "mcp_call")


def is_hosted_call(kind: object, execution: object = None) -> bool:
    """Whether the provider ran an output item of this `type` and `execution`, and so read the prompt again."""
    return kind in _HOSTED_CALLS or (kind == "tool_search_call" and execution != "client")


def item(memo: DigestMemo, value: Any) -> Message:
    if isinstance(value, str):
        value = {"role": "user", "content": value}
    kind = value.get("type") or ("item_reference" if value.keys() == {"id"} else "message")
    if kind == "message":
        content = value.get("content")
        return MessageBuilder(memo, value["role"]).content(content).done(plain=isinstance(content, str))
    builder = MessageBuilder(memo, value.get("role") or _role_of(kind))
    if kind in ("function_call", "custom_tool_call"):
        builder.call(value.get("call_id"), value.get("name"), value.get("arguments", value.get("input")))
        if "call_id" not in value:  # An Interaction's result refers to the call's own id.
            builder.segments[-1] = replace(builder.segments[-1], call=str(value.get("id") or ""))
    elif kind in ("function_call_output", "custom_tool_call_output"):
        builder.result(value.get("call_id"), value.get("output"))
    elif kind == "reasoning":
        parts = [*(value.get("summary") or ()), *(value.get("content") or ())]
        builder.thinking("\n".join(part.get("text", "") for part in parts), value.get("encrypted_content"))
    else:
        builder.other(kind, {key: part for key, part in value.items() if key not in _BOOKKEEPING})
    builder.mark(value)
    if kind in _STEPS:
        builder.segments[-1] = _as_step(builder.segments[-1], value)
    return builder.done()


def _as_step(segment: Segment, step: Json) -> Segment:
    """Say what one of Gemini's steps is. Its digest stays that of the whole step."""
    role, kind = _STEPS[step["type"]]
    content = step.get("content") or step.get("result")
    text = field(content[0], "text") if isinstance(content, list) and content else content
    opening = text[:PREVIEW_BYTES].encode()[:PREVIEW_BYTES] if isinstance(text, str) else segment.opening
    call = str(step.get("call_id") or step.get("id") or "")
    return replace(segment, role=role, kind=kind, opening=opening, boilerplate=False, call=call)


def _role_of(kind: str) -> str:
    if kind.endswith("_output"):
        return "tool"
    return "assistant" if kind.endswith(("_call", "reasoning")) else "user"


def compacting_item(memo: DigestMemo, value: Any) -> Message:
    """An item of a history that the server compacts by itself. It then ignores what came before its summary."""
    parsed = item(memo, value)
    return replace(parsed, resets=True) if field(value, "type") == "compaction" else parsed


def tools_item(memo: DigestMemo, value: Any) -> Message:
    """An `additional_tools` item that opens the input, where it takes the place of `tools`."""
    return MessageBuilder(memo, "tool", "tools").tools(value.get("tools") or ()).done()


def lay_out(body: Body) -> Layout:
    items = listed(body.input)
    follows = body.follows
    tools: Pieces = ()
    leading: Pieces = ()
    if isinstance(body.input, list) and not follows:
        if items and not body.tools and chat.peek(items[0]).type == "additional_tools":
            tools, items = items[:1], items[1:]
        # Later developer messages are notices that come and go with the history.
        if items and not pieces(body.instructions) and chat.is_system(items[0]):
            leading, items = items[:1], items[1:]
    return Layout(
        tools=(tools_item, tools) if tools else (tool, listed(body.tools)),
        system=[(system_block, pieces(body.instructions or body.system_instruction)), (chat.system_message, leading)],
        messages=(compacting_item if body.context_management else item, items),
        settings=chat.settings(body),
        first_position=len(tools) + len(leading),
        follows=follows,
    )


def usage(reported: Json, response: Json) -> Usage:
    details = reported.get("input_tokens_details")
    lifetimes = field(details, "cache_write_tokens_details")
    read = count(details, "cached_tokens", "cache_read_input_tokens")
    tool_results = count(reported, "total_tool_use_tokens")
    output = response.get("output") or ()
    return Usage(
        prompt=count(reported, "input_tokens", "total_input_tokens") or 0,
        read=count(reported, "total_cached_tokens") if read is None else read,
        write=count(details, "cache_write_tokens", "cache_creation_input_tokens"),
        long_write=count(lifetimes, "ttl_12h_tokens") or 0,
        summed=any(is_hosted_call(field(each, "type"), field(each, "execution")) for each in output),
        output=total(count(reported, "output_tokens", "total_output_tokens"), count(reported, "total_thought_tokens")),
        extra_passes=(("", Usage(tool_results)),) if tool_results else (),
        lifetimes_reported=bool(lifetimes),
    )


def diagnosis(response: Json) -> Diagnosis | None:
    found = response.get("prompt_cache_diagnostics")
    if field(found, "type") != "cache_miss":
        return None
    return Diagnosis(str(field(found, "reason")), count(found, "cache_missed_tokens"))


DIALECT = Dialect(
    lambda body, path: body.input is not None or (body.messages is None and body.has_prompt),
    lay_out,
    "input_tokens_details",
    usage,
    lambda response: response.get("output"),
)
