"""The fields of a transcript that bear on caching. The rest, such as `toolUseResult`, is never decoded.

Every line is decoded as a `Row`. The rarer kinds are decoded again, each as a struct of its own.
"""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field
from msgspec.json import Decoder

from inspector.logs.agents.common import decode_or_link
from inspector.tracker.dialects import AnthropicUsage, Body
from inspector.tracker.prompt import Json

_NULL = Raw(b"null")


class Payload(Struct, gc=False):
    """A row's `message`."""

    model: str | None = None
    id: str | None = None
    content: str | list[Json | str] | None = None
    stop_reason: str | None = None
    usage: Raw = _NULL
    """Most lines of a reply repeat it, so it is decoded only where it differs."""
    diagnostics: Any = None
    context_management: Any = None


class Link(Struct, gc=False):
    """What makes any record a part of the tree."""

    type: str | None = None
    uuid: str | None = None
    parentUuid: str | None = None


class Progress(Struct, gc=False):
    """A progress row's `data`."""

    hookName: Any = None


class Row(Link, gc=False):
    """One line of a transcript."""

    isSidechain: bool | None = None
    message: Payload | None = None
    attachment: Json | None = None
    rendered: list[Json] | None = None
    subtype: str | None = None
    timestamp: Any = None
    sessionId: str | None = None
    agentId: str | None = None
    cwd: str | None = None
    version: str | None = None
    requestId: str | None = None
    requestRef: str | None = None
    effort: Any = None
    isMeta: bool | None = None
    isCompactSummary: bool | None = None
    entrypoint: Any = None
    thinkingMetadata: Any = None
    data: Progress | None = None
    aiTitle: str | None = None
    customTitle: str | None = None
    summary: Any = None
    leafUuid: str | None = None

    @property
    def in_sidechain(self) -> bool:
        return bool(self.isSidechain or self.agentId)


row_of = decode_or_link(Row, Link, ("user", "assistant", "attachment"))
# The same for nearly every line, with no Python in between.
well_formed_row_of = Decoder(Row).decode
# Tools that rewrite a log may spell a count as 3.0 or "3".
counts_of = Decoder(AnthropicUsage | None, strict=False).decode


class Preserved(Struct):
    """The records that outlive a compaction, as a list or as the two ends of a span."""

    anchorUuid: str | None = None
    uuids: list[str] | None = None
    headUuid: str | None = None
    tailUuid: str | None = None


class _Compaction(Struct):
    preservedMessages: Preserved | None = None
    preservedSegment: Preserved | None = None


class _Microcompaction(Struct):
    compactedToolIds: list[str] | None = None


class _Replacement(Struct):
    toolUseId: str | None = None
    replacement: Any = None


class Notice(Struct):
    """A boundary, an error, a content replacement or a forked subagent's reference to its parent."""

    logicalParentUuid: str | None = None
    compactMetadata: _Compaction | None = None
    microcompactMetadata: _Microcompaction | None = None
    replacements: list[_Replacement] | None = None
    parentLastUuid: str | None = None
    error: Any = None
    apiErrorStatus: Any = None

    @property
    def preserved(self) -> Preserved | None:
        metadata = self.compactMetadata or _Compaction()
        return metadata.preservedMessages or metadata.preservedSegment

    @property
    def failed_status(self) -> int | None:
        status = self.error.get("status") if isinstance(self.error, dict) else None
        status = status or self.apiErrorStatus
        return status if isinstance(status, int) and status >= 400 else None


class Params(Body):
    """A request's settings."""

    betas: list[str] | None = None


class Marking(Struct):
    """A marker, with its place in the request."""

    path: list[str | int] | None = None
    value: Any = None


class ApiRequest(Struct):
    """A request as it was sent. Its messages are the first `keep` hashes of the request `base`, then `tail`."""

    id: str
    querySource: str | None = None
    shapeHash: str | None = None
    params: Params | None = None
    base: str | None = None
    keep: Annotated[int, Meta(ge=0)] | None = None
    tail: list[str] | None = None
    cacheControl: list[Marking] | None = None


class Shape(Struct):
    """A request's head."""

    system: list[Any] | str | None = None
    tools: list[Json] | None = None


class ShapeRecord(Struct):
    """A head, with the hash by which requests name it."""

    shapeHash: str
    shape: Shape


class Blob(Struct):
    """A message that was sent in a form which the ordinary rows do not hold."""

    hash: str
    message: Json


class _Run(Struct):
    last: str | None = None
    agentId: str | None = None


class _Runs(Struct):
    runs: list[_Run] | None = None


class _SideRequest(Struct):
    model: str | None = None
    context: _Runs | None = field(name="from", default=None)

    @property
    def follows(self) -> str | None:
        """The last record of the conversation that was sent along."""
        runs = (self.context and self.context.runs) or ()
        return next((run.last for run in runs if run.agentId != "model-calls"), None)


class _SideReply(Struct):
    requestId: str | None = None
    usage: AnthropicUsage | None = None


class ModelCall(Struct):
    """An attachment that logs one half of a side call, such as a compaction's summarising."""

    source: str | None = None
    sent: _SideRequest | None = None
    came: _SideReply | None = None
