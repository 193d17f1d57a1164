"""Follow the tools and the system prompt of one conversation."""

from copy import copy
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.edits.stability import ChangeRecord, PromptHashTracker, ToolReport, ToolSchemaTracker
from inspector.tracker.prompt import RECENT_HEADS, Head, Message, Segment, StablePrefix


class HeadState(Struct, frozen=True, gc=False):
    """How stable the head has been, as of one request. A part that the request's log lacks is empty."""

    tools: ToolReport
    system: ChangeRecord | None
    fingerprint: str | None
    version: int


class PackedStability(Struct, frozen=True, gc=False):
    """The counts of a `HeadStability`, without the head, from which the rest follows."""

    requests: int
    version: int
    tools: ToolSchemaTracker | None
    system: ChangeRecord | None
    """Each is None if it has never changed."""


class HeadStability:
    """Its tools and system prompt are compared only when the stable prefix says that the head changed."""

    __slots__ = ("_prefix", "_sent_tools", "_system", "_tools")

    def __init__(self, window: int) -> None:
        self._prefix = StablePrefix()
        self._tools = ToolSchemaTracker(window)
        self._system = PromptHashTracker()
        self._sent_tools: tuple[Message, ...] | None = None

    def packed(self) -> PackedStability:
        report, system = self._tools.report(), self._system.track
        tools = self._tools if self._tools.has_changed else None
        if system is not None and system.changes:
            was, now = (segment and segment.without_text() for segment in (system.was, system.now))
            system = replace(system, was=was, now=now)
        else:
            system = None
        return PackedStability(report.request, self._prefix.version, tools, system)

    def unpack(self, packed: PackedStability, head: Head) -> None:
        """For a new one: go on from where the packed one stood, which had that head last."""
        self.add(head)
        self._tools.repeat(packed.requests - 1)
        self._tools = packed.tools or self._tools
        self._system.track = packed.system or self._system.track
        self._prefix.version = packed.version

    def preview(self, head: Head) -> HeadState:
        """As `add`, for a request that may yet fail, and so leaves no trace."""
        other = copy(self)
        other._prefix, other._tools, other._system = copy(self._prefix), copy(self._tools), copy(self._system)
        return other.add(head)

    def add(self, head: Head) -> HeadState:
        # A head that is not logged has not thereby changed.
        is_logged = head.tools is not None or head.system is not None
        changed = is_logged and self._prefix.adopt(head)
        if changed and head.tools is not None and head.tools != self._sent_tools:
            self._track_tools(head)
        else:
            self._tools.repeat()
        report = self._tools.report()
        if changed and head.system is not None:
            self._system.check(head.segments("system"), report.request)
        if head.tools is None and report.tools:
            report = ToolReport(request=report.request, window=report.window)
        system = None if head.system is None else self._system.track
        fingerprint = self._prefix.fingerprint if is_logged else None
        return HeadState(report, system, fingerprint or None, self._prefix.version)

    def repeat(self, times: int) -> None:
        """Count requests that have the latest head."""
        self._tools.repeat(times)

    def _track_tools(self, head: Head) -> None:
        tools = tuple(head.segments("tools"))
        if self._tools.report().request:
            self._tools.track(tools)
        else:
            self._tools = copy(_after_first_request(tools, self._tools.window))
        self._sent_tools = head.tools


@lru_cache(RECENT_HEADS)
def _after_first_request(tools: tuple[Segment, ...], window: int) -> ToolSchemaTracker:
    """The conversations of a server open with the same tools, and can share those records."""
    tracker = ToolSchemaTracker(window)
    tracker.track(tools)
    return tracker
