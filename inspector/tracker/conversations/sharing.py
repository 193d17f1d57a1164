"""Find the prefix that a first request could have shared with another conversation, and why it did not."""

from typing import Literal, NamedTuple

from inspector.tracker.cache import NEGLIGIBLE, NEGLIGIBLE_AUTOMATIC, CacheResult, is_cold, never_marked
from inspector.tracker.conversations.conversation import Conversation
from inspector.tracker.conversations.shared_prefix import Difference, SharedPrefix, shared_prefix
from inspector.tracker.edits import Change
from inspector.tracker.prompt import DigestMemo, Node, Place

# Two conversations that differ may be two tests, or two agents. A third that differs there too makes it a pattern.
PATTERN = 3
# How many kinds of prompt a server can interleave and still have each compared with its like.
_KINDS_KEPT = 32
# Where a log has no time of the first byte, a response is taken to need this many seconds to begin.
_FIRST_BYTE = 3

Obstacle = Literal["differs", "together", "no marker", "marker too late", "markers ignored", "not served", "cache key"]


class MissedShare(NamedTuple):
    """What a first request paid for although another conversation had just sent it."""

    obstacle: Obstacle
    lost_tokens: int
    at: Place | None = None
    change: Change | None = None
    run: int = 2
    """How many conversations running, the first included, have failed to share at this place."""

    @property
    def place(self) -> tuple[Obstacle, Place | None]:
        """Other lists of tools first differ at another tool each time."""
        is_tool_list = self.change is not None and self.change.nature in ("tool order", "tool added", "tool removed")
        return self.obstacle, None if is_tool_list else self.at


class _Opening(NamedTuple):
    conversation: Conversation
    missed: MissedShare | None


class Openings:
    """The latest conversation of each kind of prompt, to compare the next first request with."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._recent: list[_Opening] = []

    def compare(self, conversation: Conversation, served: CacheResult) -> MissedShare | None:
        """Take a conversation's first request. An answered one takes the place of the one that it resembles."""
        if not served.request.head.logged or served.prompt <= NEGLIGIBLE:
            return None
        other, before, shared = self._closest(served) or (None, None, None)
        missed = _missed(served, before, shared) if before and shared else None
        if missed and other and other.missed and missed.place == other.missed.place:
            missed = missed._replace(run=other.missed.run + 1)
        if served.request.answered:
            kept = [opening for opening in self._recent if opening is not other]
            self._recent = [_Opening(conversation, missed or _running_clock(other)), *kept[: _KINDS_KEPT - 1]]
        return missed if missed and shared and (missed.run >= PATTERN or _is_plain(missed, shared, served)) else None

    def _closest(self, served: CacheResult) -> tuple[_Opening, CacheResult, SharedPrefix] | None:
        """A live conversation with the same head or, failing that, the latest with most of it."""
        head = served.request.head.tip
        live = [
            (opening, before)
            for opening in self._recent
            if not opening.conversation.is_packed
            and (before := opening.conversation.previous) is not None
            and (before.route.scope == served.route.scope or _only_keyed_apart(opening.conversation, before, served))
            and not is_cold(before, served.request)
        ]
        live.sort(
            key=lambda each: (each[1].route.scope != served.route.scope, each[1].request.head.tip.key != head.key)
        )
        for opening, before in live:
            shared = shared_prefix(before.tip, served.tip, self._memo)
            in_common = shared.end - (shared.difference.size if shared.difference else 0)
            is_alike = shared.end >= head.offset / 2 or shared.is_stamped
            if is_alike and served.token_map.at(max(in_common, 0)) > NEGLIGIBLE:
                return opening, before, shared
        return None


def _running_clock(other: _Opening | None) -> MissedShare | None:
    """Conversations that start within one tick of a clock share their prefix, and the clock is still there."""
    missed = other.missed if other else None
    return missed if missed and missed.change and missed.change.nature == "clock" else None


def _only_keyed_apart(other: Conversation, before: CacheResult, served: CacheResult) -> bool:
    """A key for each conversation is usual. One for each single question leaves nothing that could ever be read."""
    is_single = other.listed == 1 and served.request.thread is None
    same_head = before.request.head.tip.key == served.request.head.tip.key
    return is_single and same_head and before.route.scope[:2] == served.route.scope[:2]


def _is_plain(missed: MissedShare, shared: SharedPrefix, served: CacheResult) -> bool:
    """Whether two conversations are enough to show it. A cache that promises nothing misses now and then."""
    if missed.obstacle == "not served":
        return served.route.rules.promised and served.request.markers_logged
    return shared.differs_little and missed.obstacle != "cache key"


def started_together(served: CacheResult, before: CacheResult) -> bool:
    """Whether either request was sent before the other's entries could be read."""
    now, then = served.request, before.request
    if now.time is None or then.time is None:
        return False
    earlier = then if then.time <= now.time else now
    return abs(now.time - then.time) < (earlier.first_byte or _FIRST_BYTE)


def _missed(served: CacheResult, before: CacheResult, shared: SharedPrefix) -> MissedShare | None:
    alike = served.token_map.at(shared.end) - _size(served, shared.difference)
    if alike < served.route.rules.minimum and not served.write:
        return None
    if never_marked(served):
        return MissedShare("no marker", alike) if alike > NEGLIGIBLE_AUTOMATIC else None
    if before.route.scope != served.route.scope:
        lost = served.token_map.at(shared.same.offset)
        is_reported = served.request.usage is not None and served.request.usage.read == 0
        return MissedShare("cache key", lost) if is_reported and lost > NEGLIGIBLE_AUTOMATIC else None
    by_kind = _missed_at_markers if served.route.rules.kind == "marker" else _missed_automatically
    return by_kind(served, before, shared) or _not_served(served)


def _not_served(served: CacheResult) -> MissedShare | None:
    """Nothing stood in the way, and still usage shows that nothing was read."""
    lost = min(served.predicted, served.prompt) - served.read
    return MissedShare("not served", lost) if served.read <= NEGLIGIBLE and lost > NEGLIGIBLE_AUTOMATIC else None


def _missed_automatically(served: CacheResult, before: CacheResult, shared: SharedPrefix) -> MissedShare | None:
    if (difference := shared.difference) is not None:
        alike = served.token_map.at(shared.end) - _size(served, difference)
        lost = alike - max(served.read, served.token_map.at(_rendered_at(served, difference)))
        # Questions are meant to differ, and a form that they are put in is soon over.
        if lost > (NEGLIGIBLE_AUTOMATIC if difference.node.segment.part == "messages" else NEGLIGIBLE):
            return MissedShare("differs", lost, difference.node.place, difference.change)
    lost = served.token_map.at(shared.same.offset) - served.read
    return MissedShare("together", lost) if lost > NEGLIGIBLE_AUTOMATIC and _raced(served, before, lost) else None


def _size(served: CacheResult, difference: Difference | None) -> int:
    if difference is None:
        return 0
    return served.token_map.at(difference.offset + difference.size) - served.token_map.at(difference.offset)


def _rendered_at(served: CacheResult, difference: Difference) -> int:
    """The byte at which the server meets a difference. Most chat templates put the system prompt before the tools."""
    part, head = difference.node.segment.part, served.request.head
    if not served.route.rules.system_first or part == "messages":
        return difference.offset
    if part == "system":
        return difference.offset - sum(tool.size for tool in head.segments("tools"))
    return difference.offset + sum(block.size for block in head.segments("system"))


def _raced(served: CacheResult, before: CacheResult, lost: int) -> bool:
    """Whether the other request could not read that prefix either, and was still under way."""
    if before.read > served.read + NEGLIGIBLE or not started_together(served, before):
        return False
    # With the time of the first byte, the cache model predicts the miss. Without it, usage has to show one.
    return served.predicted < served.read + lost / 2 or not before.request.first_byte


def _missed_at_markers(served: CacheResult, before: CacheResult, shared: SharedPrefix) -> MissedShare | None:
    marked = [node for node, _ in served.markers if node.offset <= shared.end]
    unread = _cached_up_to(served, marked[-1]) - served.read if marked else 0
    difference = shared.difference
    if difference is not None and marked and difference.node.depth <= marked[-1].depth:
        lost = unread - _size(served, difference)
        return MissedShare("differs", lost, difference.node.place, difference.change) if lost > NEGLIGIBLE else None
    if unread > NEGLIGIBLE:
        if _raced(served, before, unread):
            return MissedShare("together", unread)
        usage = served.request.usage
        is_ignored = usage is not None and usage.write == 0 and not (served.read or before.read or before.write)
        return MissedShare("markers ignored", unread) if is_ignored and unread > served.route.rules.minimum else None
    same, request = shared.same, served.request
    lost = served.token_map.at(same.offset) - served.read
    if lost > NEGLIGIBLE_AUTOMATIC and same.depth >= request.head.tip.depth and request.markers_logged:
        return MissedShare("marker too late", lost, same.place)
    if difference is not None and request.markers_logged:
        # The marker stands beyond all that is alike, so it takes both a move and a marker of its own.
        lost = served.token_map.at(shared.end) - _size(served, difference) - served.read
        if lost > NEGLIGIBLE_AUTOMATIC and (shared.end >= request.head.tip.offset or shared.is_stamped):
            return MissedShare("differs", lost, difference.node.place, difference.change)
    return None


def _cached_up_to(served: CacheResult, marker: Node) -> int:
    if marker is served.markers[-1][0] and served.write:
        return served.read + served.write
    return served.token_map.at(marker.offset)
