"""The segments that one line holds."""

import re
from typing import Any

from msgspec.json import decode, encode
from msgspec.structs import replace

from inspector.logs.agents.claude_code.records import Blob, Notice, Row, Shape, ShapeRecord, row_of
from inspector.logs.agents.common import mark_injected, title_segment
from inspector.tracker.dialects import anthropic
from inspector.tracker.prompt import DigestMemo, Json, Message, MessageBuilder, Segment, system_block, tool

CLEARED = "[Old tool result content cleared]"
_UNSENT_ATTACHMENTS = ("prompt_snapshot", "deferred_tools_record", "model_call")
_NOT_TYPED = re.compile(
    rb"\s*(?:<(?:task-notification|bash-std|ide_|teammate-message|user-prompt-submit-hook)|\[Request interrupted by"
    rb"|This session is being continued from|Caveat: The messages below)"
)
_COMMAND_PART = re.compile(r"<command-(?:name|args)>([^<]*)")


def assistant_message(memo: DigestMemo, content: Any) -> Message:
    builder = MessageBuilder(memo, "assistant").content(content)
    return Message(tuple(builder.segments), (), builder.features)


def user_message(memo: DigestMemo, row: Row) -> Message | None:
    """What a user row adds to the prompt; None if it is empty."""
    builder = MessageBuilder(memo, "user").content(row.message and row.message.content)
    if not (segments := builder.segments):
        return None
    message = Message(tuple(segments), (), builder.features)
    if len(segments) == 1 and segments[0].kind == "tool_result":
        return message
    return mark_injected(message, None if row.isMeta or row.isCompactSummary else _NOT_TYPED)


def attachment_message(memo: DigestMemo, row: Row) -> Message | None:
    """What an attachment adds to the prompt; None if it is not sent."""
    kind = str((row.attachment or {}).get("type") or "")
    if row.rendered is not None:
        builder = MessageBuilder(memo, "user")
        for piece in row.rendered:
            builder.content(piece.get("content"))
        message = Message(tuple(builder.segments), (), builder.features)
        return mark_injected(message, attachment=kind) if message.segments else None
    if not row.attachment or kind in _UNSENT_ATTACHMENTS:
        return None
    # Older releases log an attachment's data and not its text, so the data stands in.
    data = encode(row.attachment)
    return Message((memo.segment("messages", "user", "attachment", data, name=kind, boilerplate=True),))


def blob_message(memo: DigestMemo, record: Blob, injected: dict[bytes, str]) -> Message:
    """`injected` has the text that the ordinary rows show to be the program's, by digest, with its attachment kind."""
    message = mark_injected(anthropic.message(memo, record.message), _NOT_TYPED)
    segments = tuple(
        replace(segment, boilerplate=True, name=injected[segment.digest]) if segment.digest in injected else segment
        for segment in message.segments
    )
    # Whether it went as a string is not part of its hash, so it is not known for later requests.
    return Message(segments, features=message.features, resets=message.resets)


def tools_and_system(memo: DigestMemo, shape: Shape) -> tuple[list[Message], list[Message]]:
    system = [shape.system] if isinstance(shape.system, str) else shape.system or []
    return [tool(memo, each) for each in shape.tools or ()], [system_block(memo, each) for each in system]


def snapshot_parts(memo: DigestMemo, snapshot: Json) -> tuple[list[Message] | None, list[Message] | None]:
    """The tools and the system prompt of a `prompt_snapshot`; None for a part that it does not hold."""
    tools, system = snapshot.get("tools"), snapshot.get("systemPrompt")
    # Every subagent logs these again, and the memo gives the same messages for the same bytes.
    return (
        memo.messages(tool, [encode(each.get("schema") or each) for each in tools]) if tools else None,
        memo.messages(system_block, [encode(each) for each in system]) if isinstance(system, list) else None,
    )


def replacements(memo: DigestMemo, notice: Notice) -> dict[str, Segment]:
    """The tool results that are sent in place of the logged ones, by call id."""
    builder = MessageBuilder(memo, "user")
    for call in (notice.microcompactMetadata and notice.microcompactMetadata.compactedToolIds) or ():
        builder.result(call, CLEARED)
    for each in notice.replacements or ():
        builder.result(each.toolUseId, each.replacement)
    return {segment.call: segment for segment in builder.segments if segment.call}


def command_title(memo: DigestMemo, row: Row) -> Segment | None:
    """A slash command as it was typed, from the markup in which it is logged."""
    content = row.message and row.message.content
    if isinstance(content, list) and content and isinstance(content[0], dict):
        content = content[0].get("text")
    if not isinstance(content, str):
        return None
    return title_segment(memo, " ".join(_COMMAND_PART.findall(content)).strip())


def logged_title(memo: DigestMemo, row: Row) -> Segment | None:
    return title_segment(memo, row.customTitle or row.aiTitle or row.summary)


def side_call_title(memo: DigestMemo, row: Row) -> Segment | None:
    return title_segment(memo, f"{(row.attachment or {}).get('source') or 'side'} call")


def recall(memo: DigestMemo, line: bytes) -> None:
    row = row_of(line)
    if row.type == "assistant":
        assistant_message(memo, row.message and row.message.content)
    elif row.type == "user":
        user_message(memo, row)
        command_title(memo, row)
    elif row.type == "attachment":
        attachment_message(memo, row)
        side_call_title(memo, row)
        if row.attachment and row.attachment.get("type") == "prompt_snapshot":
            snapshot_parts(memo, row.attachment)
    elif row.type == "api-request-blob":
        blob_message(memo, decode(line, type=Blob), {})
    elif row.type == "api-request-shape":
        tools_and_system(memo, decode(line, type=ShapeRecord).shape)
    elif row.type in ("system", "content-replacement"):
        replacements(memo, decode(line, type=Notice))
    else:
        logged_title(memo, row)
