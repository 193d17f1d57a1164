"""What is known about a request that lost something."""

from msgspec import Struct

from inspector.tracker.cache import (
    NEGLIGIBLE,
    NEGLIGIBLE_AUTOMATIC,
    CacheResult,
    Spans,
    lost_beyond,
    sends_markers,
    size_of,
    too_short,
)
from inspector.tracker.conversations import Conversation
from inspector.tracker.edits import Edit

# These choose how the cache is modelled, and invalidate nothing.
_NOT_SETTINGS = ("keep_thinking", "cache_lifetime")
# The size of the head is interpolated, so a read of just the head can seem this much larger.
_HEAD_ERROR = 1.5


class Evidence(Struct, frozen=True):
    """A request beside its conversation's previous one."""

    served: CacheResult
    previous: CacheResult
    conversation: Conversation
    edits: tuple[Edit, ...]
    compacted: bool
    spans: Spans
    lost: int
    divergence: int
    """The tokens before the earliest edit."""
    displaced: int
    """The lost tokens that lie after it."""
    idle: float | None
    interrupted: bool
    """A side call came in between."""

    @property
    def predicted_loss(self) -> int:
        return self.lost if self.served.as_predicted else lost_beyond(self.served.predicted, self.spans)

    @property
    def rounding(self) -> int:
        """The most that an append can lose to this cache's steps."""
        return self.served.route.rules.rounding or NEGLIGIBLE_AUTOMATIC

    @property
    def read_only_the_head(self) -> bool:
        head = self.served.token_map.at(self.served.request.head.tip.offset)
        return self.served.read <= head * _HEAD_ERROR + NEGLIGIBLE

    @property
    def invalidating_settings(self) -> list[str]:
        """The changed settings that the cache depends on, if the read stopped where they say it must."""
        served, rules = self.served, self.served.route.rules
        if served.read > served.predicted + NEGLIGIBLE_AUTOMATIC and not self.read_only_the_head:
            return []
        relevant = (*rules.tool_settings, *rules.system_settings, *rules.message_settings)
        return [name for name in changed_settings(served, self.previous) if name in relevant]

    @property
    def unmarked_history(self) -> int:
        """The repeated tokens that lay after the previous request's last marker, where the read got that far."""
        served, previous = self.served, self.previous
        cached = previous.read + previous.write
        if not cached or served.read < cached - NEGLIGIBLE or not self._cached_only_to_an_inner_marker:
            return 0
        if not self.edits:
            return min(size_of(previous), size_of(served)) - served.read
        # The last message may be meant to change, which is why it is left unmarked.
        settled = previous.token_map.at(previous.tip.before_last_message().offset)
        return min(max(settled, self.divergence) - served.read, self.lost)

    @property
    def _cached_only_to_an_inner_marker(self) -> bool:
        """Of the previous request. An unknown model shows that it honours markers by reporting a write."""
        previous, request = self.previous, self.previous.request
        if not request.markers_logged or previous.route.implicit:
            return False
        if previous.markers:
            return previous.markers[-1][0] is not previous.tip
        if previous.route.rules.family != "other" or not self.conversation.has_written:
            return False
        marks_end = request.automatic_marker is not None or any(
            marker.count_before == request.history.depth for marker in request.history.markers
        )
        stops_there = self.served.read <= previous.read + previous.write + NEGLIGIBLE
        return sends_markers(request) and not marks_end and stops_there

    @property
    def marked_only_throwaways(self) -> bool:
        """Whether every marker on the previous request's messages sat on closing text that never came back."""
        served, previous = self.served, self.previous
        marked = [node for node, _ in previous.markers if node.segment.part == "messages"]
        if not marked or not self.edits or not previous.request.markers_logged or previous.route.implicit:
            return False
        if self.compacted or self.edits[-1].moved_text:
            return False
        gone = {node.key for edit in self.edits if edit.kind != "compaction" for node in edit.removed}
        return (
            all(node.key in gone for node in marked)
            and served.shared.segment.part == "messages"
            # Throwaway text is a block or two at the very end.
            and served.shared.depth >= marked[0].depth - 2
            and served.tip.depth > previous.tip.depth
            and self.read_only_the_head
        )


def divergence_of(served: CacheResult, edits: tuple[Edit, ...], spans: Spans) -> int:
    """The tokens before the earliest edit, with the unchanged start of a segment that changed in place."""
    if not edits:
        return spans[0][1]
    if edits[0].changed_in_place():
        return min(spans[0][1], served.token_map.at(edits[0].added[0].offset))
    return served.token_map.at(served.tip.up_to(edits[0].depth).offset)


def changed_settings(served: CacheResult, previous: CacheResult) -> list[str]:
    if served.route is previous.route:
        return []
    if served.request.rebuilt_by != previous.request.rebuilt_by:
        # One way of rebuilding a request knows settings that the other does not.
        return []
    old, new = previous.route.settings, served.route.settings
    return sorted(name for name in {*old, *new} if old.get(name) != new.get(name) and name not in _NOT_SETTINGS)


def markers_ignored(served: CacheResult) -> bool:
    """Whether markers on enough text were sent, and usage says that nothing was read or written."""
    request = served.request
    if served.read or request.usage is None or request.usage.write != 0:
        return False
    return request.markers_logged and not served.route.implicit and bool(served.markers) and not too_short(served)
