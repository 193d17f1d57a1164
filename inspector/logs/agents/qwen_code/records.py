"""The fields of Qwen Code's records that bear on caching."""

from typing import Any

from msgspec import UNSET, Raw, Struct, UnsetType, field
from msgspec.json import Decoder

from inspector.logs.agents.common import decode_or_link, is_snapshot, message_of_parts, text_message
from inspector.tracker.dialects import count
from inspector.tracker.prompt import DigestMemo, Json, Message, Usage


class Content(Struct, gc=False):
    """One message."""

    role: str | None = None
    parts: list[Json] | None = None


class _Origin(Struct, gc=False):
    sessionId: str | None = None


class _Link(Struct, gc=False):
    type: str | None = None
    uuid: str | None = None
    parentUuid: str | UnsetType | None = UNSET


class Record(_Link, gc=False):
    """One line. Its payload is decoded only for the subtypes that are read."""

    subtype: str | None = None
    sessionId: str | None = None
    forkedFrom: _Origin | None = None
    agentId: str | None = None
    timestamp: Any = None
    cwd: str | None = None
    version: str | None = None
    provenance: str | None = None
    message: Content | None = None
    model: str | None = None
    usageMetadata: Json | None = None
    systemPayload: Raw = Raw(b"{}")


class ApiEvent(Struct, gc=False):
    """The telemetry of one call, which is stamped at its end."""

    name: str = field(default="", name="event.name")
    response_id: str | None = None
    response_text: str | None = None
    model: str | None = None
    auth_type: str | None = None
    prompt_id: str | None = None
    status_code: Any = None
    duration_ms: float | None = None
    input_token_count: Any = None
    cached_content_token_count: Any = None
    output_token_count: Any = None
    total_token_count: Any = None
    subagent_id: str | None = None
    subagent_name: str | None = None
    subagent_task_name: str | None = None

    @property
    def usage(self) -> Usage | None:
        counts = {
            "promptTokenCount": self.input_token_count,
            "cachedContentTokenCount": self.cached_content_token_count,
            "candidatesTokenCount": self.output_token_count,
            "totalTokenCount": self.total_token_count,
        }
        return usage_of(counts)

    @property
    def subagent(self) -> str | None:
        """Earlier releases name it only in the prompt's id, `SESSION#AGENT#ROUND`."""
        pieces = (self.prompt_id or "").split("#")
        return self.subagent_id or (pieces[1] if len(pieces) > 1 else None) or self.subagent_name

    @property
    def is_summary(self) -> bool:
        """Only a compaction that the user asked for has a prompt id of its own."""
        text = self.response_text or ""
        # The summariser reasons first, and a long reply is cut before the summary's end, or even its start.
        is_cut_summary = text.lstrip().startswith("<analysis>") and text.endswith("[truncated]")
        return is_snapshot(text) or is_cut_summary or (self.prompt_id or "").startswith("compress-")


class Payload(Struct, gc=False):
    """Of a `system` record."""

    uiEvent: ApiEvent | None = None
    compressedHistory: list[Content] | None = None
    customTitle: str | None = None


decode = decode_or_link(Record, _Link, ("user", "assistant", "tool_result", "system"))
decode_payload = Decoder(Payload).decode


def usage_of(counts: Json | None) -> Usage | None:
    """Only Gemini counts reasoning apart from the reply, so the output is what the total leaves."""
    if not (prompt := count(counts, "promptTokenCount")):
        return None
    output = max((count(counts, "totalTokenCount") or 0) - prompt, count(counts, "candidatesTokenCount") or 0)
    return Usage(prompt, count(counts, "cachedContentTokenCount"), output=output)


def message_of(memo: DigestMemo, content: Content, injected: bool) -> Message:
    return message_of_parts(memo, "assistant" if content.role == "model" else "user", content.parts or (), injected)


def compressed_messages(memo: DigestMemo, history: list[Content]) -> list[Message]:
    """A history that was only pruned, as by `/compress-fast`, has no summary."""
    messages = []
    for content in history:
        parts = content.parts or []
        text = str(parts[0].get("text") or "") if parts else ""
        if content.role == "user" and is_snapshot(text):
            messages.append(text_message(memo, text, kind="compaction"))
            parts = parts[1:]
        messages.append(message_of(memo, Content(content.role, parts), injected=False))
    return [message for message in messages if message.segments]
