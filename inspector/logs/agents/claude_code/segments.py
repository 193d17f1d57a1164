"""The segments that one line holds."""

import re
from typing import Any

from msgspec.json import decode, encode
from msgspec.structs import replace

from inspector.logs.agents.claude_code.records import Blob, Notice, Row, Shape, ShapeRecord, row_of
from inspector.tracker.dialects import anthropic
from inspector.tracker.prompt import DigestMemo, Message, MessageBuilder, Segment, system_block, tool

CLEARED = "[Old tool result content cleared]"
_UNSENT_ATTACHMENTS = ("prompt_snapshot", "deferred_tools_record", "model_call")
_NOT_TYPED = re.compile(
    rb"\s*(?:<(?:task-notification|bash-std|ide_|teammate-message|user-prompt-submit-hook)|\[Request interrupted by"
    rb"|This session is being continued from|Caveat: The messages below)"
)


def said(memo: DigestMemo, content: Any) -> Message:
    builder = MessageBuilder(memo, "assistant").content(content)
    return Message(tuple(builder.segments), (), builder.features)


def heard(memo: DigestMemo, row: Row) -> Message | None:
    """What a user row or an attachment adds to the user's side; None if it is not sent."""
    builder = MessageBuilder(memo, "user")
    if row.message is not None:
        builder.content(row.message.content)
    elif row.rendered is not None:
        for piece in row.rendered:
            builder.content(piece.get("content"))
    elif row.attachment and row.attachment.get("type") not in _UNSENT_ATTACHMENTS:
        # Older releases log an attachment's data and not its text, so the data stands in.
        data, name = encode(row.attachment), str(row.attachment.get("type") or "")
        return Message((memo.segment("messages", "user", "attachment", data, name=name, boilerplate=True),))
    if not (segments := builder.segments):
        return None
    if len(segments) > 1 or segments[0].kind == "text":
        injected = bool(row.isMeta or row.isCompactSummary or row.message is None)
        segments = [_attributed(segment, injected) for segment in segments]
    return Message(tuple(segments), (), builder.features)


def blob(memo: DigestMemo, record: Blob, injected: set[bytes]) -> Message:
    """`injected` has the digests of text that the ordinary rows show to be the program's."""
    message = anthropic.message(memo, record.message)
    segments = tuple(_attributed(segment, segment.digest in injected) for segment in message.segments)
    # Whether it went as a string is not part of its hash, so it is not known for later requests.
    return Message(segments, features=message.features, resets=message.resets)


def _attributed(segment: Segment, injected: bool) -> Segment:
    """Only what a person typed may pass for a prompt."""
    if segment.is_prompt and (injected or _NOT_TYPED.match(segment.opening)):
        return replace(segment, boilerplate=True)
    return segment


def tools_and_system(memo: DigestMemo, shape: Shape) -> tuple[list[Message], list[Message]]:
    system = [shape.system] if isinstance(shape.system, str) else shape.system or []
    return [tool(memo, each) for each in shape.tools or ()], [system_block(memo, each) for each in system]


def replacements(memo: DigestMemo, notice: Notice) -> dict[str, Segment]:
    """The tool results that are sent in place of the logged ones, by call id."""
    builder = MessageBuilder(memo, "user")
    for call in (notice.microcompactMetadata and notice.microcompactMetadata.compactedToolIds) or ():
        builder.result(call, CLEARED)
    for each in notice.replacements or ():
        builder.result(each.toolUseId, each.replacement)
    return {segment.call: segment for segment in builder.segments if segment.call}


def title(memo: DigestMemo, row: Row) -> Segment:
    text = row.customTitle or row.aiTitle or f"{(row.attachment or {}).get('source') or 'side'} call"
    return memo.segment("messages", "user", "title", text.encode())


def recall(memo: DigestMemo, line: bytes) -> None:
    row = row_of(line)
    if row.type == "assistant":
        said(memo, row.message and row.message.content)
    elif row.type == "api-request-blob":
        blob(memo, decode(line, type=Blob), set())
    elif row.type == "api-request-shape":
        tools_and_system(memo, decode(line, type=ShapeRecord).shape)
    elif row.type in ("system", "content-replacement"):
        replacements(memo, decode(line, type=Notice))
    else:
        heard(memo, row)
        title(memo, row)
