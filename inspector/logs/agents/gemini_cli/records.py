"""The lines of a Gemini CLI session, and its messages as segments.

A reply is logged as text with `toolCalls`, and later again as parts. Both forms give the same segments.
"""

from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from inspector.logs.agents.common import is_snapshot, message_of_parts, text_message
from inspector.tracker.dialects import count
from inspector.tracker.prompt import DigestMemo, Json, Message, Usage


class ToolCall(Struct, gc=False):
    """One of a reply's calls, which gains its result when the tool ends."""

    id: str | None = None
    name: str | None = None
    args: Any = None
    timestamp: Any = None
    result: Raw = Raw(b"null")
    """Decoded only if it is needed, since later releases log each result again as a message."""


class ChatMessage(Struct, gc=False):
    """`type` is `user`, `gemini`, or a kind of notice. An update in a patch has none."""

    id: str | None = None
    type: str | None = None
    timestamp: Any = None
    content: str | Json | list[Json | str] | None = None
    toolCalls: list[ToolCall] | None = None
    tokens: Json | None = None
    model: str | None = None

    @property
    def parts(self) -> list[Json]:
        content = self.content if isinstance(self.content, list) else [self.content]
        return [{"text": part} if isinstance(part, str) else part for part in content if part]


class Patch(ChatMessage, gc=False):
    """It may itself be one update."""

    updates: list[ChatMessage] = []
    removeIds: list[str] = []
    orderIds: list[str] = []


class Fields(Struct, gc=False):
    """What a header gives, and `$set` changes."""

    sessionId: str | None = None
    summary: str | None = None
    messages: list[ChatMessage] | None = None


class Line(ChatMessage, gc=False):
    """A header, a message or an operation."""

    sessionId: str | None = None
    kind: str | None = None
    summary: str | None = None
    messages: list[ChatMessage] | None = None
    changed: Fields | None = field(default=None, name="$set")
    rewind_to: str | None = field(default=None, name="$rewindTo")
    patch: Patch | None = field(default=None, name="$patch")


decode = Decoder(Line).decode
_result_parts = Decoder(list[Json | str] | Json | str | None).decode


def usage_of(tokens: Json | None) -> Usage | None:
    if not (prompt := count(tokens, "input")):
        return None
    output = (count(tokens, "output") or 0) + (count(tokens, "thoughts") or 0)
    return Usage(prompt, count(tokens, "cached"), output=output)


def user_message(memo: DigestMemo, message: ChatMessage) -> Message:
    parts = message.parts
    text = str(parts[0].get("text") or "").strip() if parts else ""
    if is_snapshot(text):
        return text_message(memo, text, kind="compaction")
    # Commands are logged, and never sent.
    return message_of_parts(memo, "user", [] if text.startswith(("/", "?")) else parts)


def reply_message(memo: DigestMemo, message: ChatMessage) -> Message:
    """Thoughts are left out, as the log has only their summaries."""
    parts = [part for part in message.parts if not part.get("thought")]
    text = "".join(str(part.get("text") or "") for part in parts).strip()
    calls = [part for part in parts if "functionCall" in part] or [
        {"functionCall": {"id": call.id, "name": call.name, "args": call.args}} for call in message.toolCalls or ()
    ]
    return message_of_parts(memo, "assistant", [{"text": text}, *calls])


def results_message(memo: DigestMemo, reply: ChatMessage) -> Message:
    """The results that a reply's `toolCalls` hold. After an edit, each call lists those of all."""
    parts = []
    for call in reply.toolCalls or ():
        for part in ChatMessage(content=_result_parts(call.result)).parts:
            if (part.get("functionResponse") or {}).get("id") in (None, call.id):
                parts.append(part)
    return message_of_parts(memo, "user", parts, injected=True)
