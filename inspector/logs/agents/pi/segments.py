"""pi's messages as segments. They are hashed as logged, and not as converted for one provider or another."""

import re

from msgspec.structs import replace

from inspector.logs.agents.common import mark_injected, title_segment
from inspector.logs.agents.pi.records import Content, PiMessage
from inspector.tracker.dialects import field
from inspector.tracker.prompt import DigestMemo, Message, MessageBuilder, Segment

_PRUNED_TOKENS = re.compile(rb"\[(?:shaken ~|Output truncated - )(\d{1,8}) tokens")
# oh-my-pi's own estimate, from which a placeholder's count comes.
_BYTES_PER_TOKEN = 4
_SKILL = re.compile(r'<skill name="([^"]{1,100})"')


def message_of(memo: DigestMemo, logged: PiMessage) -> Message | None:
    """None if it is not sent."""
    if logged.excludeFromContext:
        return None
    if logged.role == "toolResult":
        builder = MessageBuilder(memo, "tool")
        builder.result(logged.toolCallId, logged.content, " error" if logged.isError else "")
        return builder.done()
    builder = MessageBuilder(memo, logged.role if logged.role in ("assistant", "developer") else "user")
    typed = logged.role == "user" and logged.attribution != "agent"
    for block in [logged.content] if isinstance(logged.content, str) else logged.content or ():
        if isinstance(block, str):
            block = {"text": block}
        kind = block.get("type") or "text"
        if kind == "text":
            builder.text(block.get("text") or "", boilerplate=not typed and logged.role != "assistant")
        elif kind == "thinking":
            builder.thinking(block.get("thinking"), block.get("thinkingSignature"))
        elif kind == "toolCall":
            builder.call(block.get("id"), block.get("name"), block.get("arguments"))
        else:
            builder.other(kind, block)
    if logged.role == "compactionSummary":
        builder.text(str(logged.summary or ""), "summary", "compaction")
    elif parts := [str(part) for part in (logged.command, logged.code, logged.output, logged.summary) if part]:
        builder.text("\n".join(parts), boilerplate=True)
    if logged.files:
        builder.other("files", {"files": logged.files})
    if not builder.segments:
        return None
    return mark_injected(builder.done(), attachment=logged.customType) if logged.customType else builder.done()


def rewritten(memo: DigestMemo, role: str, content: Content, old: Message | None = None) -> Message | None:
    """A message with the content that an edit gives it. The call's id is not hashed, as the edit's line lacks it."""
    message = message_of(memo, PiMessage(role, content))
    if role == "toolResult" and message and old:
        return replace(message, segments=(replace(message.segments[0], call=old.segments[0].call),))
    return message


def before_pruning(memo: DigestMemo, pruned: Message) -> Message:
    """Stands for a result whose text the file has lost, at the size that its placeholder gives."""
    first = pruned.segments[0]
    tokens = _PRUNED_TOKENS.match(first.opening)
    size = int(tokens[1]) * _BYTES_PER_TOKEN if tokens else 0
    text = b"(no longer in the log)"
    segment = memo.segment("messages", first.role, first.kind, text, label=first.call, extra_size=size, call=first.call)
    return Message((segment,))


def made_up_result(memo: DigestMemo, call: str) -> Message:
    builder = MessageBuilder(memo, "tool")
    builder.result(call, "No result provided", " error")
    return builder.done()


def skill_title(memo: DigestMemo, prompt: PiMessage) -> Segment | None:
    """A prompt that opens with a skill's text, as it was typed; None for any other."""
    text = prompt.content
    if isinstance(text, list) and text:
        text = field(text[0], "text")
    if not isinstance(text, str) or not (skill := _SKILL.match(text)):
        return None
    return title_segment(memo, f"/skill:{skill[1]} {text.rpartition('</skill>')[2].strip()}".strip())
