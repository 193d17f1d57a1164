"""How far the prompts of two conversations are alike, allowing for a few places at which they differ."""

from typing import NamedTuple

from inspector.tracker.conversations.likeness import nearly_the_same_size
from inspector.tracker.edits import (
    PROBE_CHARACTERS,
    Change,
    Nature,
    common_stretch,
    nature_in_place,
    nature_of,
    overlap,
)
from inspector.tracker.prompt import DigestMemo, Node, Segment

# A difference is small if it is at most a line or two, or a tenth of what the prompts have in common.
_SMALL_BYTES = 256
_SMALL_SHARE = 0.1
# Around a larger difference, a block must keep about 1,000 tokens to count as the same block.
_LEAST_KEPT = 4096
# A last block up to this size is a question, of which too little could be shared to matter.
_QUESTION_BYTES = 512
# A template has a few fields, such as a name, a date and a folder. A block that differs in more is another text.
_FIELDS = 8


class Difference(NamedTuple):
    """The first place at which two prompts differ."""

    node: Node
    change: Change
    offset: int
    """The byte at which it begins."""
    size: int


class SharedPrefix(NamedTuple):
    """What a prompt has in common with an earlier one."""

    same: Node
    """The end of what is identical."""
    difference: Difference | None
    end: int
    """The byte up to which they are alike, but for the difference."""

    @property
    def is_stamped(self) -> bool:
        """Whether they differ in a clock or an id, which no author means as other instructions."""
        return self.difference is not None and self.difference.change.nature in ("clock", "date", "id")

    @property
    def differs_little(self) -> bool:
        return self.difference is None or self.difference.size <= max(_SMALL_BYTES, self.end * _SMALL_SHARE)


def shared_prefix(earlier: Node, tip: Node, memo: DigestMemo) -> SharedPrefix:
    same = tip.shared_with(earlier.up_to(tip.depth))
    new = tip.after(same.depth)
    # The earlier prompt may have more tools, but all its later turns are of no use.
    old = earlier.up_to(2 * tip.depth).after(same.depth)
    difference, end = None, same.offset
    if (other_tools := _other_tools(old, new)) is not None:
        old, new = ([node for node in nodes if node.segment.part != "tools"] for nodes in (old, new))
        difference, end = other_tools, new[0].parent.offset if new else tip.offset
    for was, now in zip(old, new, strict=False):
        if was.segment.digest == now.segment.digest:
            end = now.offset
            continue
        if now is tip and now.segment.size <= _QUESTION_BYTES:
            break
        found = _difference(was.segment, now, memo) or _before_a_document(now, old, new)
        if found is None or (difference and not _is_another_field(difference, found[0])):
            break
        difference, end = difference or found[0], found[1]
        if end < now.offset:
            break
    return SharedPrefix(same, difference, end)


def _before_a_document(node: Node, old: list[Node], new: list[Node]) -> tuple[Difference, int] | None:
    """Another block altogether is only a difference where a long one that both have follows it, as in one question."""
    after = node.depth - new[0].depth + 1
    if after >= min(len(old), len(new)):
        return None
    was, following = old[after - 1].segment, new[after].segment
    if following.size < _LEAST_KEPT or following.digest != old[after].segment.digest or was.role == "assistant":
        return None
    return Difference(node, Change("text", was, node.segment), node.parent.offset, node.segment.size), node.offset


def _middle_line(text: str) -> str:
    """The start of it. Naming a change is slow, and where this is gone it was neither of ids nor of order."""
    start = text.rfind("\n", 0, len(text) // 2) + 1
    if len(text) // 2 - start > _SMALL_BYTES:
        start = len(text) // 2
    return text[start : start + PROBE_CHARACTERS].partition("\n")[0]


def _is_another_field(first: Difference, second: Difference) -> bool:
    """The same id or clock can stand anywhere again, and a head can have several fields. All else ends the match."""
    if first.change.nature == second.change.nature != "text":
        return True
    return second.node.segment.part != "messages" and max(first.size, second.size) <= _SMALL_BYTES


def _other_tools(old: list[Node], new: list[Node]) -> Difference | None:
    """Lists of tools that differ in more than the text of some of them."""
    was, now = ([node.segment for node in nodes if node.segment.part == "tools"] for nodes in (old, new))
    if not new or [tool.name for tool in was] == [tool.name for tool in now]:
        return None
    known = {tool.digest for tool in was}
    added = sum(tool.size for tool in now if tool.digest not in known)
    nature: Nature = "tool added" if added else "tool order"
    if len(now) < len(was):
        nature = "tool removed"
    change = Change(nature, was[0] if was else None, now[0] if now else None)
    # Another choice of tools may be another agent, so it is never small.
    size = 0 if nature == "tool order" else sum(tool.size for tool in max(was, now, key=len))
    return Difference(new[0], change, new[0].parent.offset, size)


def _difference(was: Segment, node: Node, memo: DigestMemo) -> tuple[Difference, int] | None:
    """How a block differs, and the byte up to which it is alike but for that. None for another block altogether."""
    now, start = node.segment, node.parent.offset
    if (was.role, was.kind, was.name) != (now.role, now.kind, now.name):
        return None
    old, new = memo.text(was) or "", memo.text(now) or ""
    shared, scale = overlap(old, new), now.size / max(len(new), 1)
    offset = start + int(shared.start * scale)
    changed = len(new) - shared.start - shared.end
    if changed <= _SMALL_BYTES or (nearly_the_same_size(was.size, now.size) and _middle_line(old) in new):
        nature = nature_in_place(was, now, memo)
        if changed <= _SMALL_BYTES or nature != "text":
            return Difference(node, Change(nature, was, now), offset, min(changed, _SMALL_BYTES)), node.offset
    # One block can hold a name, a clock, a long fixed text and the user's question.
    if fixed := _fixed_texts(old, new, shared.start):
        first_old, first_new = fixed[0]
        nature = nature_of(old[: first_old.stop], new[: first_new.stop])
        stop = fixed[-1][1].stop
        size = stop - shared.start - sum(len(stretch) for _, stretch in fixed)
        if shared.end > _SMALL_BYTES and len(new) - shared.end - stop <= _SMALL_BYTES:
            stop = len(new)
        return Difference(node, Change(nature, was, now), offset, int(size * scale)), start + round(stop * scale)
    if shared.start + shared.end >= _LEAST_KEPT:
        return Difference(node, Change("text", was, now), offset, int(changed * scale)), node.offset
    return None


def _fixed_texts(old: str, new: str, start: int) -> list[tuple[range, range]]:
    """The stretches that both texts have after a difference at `start`, for as long as only short fields part them."""
    fixed: list[tuple[range, range]] = []
    old_at = new_at = start
    while len(fixed) < _FIELDS and (stretch := _after_field(old[old_at:], new[new_at:])):
        in_new = range(new_at + stretch.start, new_at + stretch.stop)
        old_start = old.index(new[in_new.start : in_new.stop], old_at)
        old_at, new_at = old_start + len(stretch), in_new.stop
        fixed.append((range(old_start, old_at), in_new))
    return fixed


def _after_field(old: str, new: str) -> range | None:
    """Where two texts that open differently agree again. The first place tried may hold a field too."""
    for around in (_SMALL_BYTES, 2 * _SMALL_BYTES):
        stretch = common_stretch(old, new, around)
        if len(stretch) > _SMALL_BYTES and stretch.start <= 2 * _SMALL_BYTES:
            return stretch
    return None
