"""The fields of Copilot's events that bear on caching, and its messages as segments."""

from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from inspector.logs.agents.common import Call, add_prompt, result_message
from inspector.tracker.dialects import count
from inspector.tracker.prompt import DigestMemo, Json, Message, MessageBuilder, Source, Usage


class Event(Struct, gc=False):
    """`data` is decoded only for the types that are read. Others repeat the whole conversation."""

    type: str = ""
    id: str | None = None
    timestamp: Any = None
    agentId: str | None = None
    data: Raw = Raw(b"{}")


class _Result(Struct, gc=False):
    content: Any = None
    message: Any = None


class _Context(Struct, gc=False):
    cwd: str | None = None


class _ModelCall(Struct, gc=False):
    api_id: str | None = None


class Data(Struct, gc=False):
    """The fields of all the types that are read."""

    parentToolCallId: str | None = None
    # The session.
    sessionId: str | None = None
    copilotVersion: str | None = None
    context: _Context | None = None
    infoType: str | None = None
    title: str | None = None
    agentDescription: str | None = None
    newMode: str | None = None
    newModel: str | None = None
    selectedModel: str | None = None
    statusCode: int | None = None
    # Messages.
    role: str | None = None
    content: str | None = None
    transformedContent: str | None = None
    source: Any = None
    messageId: str | None = None
    reasoningText: str | None = None
    reasoningOpaque: str | None = None
    toolRequests: list[Json] | None = None
    toolCallId: str | None = None
    result: _Result | None = None
    error: _Result | str | None = None
    # Calls.
    model: str | None = None
    apiCallId: str | None = None
    usage: Json | None = None
    modelCall: _ModelCall | None = None
    # Compactions.
    success: bool | None = None
    summaryContent: str | None = None
    compactionTokensUsed: Json | None = None


decode = Decoder(Event).decode
decode_data = Decoder(Data).decode


def call_of(counts: Json, end: float | None, subagent: str | None, source: Source) -> Call:
    """The database has no response ids, so a call is told by its counts and its duration in milliseconds."""
    prompt, milliseconds = count(counts, "inputTokens"), count(counts, "duration") or 0
    read, write = count(counts, "cacheReadTokens"), count(counts, "cacheWriteTokens")
    output = count(counts, "outputTokens")
    return Call(
        identity=(subagent, prompt, read or 0, output, milliseconds or end),
        source=source,
        model=str(counts.get("model") or ""),
        time=end and max(end - milliseconds / 1000, 0),
        usage=Usage(prompt, read, write, output=output) if prompt else None,
        id=str(counts.get("apiCallId") or "") or None,
        provider=str(counts.get("modelProvider") or ""),
        effort=str(counts.get("reasoningEffort") or "") or None,
    )


def prompt_of(memo: DigestMemo, data: Data) -> Message:
    builder = MessageBuilder(memo, "user")
    add_prompt(builder, data.transformedContent or data.content or "", data.content or "")
    return builder.done()


def reply_of(memo: DigestMemo, data: Data) -> Message:
    builder = MessageBuilder(memo, "assistant")
    if data.reasoningText or data.reasoningOpaque:
        builder.thinking(data.reasoningText, data.reasoningOpaque)
    builder.text(data.content or "")
    for tool in data.toolRequests or ():
        builder.call(tool.get("toolCallId"), tool.get("name"), tool.get("arguments"))
    return builder.done()


def result_of(memo: DigestMemo, data: Data) -> Message:
    if data.result is not None:
        return result_message(memo, data.toolCallId, data.result.content)
    error = data.error.message if isinstance(data.error, _Result) else data.error
    return result_message(memo, data.toolCallId, error, is_error=True)
