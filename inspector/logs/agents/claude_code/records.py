"""The fields of a transcript that bear on caching. The rest, such as `toolUseResult`, is never decoded.

Every line is decoded as a `Row`. The rarer kinds are decoded again, each as a struct of its own.
"""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, ValidationError, field
from msgspec.json import Decoder

from inspector.tracker.dialects import Body
from inspector.tracker.prompt import Json, Usage

Count = Annotated[int, Meta(ge=0, lt=10**12)]
_NULL = Raw(b"null")


class Payload(Struct, gc=False):
    """A row's `message`."""

    content: str | list[Json | str] | None = None
    id: str | None = None
    model: str | None = None
    usage: Raw = _NULL
    """Every line of a reply repeats it, and only one needs it."""
    stop_reason: str | None = None
    diagnostics: Any = None
    context_management: Any = None


class Link(Struct, gc=False):
    type: str | None = None
    uuid: str | None = None
    parentUuid: str | None = None


class Row(Link, gc=False):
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
    aiTitle: str | None = None
    customTitle: str | None = None


_decode_row, _decode_link = Decoder(Row).decode, Decoder(Link).decode


def row_of(line: bytes) -> Row:
    try:
        return _decode_row(line)
    except ValidationError:
        # Another kind of record may use the same names for other things.
        link = _decode_link(line)
        if link.type in ("user", "assistant", "attachment"):
            raise
        return Row(link.type, link.uuid, link.parentUuid)


class _Lifetimes(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = None


class Counts(Struct, gc=False):
    input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: _Lifetimes | None = None
    server_tool_use: Json | None = None
    iterations: list[Link] | None = None
    speed: str | None = None

    def usage(self) -> Usage | None:
        """None for a prompt of no tokens, as in a fork's copy of a reply."""
        read, write = self.cache_read_input_tokens, self.cache_creation_input_tokens
        if not (prompt := (self.input_tokens or 0) + (read or 0) + (write or 0)):
            return None
        lifetimes, passes, searches = self.cache_creation, self.iterations, self.server_tool_use
        summed = bool(searches and any(searches.values()))
        if passes and len(passes) > 1:
            summed |= sum(each.type == "message" for each in passes) > 1
        return Usage(prompt, read, write, (lifetimes.ephemeral_1h_input_tokens or 0) if lifetimes else 0, summed)


counts_of = Decoder(Counts | None).decode


class Preserved(Struct):
    """The records that outlive a compaction, as a list or as the two ends of a span."""

    anchorUuid: str | None = None
    uuids: list[str] | None = None
    headUuid: str | None = None
    tailUuid: str | None = None


class Compaction(Struct):
    preservedMessages: Preserved | None = None
    preservedSegment: Preserved | None = None


class Microcompaction(Struct):
    compactedToolIds: list[str] | None = None


class Replacement(Struct):
    toolUseId: str | None = None
    replacement: Any = None


class Notice(Struct):
    """A boundary, an error, a content replacement or a forked subagent's reference to its parent."""

    logicalParentUuid: str | None = None
    compactMetadata: Compaction | None = None
    microcompactMetadata: Microcompaction | None = None
    replacements: list[Replacement] | None = None
    parentLastUuid: str | None = None
    error: Any = None
    apiErrorStatus: Any = None


class Params(Body):
    betas: list[str] | None = None


class Marking(Struct):
    path: list[str | int] | None = None
    value: Any = None


class ApiRequest(Struct):
    id: str
    querySource: str | None = None
    shapeHash: str | None = None
    params: Params | None = None
    base: str | None = None
    keep: Count | None = None
    tail: list[str] | None = None
    cacheControl: list[Marking] | None = None


class Shape(Struct):
    system: list[Any] | str | None = None
    tools: list[Json] | None = None


class ShapeRecord(Struct):
    shapeHash: str
    shape: Shape


class Blob(Struct):
    hash: str
    message: Json


class _Run(Struct):
    last: str | None = None
    agentId: str | None = None


class _Runs(Struct):
    runs: list[_Run] | None = None


class Asked(Struct):
    model: str | None = None
    context: _Runs | None = field(name="from", default=None)

    @property
    def follows(self) -> str | None:
        """The last record of the conversation that was sent along."""
        runs = (self.context and self.context.runs) or ()
        return next((run.last for run in runs if run.agentId != "model-calls"), None)


class Answered(Struct):
    requestId: str | None = None
    usage: Counts | None = None


class ModelCall(Struct):
    """An attachment that logs one half of a side call, such as a compaction's summarising."""

    source: str | None = None
    sent: Asked | None = None
    came: Answered | None = None
