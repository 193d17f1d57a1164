"""pi's messages as segments. They are hashed as logged, and not as converted for one provider or another."""

import re

from msgspec.structs import replace

from inspector.logs.agents.pi.records import Content, Said
from inspector.tracker.prompt import DigestMemo, Message, MessageBuilder, Segment

_PRUNED_TOKENS = re.compile(rb"\[(?:shaken ~|Output truncated - )(\d{1,8}) tokens")
_BYTES_PER_TOKEN = 4


def message_of(memo: DigestMemo, said: Said) -> Message | None:
    """None if it is not sent."""
    if said.excludeFromContext:
        return None
    if said.role == "toolResult":
        builder = MessageBuilder(memo, "tool")
        builder.result(said.toolCallId, said.content, " error" if said.isError else "")
        return builder.done()
    builder = MessageBuilder(memo, said.role if said.role in ("assistant", "developer") else "user")
    typed = said.role == "user" and said.attribution != "agent"
    for block in [said.content] if isinstance(said.content, str) else said.content or ():
        if isinstance(block, str):
            block = {"text": block}
        kind = block.get("type") or "text"
        if kind == "text":
            builder.text(block.get("text") or "", boilerplate=not typed and said.role != "assistant")
        elif kind == "thinking":
            builder.thinking(block.get("thinking"), block.get("thinkingSignature"))
        elif kind == "toolCall":
            builder.call(block.get("id"), block.get("name"), block.get("arguments"))
        else:
            builder.other(kind, block)
    if said.role == "compactionSummary":
        builder.text(str(said.summary or ""), "summary", "compaction")
    elif told := [str(part) for part in (said.command, said.code, said.output, said.summary) if part]:
        builder.text("\n".join(told), boilerplate=True)
    if said.files:
        builder.other("files", {"files": said.files})
    return builder.done() if builder.segments else None


def rewritten(memo: DigestMemo, role: str, content: Content, old: Message | None = None) -> Message | None:
    """A message with the content that an edit gives it. The call's id is not hashed, as the edit's line lacks it."""
    message = message_of(memo, Said(role, content))
    if role == "toolResult" and message and old:
        return replace(message, segments=(replace(message.segments[0], call=old.segments[0].call),))
    return message


def before_pruning(memo: DigestMemo, pruned: Message) -> Message:
    """Stands for a result whose text the file has lost, at the size that its placeholder gives."""
    first = pruned.segments[0]
    tokens = _PRUNED_TOKENS.match(first.opening)
    size = int(tokens[1]) * _BYTES_PER_TOKEN if tokens else 0
    text = b"(no longer in the log)"
    return Message((memo.segment("messages", first.role, first.kind, text, first.call, "", size, False, first.call),))


def made_up_result(memo: DigestMemo, call: str) -> Message:
    builder = MessageBuilder(memo, "tool")
    builder.result(call, "No result provided", " error")
    return builder.done()


def title_of(memo: DigestMemo, text: str | None) -> Segment | None:
    return memo.segment("messages", "user", "title", text.encode()) if text else None
