"""The fields of pi's entries that bear on caching."""

from typing import Any

from msgspec import UNSET, Raw, Struct, UnsetType, ValidationError
from msgspec.json import Decoder

from inspector.logs.agents.common import decode_or_link, http_status
from inspector.tracker.dialects import count, field
from inspector.tracker.prompt import Json, Usage

Content = list[Json | str] | str | None

_READ_TYPES = (
    *("session", "title", "title_change", "session_info", "session_init", "model_change", "thinking_level_change"),
    *("message", "custom_message", "branch_summary", "compaction", "context_edit", "usage", "model_usage"),
)
_APIS_WITH_WRITES = ("anthropic-messages", "bedrock-converse-stream")


class PiMessage(Struct, gc=False):
    """A message in any role."""

    role: str = ""
    content: Content = None
    timestamp: Any = None
    customType: str | None = None
    attribution: str | None = None
    excludeFromContext: bool | None = None
    # From the assistant.
    api: str | None = None
    provider: str | None = None
    model: str | None = None
    responseModel: str | None = None
    usage: Json | None = None
    responseId: str | None = None
    stopReason: str | None = None
    errorMessage: str | None = None
    errorStatus: int | None = None
    thinkingLevel: str | None = None
    providerThinkingLevel: str | None = None
    # A tool's result.
    toolCallId: str | None = None
    toolName: str | None = None
    isError: bool | None = None
    prunedAt: Any = None
    details: Raw = Raw(b"null")
    # The system prompt, or a change to it.
    sections: dict[str, str | None] | None = None
    toolsAdded: list[Json] | None = None
    toolsRemoved: list[Json] | None = None
    # What the agent itself puts into words.
    command: Any = None
    code: Any = None
    output: Any = None
    summary: Any = None
    files: Any = None

    @property
    def failed(self) -> bool:
        return self.stopReason in ("error", "aborted")

    @property
    def status(self) -> int | None:
        if self.stopReason != "error":
            return None
        return self.errorStatus or http_status(self.errorMessage)

    @property
    def answering_model(self) -> str | None:
        """A router's reply names the model that it chose."""
        return self.responseModel or self.model

    @property
    def reports_writes(self) -> bool:
        return self.api in _APIS_WITH_WRITES and "claude" in (self.answering_model or "")


class _Replacement(Struct, gc=False):
    content: Content = None


class Link(Struct, gc=False):
    """What makes any entry a part of the tree. Format 1 has no ids."""

    type: str | None = None
    id: str | None = None
    parentId: str | UnsetType | None = UNSET


class Record(Link, gc=False):
    """One line of a session."""

    timestamp: Any = None
    message: PiMessage | None = None
    content: Content = None
    excludeFromContext: bool | None = None
    # The header, and titles.
    cwd: str | None = None
    parentSession: str | None = None
    branchedFrom: str | None = None
    title: str | None = None
    name: str | None = None
    # Settings.
    provider: str | None = None
    model: str | None = None
    modelId: str | None = None
    thinkingLevel: str | None = None
    serviceTier: Any = None
    systemPrompt: list[str] | str | None = None
    task: str | None = None
    customType: str | None = None
    data: Raw = Raw(b"null")
    # Edits.
    summary: str | None = None
    firstKeptEntryId: str | None = None
    firstKeptEntryIndex: int | None = None
    providerReplayThroughEntryId: str | None = None
    systemMessage: PiMessage | None = None
    retainedTail: list[PiMessage] | None = None
    targetId: str | None = None
    replacement: _Replacement | None = None
    # Side calls.
    usage: Json | None = None
    kind: str | None = None
    purpose: str | None = None

    @property
    def openai_tier(self) -> str | None:
        """oh-my-pi logs one tier, or in later releases one for each family of models. None is the standard tier."""
        tier = field(self.serviceTier, "openai") or self.serviceTier
        if tier == "openai-only":
            return "priority"
        return tier if tier in ("priority", "flex") else None


class Delegated(Struct, gc=False):
    """One run of the subagent extension, which leaves its messages in the tool's result."""

    agent: str | None = None
    messages: list[PiMessage] | None = None


class _Details(Struct, gc=False):
    results: list[Delegated] | None = None


decode = decode_or_link(Record, Link, _READ_TYPES)
_details = Decoder(_Details).decode


def usage_of(counts: Json | None) -> Usage | None:
    """pi's counts have one shape for every provider. None for the zeros that stand in for usage that never came."""
    read, write = count(counts, "cacheRead"), count(counts, "cacheWrite")
    prompt = (count(counts, "input") or 0) + (read or 0) + (write or 0)
    if not prompt:
        return None
    long_write = count(counts, "cacheWrite1h") or count(field(counts, "cttl"), "ephemeral1h") or 0
    return Usage(prompt, read, write, long_write, output=count(counts, "output"))


def delegated(message: PiMessage) -> list[Delegated]:
    if message.toolName != "subagent":
        return []
    try:
        return _details(message.details).results or []
    except ValidationError:
        # Any extension may call its tool that, and keep what it likes there.
        return []
