"""The fields of pi's entries that bear on caching."""

from typing import Any

from msgspec import UNSET, Raw, Struct, UnsetType, ValidationError
from msgspec.json import Decoder

from inspector.tracker.prompt import Json

Content = list[Json | str] | str | None

_READ_TYPES = (
    *("session", "title", "title_change", "session_info", "session_init", "model_change", "thinking_level_change"),
    *("message", "custom_message", "branch_summary", "compaction", "context_edit", "usage", "model_usage"),
)


class Said(Struct, gc=False):
    """A message in any role."""

    role: str = ""
    content: Content = None
    timestamp: Any = None
    attribution: str | None = None
    excludeFromContext: bool | None = None
    # From the assistant.
    api: str | None = None
    provider: str | None = None
    model: str | None = None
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


class Replacement(Struct, gc=False):
    content: Content = None


class Link(Struct, gc=False):
    """What makes any entry a part of the tree. Format 1 has no ids."""

    type: str | None = None
    id: str | None = None
    parentId: str | UnsetType | None = UNSET


class Record(Link, gc=False):
    timestamp: Any = None
    message: Said | None = None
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
    systemPrompt: list[str] | str | None = None
    task: str | None = None
    customType: str | None = None
    data: Raw = Raw(b"null")
    # Edits.
    summary: str | None = None
    firstKeptEntryId: str | None = None
    firstKeptEntryIndex: int | None = None
    providerReplayThroughEntryId: str | None = None
    systemMessage: Said | None = None
    retainedTail: list[Said] | None = None
    targetId: str | None = None
    replacement: Replacement | None = None
    # Side calls.
    usage: Json | None = None
    kind: str | None = None
    purpose: str | None = None


class Delegated(Struct, gc=False):
    """One run of the subagent extension, which leaves its messages in the tool's result."""

    agent: str | None = None
    messages: list[Said] | None = None


class _Details(Struct, gc=False):
    results: list[Delegated] | None = None


_record = Decoder(Record).decode
_link = Decoder(Link).decode
_details = Decoder(_Details).decode


def decode(line: bytes) -> Record:
    try:
        return _record(line)
    except ValidationError:
        link = _link(line)
        if link.type in _READ_TYPES:
            raise
        # A type that is not read may give a field's name another meaning.
        return Record(link.type, link.id, link.parentId)


def delegated(said: Said) -> list[Delegated]:
    try:
        return _details(said.details).results or [] if said.toolName == "subagent" else []
    except ValidationError:
        # Any extension may call its tool that, and keep what it likes there.
        return []
