"""Find the prefix that a first request could have shared with another conversation, and why it did not."""

from collections import Counter
from typing import Literal, NamedTuple

from inspector.tracker.cache import NEGLIGIBLE, NEGLIGIBLE_AUTOMATIC, CacheResult, is_cold, never_marked
from inspector.tracker.conversations.conversation import Conversation
from inspector.tracker.edits import Change, common_stretch, nature_in_place, overlap
from inspector.tracker.prompt import DigestMemo, Node, Place, Segment

# How many kinds of prompt a server can interleave and still have each compared with its like.
_KINDS_KEPT = 32
# A difference is small if it is at most a line or two, or a tenth of what the requests have in common.
_SMALL_BYTES = 256
_SMALL_SHARE = 0.1
# A last block up to this size is a question, of which too little could be shared to matter.
_QUESTION_BYTES = 512
# Where a log has no time of the first byte, a response is taken to need this many seconds to begin.
_FIRST_BYTE = 3

Obstacle = Literal["differs", "together", "no marker", "marker too late", "markers ignored"]


class MissedShare(NamedTuple):
    """What a first request paid for although another conversation had just sent it."""

    obstacle: Obstacle
    lost_tokens: int
    at: Place | None = None
    change: Change | None = None
    run: int = 2
    """How many conversations running, the first included, have failed to share at this place."""


class _Difference(NamedTuple):
    """The first place at which two prompts differ, where they go on alike after it."""

    node: Node
    change: Change
    offset: int
    """The byte at which it begins."""
    size: int


class _Likeness(NamedTuple):
    """How far two prompts are alike."""

    same: Node
    """The end of what is identical."""
    difference: _Difference | None
    end: int
    """The byte up to which they are alike, but for the difference."""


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
        missed = None
        for index, other in enumerate(self._recent):
            before = other.conversation.previous
            if before is None or before.route.scope != served.route.scope or is_cold(before, served.request):
                continue
            likeness = self._likeness(served, before)
            if likeness.end < served.request.head.tip.offset / 2 or served.token_map.at(likeness.end) <= NEGLIGIBLE:
                continue
            missed = _missed(served, before, likeness)
            if missed and other.missed and _place_of(missed) == _place_of(other.missed):
                missed = missed._replace(run=other.missed.run + 1)
            if served.request.answered:
                del self._recent[index]
            break
        if served.request.answered:
            self._recent = [_Opening(conversation, missed), *self._recent[: _KINDS_KEPT - 1]]
        return missed

    def _likeness(self, served: CacheResult, before: CacheResult) -> _Likeness:
        tip = served.tip
        old_tip = before.tip.up_to(tip.depth)
        same = tip.shared_with(old_tip)
        old, new = old_tip.after(same.depth), tip.after(same.depth)
        if served.token_map.at(tip.offset) - served.read <= NEGLIGIBLE:
            # It lost nothing, so there is no need to read any text.
            return _Likeness(same, None, same.offset)
        difference, end = _reordered_tools(old, new), same.offset
        for was, now in zip(old, new, strict=False):
            is_reordered = difference and difference.change.nature == "tool order" and now.segment.part == "tools"
            if was.segment.digest == now.segment.digest or is_reordered:
                end = now.offset
                continue
            if now is tip and now.segment.size <= _QUESTION_BYTES:
                break
            found, alike_until = self._difference(was.segment, now, tip.offset)
            # The same id or clock can stand in several places. Any other second difference ends what is alike.
            if found is None or (difference and not found.change.nature == difference.change.nature != "text"):
                break
            difference, end = difference or found, alike_until
            if end < now.offset:
                break
        if difference is not None and not _is_small(difference, end):
            return _Likeness(same, None, same.offset)
        return _Likeness(same, difference, end)

    def _difference(self, was: Segment, node: Node, prompt_bytes: int) -> tuple[_Difference | None, int]:
        """How a segment differs, and the byte up to which it is alike but for that."""
        now, start = node.segment, node.parent.offset
        limit = max(_SMALL_BYTES, int(prompt_bytes * _SMALL_SHARE))
        if (was.role, was.kind, was.name) != (now.role, now.kind, now.name):
            return None, start
        if was.part != "messages" and was.opening != now.opening and abs(was.size - now.size) > limit:
            return None, start
        old, new = self._memo.text(was) or "", self._memo.text(now) or ""
        shared, scale = overlap(old, new), now.size / max(len(new), 1)
        offset, size = start + int(shared.start * scale), int((len(new) - shared.start - shared.end) * scale)
        change = Change(nature_in_place(was, now, self._memo), was, now)
        if change.nature != "text":
            return _Difference(node, change, offset, min(size, _SMALL_BYTES)), node.offset
        if size <= limit:
            return _Difference(node, change, offset, size), node.offset
        # One block can hold a clock, a long fixed text and the user's question.
        stretch = common_stretch(old, new, shared.start + _SMALL_BYTES)
        if not stretch or stretch.start > shared.start + 2 * _SMALL_BYTES:
            return None, start
        size = int(max(stretch.start - shared.start, 0) * scale)
        return _Difference(node, change, offset, size), start + int(stretch.stop * scale)


def _place_of(missed: MissedShare) -> tuple[Obstacle, Place | None]:
    """Tools in another order first differ at another place each time."""
    is_reordered = missed.change is not None and missed.change.nature == "tool order"
    return missed.obstacle, None if is_reordered else missed.at


def _reordered_tools(old: list[Node], new: list[Node]) -> _Difference | None:
    if not old or not new or new[0].segment.part != "tools":
        return None
    was, now = (Counter(node.segment.digest for node in nodes if node.segment.part == "tools") for nodes in (old, new))
    if was != now:
        return None
    return _Difference(new[0], Change("tool order", old[0].segment, new[0].segment), new[0].parent.offset, 0)


def _is_small(difference: _Difference, end: int) -> bool:
    node = difference.node
    # With nothing alike in it or after it, it is only the question that each conversation asks for itself.
    is_question = node.segment.part == "messages" and end <= node.offset and 2 * difference.size > node.segment.size
    is_question = is_question or (node.segment.part == "messages" and end - node.parent.offset <= _SMALL_BYTES)
    return not is_question and difference.size <= max(_SMALL_BYTES, end * _SMALL_SHARE)


def started_together(served: CacheResult, before: CacheResult) -> bool:
    """Whether either request was sent before the other's entries could be read."""
    now, then = served.request, before.request
    if now.time is None or then.time is None:
        return False
    earlier = then if then.time <= now.time else now
    return abs(now.time - then.time) < (earlier.first_byte or _FIRST_BYTE)


def _missed(served: CacheResult, before: CacheResult, likeness: _Likeness) -> MissedShare | None:
    tokens_at = served.token_map.at
    if tokens_at(likeness.end) < served.route.rules.minimum and not served.write:
        return None
    if never_marked(served):
        lost = tokens_at(likeness.end)
        return MissedShare("no marker", lost) if lost > NEGLIGIBLE_AUTOMATIC else None
    if served.route.rules.kind == "marker":
        return _missed_at_markers(served, before, likeness)
    difference = likeness.difference
    if difference is not None:
        lost = tokens_at(likeness.end - difference.size) - max(served.read, tokens_at(_rendered_at(served, difference)))
        if lost > NEGLIGIBLE:
            return MissedShare("differs", lost, difference.node.place, difference.change)
    lost = tokens_at(likeness.same.offset) - served.read
    return MissedShare("together", lost) if lost > NEGLIGIBLE_AUTOMATIC and _raced(served, before, lost) else None


def _rendered_at(served: CacheResult, difference: _Difference) -> int:
    """The byte at which the server meets a difference. Most chat templates put the system prompt before the tools."""
    if not served.route.rules.system_first or difference.node.segment.part != "system":
        return difference.offset
    return difference.offset - sum(tool.size for tool in served.request.head.segments("tools"))


def _raced(served: CacheResult, before: CacheResult, lost: int) -> bool:
    """Whether the other request could not read that prefix either, and was still under way."""
    is_known = served.predicted < served.read + lost / 2 or (served.request.usage and not before.request.first_byte)
    return bool(is_known) and before.read <= served.read + NEGLIGIBLE and started_together(served, before)


def _missed_at_markers(served: CacheResult, before: CacheResult, likeness: _Likeness) -> MissedShare | None:
    difference = likeness.difference
    marked = [node for node, _ in served.markers if node.offset <= likeness.end]
    if marked and (lost := _cached_up_to(served, marked[-1]) - served.read) > NEGLIGIBLE:
        if difference is not None and difference.node.depth <= marked[-1].depth:
            return MissedShare("differs", lost, difference.node.place, difference.change)
        if _raced(served, before, lost):
            return MissedShare("together", lost)
        usage = served.request.usage
        if usage is not None and usage.write == 0 and not (served.read or before.read or before.write):
            return MissedShare("markers ignored", lost) if lost > served.route.rules.minimum else None
        return None
    same = likeness.same
    lost = served.token_map.at(same.offset) - served.read
    if lost > NEGLIGIBLE_AUTOMATIC and same.depth >= served.request.head.tip.depth and served.request.markers_logged:
        return MissedShare("marker too late", lost, same.place)
    return None


def _cached_up_to(served: CacheResult, marker: Node) -> int:
    if marker is served.markers[-1][0] and served.write:
        return served.read + served.write
    return served.token_map.at(marker.offset)
