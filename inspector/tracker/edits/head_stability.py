"""Follow the tools and the system prompt of one conversation."""

from copy import copy
from functools import lru_cache, partial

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

    def earlier_by(self, requests: int) -> "HeadState":
        """As it was so many requests before, all of which had the same head."""
        tools = replace(self.tools, request=self.tools.request - requests)
        return HeadState(tools, self.system, self.fingerprint, self.version)


class PackedStability(Struct, frozen=True, gc=False):
    """The counts of a `HeadStability`, without the head, from which the rest follows."""

    requests: int
    version: int
    tools: ToolSchemaTracker | None
    system: ChangeRecord | None
    """Each is None if it has never changed."""


class FirstHeads:
    """The records that the conversations of one log start with. Many open with the same head, and share them."""

    def __init__(self, window: int) -> None:
        self.window = window
        self.records_after = lru_cache(RECENT_HEADS)(partial(_after_first_head, window))


class HeadStability:
    """One conversation's records, which are its own from its second request on."""

    __slots__ = ("_first_heads", "_own", "_shared")

    def __init__(self, first_heads: FirstHeads) -> None:
        self._first_heads = first_heads
        self._shared: _Records | None = None
        self._own: _Records | None = None

    def add(self, head: Head) -> HeadState:
        if self._own is None and self._shared is None:
            self._shared, state = self._first_heads.records_after(head)
            return state
        return (self._own or self._make_own()).add(head)

    def preview(self, head: Head) -> HeadState:
        """As `add`, for a request that may yet fail, and so leaves no trace."""
        return self._copy().add(head)

    def repeat(self, times: int) -> None:
        """Count requests that have the latest head."""
        (self._own or self._make_own()).tools.repeat(times)

    def state(self, head: Head) -> HeadState:
        """As of the latest request, which had this head."""
        return (self._own or self._make_own()).state(head)

    def packed(self) -> PackedStability:
        records = self._own or self._shared or _Records(self._first_heads.window)
        tools = records.tools if records.tools.has_changed else None
        system = records.system.track
        if system is not None and system.changes:
            was, now = (segment and segment.without_text() for segment in (system.was, system.now))
            system = replace(system, was=was, now=now)
        else:
            system = None
        return PackedStability(records.tools.report().request, records.prefix.version, tools, system)

    def unpack(self, packed: PackedStability, head: Head) -> None:
        """For a new one: go on from where the packed one stood, which had that head last."""
        records = self._make_own()
        records.add(head)
        records.tools.repeat(packed.requests - 1)
        records.tools = packed.tools or records.tools
        records.system.track = packed.system or records.system.track
        records.prefix.version = packed.version

    def _make_own(self) -> "_Records":
        self._own = self._copy()
        self._shared = None
        return self._own

    def _copy(self) -> "_Records":
        records = self._own or self._shared
        return records.copy() if records else _Records(self._first_heads.window)


class _Records:
    """The tools and the system prompt are compared only when the stable prefix says that the head changed."""

    __slots__ = ("_sent_tools", "prefix", "system", "tools")

    def __init__(self, window: int) -> None:
        self.prefix = StablePrefix()
        self.tools = ToolSchemaTracker(window)
        self.system = PromptHashTracker()
        self._sent_tools: tuple[Message, ...] | None = None

    def copy(self) -> "_Records":
        other = _Records.__new__(_Records)
        other.prefix = copy(self.prefix)
        other.tools = copy(self.tools)
        other.system = copy(self.system)
        other._sent_tools = self._sent_tools
        return other

    def add(self, head: Head) -> HeadState:
        # A head that is not logged has not thereby changed.
        changed = _has_logged_part(head) and self.prefix.adopt(head)
        if changed and head.tools is not None and head.tools != self._sent_tools:
            self._track_tools(head)
        else:
            self.tools.repeat()
        if changed and head.system is not None:
            self.system.check(head.segments("system"), self.tools.report().request)
        return self.state(head)

    def state(self, head: Head) -> HeadState:
        report = self.tools.report()
        if head.tools is None and report.tools:
            report = ToolReport(request=report.request, window=report.window)
        system = None if head.system is None else self.system.track
        fingerprint = self.prefix.fingerprint if _has_logged_part(head) else None
        return HeadState(report, system, fingerprint or None, self.prefix.version)

    def _track_tools(self, head: Head) -> None:
        tools = tuple(head.segments("tools"))
        if self.tools.report().request:
            self.tools.track(tools)
        else:
            self.tools = copy(_after_first_tools(tools, self.tools.window))
        self._sent_tools = head.tools


def _has_logged_part(head: Head) -> bool:
    return head.tools is not None or head.system is not None


def _after_first_head(window: int, head: Head) -> tuple[_Records, HeadState]:
    records = _Records(window)
    return records, records.add(head)


@lru_cache(RECENT_HEADS)
def _after_first_tools(tools: tuple[Segment, ...], window: int) -> ToolSchemaTracker:
    """Conversations whose system prompts differ still open with the same tools, and can share those records."""
    tracker = ToolSchemaTracker(window)
    tracker.track(tools)
    return tracker
