"""Bedrock Converse, and Nova's InvokeModel body, which has the same shape."""

from typing import Any

from inspector.tracker.dialects.body import Body, Dialect, Layout, count, field, pieces, service_tier
from inspector.tracker.prompt import DigestMemo, Json, Message, MessageBuilder, Usage


def _blocks(builder: MessageBuilder, blocks: Any) -> Message:
    for block in blocks:
        kind = next((key for key in block if key != "cachePoint"), None)
        inner = block.get(kind)
        if kind == "text":
            builder.text(inner)
        elif kind == "toolUse":
            builder.call(inner.get("toolUseId"), inner.get("name"), inner.get("input"))
        elif kind == "toolResult":
            error = " error" if inner.get("status") == "error" else ""
            builder.result(inner.get("toolUseId"), inner.get("content"), error)
        elif kind == "reasoningContent":
            thought = inner.get("reasoningText") or {}
            builder.thinking(thought.get("text"), thought.get("signature") or inner.get("redactedContent"))
        elif kind == "toolSpec":
            builder.tools([inner])
        elif kind is not None:
            builder.other(kind, block)
        builder.mark(block)
    return builder.done()


def message(memo: DigestMemo, value: Any) -> Message:
    return _blocks(MessageBuilder(memo, value["role"]), value.get("content") or ())


def system(memo: DigestMemo, value: Any) -> Message:
    return _blocks(MessageBuilder(memo, "system", "system"), [value])


def tool(memo: DigestMemo, value: Any) -> Message:
    return _blocks(MessageBuilder(memo, "tool", "tools"), [value])


def lay_out(body: Body) -> Layout:
    config, extra = body.toolConfig, body.additionalModelRequestFields
    choice = config.toolChoice if config else None
    return Layout(
        tools=(tool, (config.tools if config else None) or ()),
        system=[(system, pieces(body.system))],
        messages=(message, body.messages or ()),
        settings={
            "tool_choice": None if choice == {"auto": {}} else choice,
            "thinking": field(extra, "thinking") or field(extra, "reasoning_config"),
            "effort": field(field(extra, "output_config"), "effort"),
            "format": field(body.outputConfig, "textFormat") or field(field(extra, "output_config"), "format"),
            "service_tier": service_tier(field(body.serviceTier, "type")),
        },
    )


def usage(reported: Json, response: Json) -> Usage:
    # Both are left out where nothing was cached.
    read = count(reported, "cacheReadInputTokens", "cacheReadInputTokenCount") or 0
    write = count(reported, "cacheWriteInputTokens", "cacheWriteInputTokenCount")
    details = reported.get("cacheDetails") or ()
    long_write = sum(count(tier, "inputTokens") or 0 for tier in details if field(tier, "ttl") == "1h")
    prompt = (count(reported, "inputTokens", "inputTokenCount") or 0) + read + (write or 0)
    output = count(reported, "outputTokens", "outputTokenCount")
    return Usage(prompt, read, write, long_write, output=output, lifetimes_reported=bool(details))


def recognises(body: Body, path: str) -> bool:
    if body.anthropic_version:
        return False
    shaped = body.modelId or body.schemaVersion or body.toolConfig or body.inferenceConfig is not None
    return body.messages is not None and bool(shaped or path.endswith(("/converse", "/converse-stream")))


DIALECT = Dialect(recognises, lay_out, "inputTokens", usage, takes_markers=True)
