"""Name what happened between two chains, from their hashes alone."""

import re
from typing import Literal, NamedTuple

from inspector.tracker.edits.alignment import gaps
from inspector.tracker.edits.edit import Edit, EditKind, count_messages
from inspector.tracker.prompt import Node, Part, Place, Segment

# Fewer messages giving way to new text are an ordinary rewrite.
COMPACTED_MESSAGES = 3
_HEAD_PARTS: tuple[Literal["tools", "system"], ...] = ("tools", "system")
_SUMMARY = re.compile(
    rb"^\W*(?:\w+ ){0,2}?(?<! a )summary\b|<summary>|(?:following|here is a|here's a|produced a) summary|was compacted"
    rb"|being continued from|resume prior conversation|context checkpoint|history has been summari[sz]ed"
    rb"|following is a summary|<state_snapshot>",
    re.IGNORECASE,
)


def is_summary(segment: Segment) -> bool:
    return segment.kind == "compaction" or (segment.kind == "text" and _SUMMARY.search(segment.opening) is not None)


class Chain(NamedTuple):
    """A request's chain, and the end of its head."""

    head: Node
    tip: Node


class Difference(NamedTuple):
    """What sets a chain apart from the one before it."""

    edits: tuple[Edit, ...]
    """Earliest first. What was merely appended is none."""
    new: list[Node]
    """The segments that the earlier chain has nowhere after the divergence, in order."""


def find_edits(before: Chain, now: Chain, shared: Node, compacted: bool = False) -> Difference:
    """`shared` is the last node that both have. `compacted` says that a compaction is known to have happened."""
    old_head, new_head = before.head.after(shared.depth), now.head.after(shared.depth)
    edits: list[Edit] = []
    every_run: list[_Run] = []
    anchor = shared
    for part in _HEAD_PARTS:
        old = [node for node in old_head if node.segment.part == part]
        new = [node for node in new_head if node.segment.part == part]
        if old or new:
            runs = _runs(old, new, anchor, old[0].depth - 1 if old else _depth_before(part, old_head, shared))
            edits += [run.edit(part, part) for run in runs]
            every_run += runs
            anchor = new[-1] if new else anchor
    old_start = max(shared.depth, before.head.depth)
    runs = _runs(before.tip.after(old_start), now.tip.after(max(shared.depth, now.head.depth)), anchor, old_start)
    edits += _history_edits(runs, compacted)
    every_run += runs
    went = {node.segment.digest for run in every_run for node in run.removed}
    new = [node for run in every_run for node in run.added if node.segment.digest not in went]
    return Difference(tuple(edits), new)


def _depth_before(part: Part, old_head: list[Node], shared: Node) -> int:
    """Where a part would have begun that the earlier chain lacks."""
    return shared.depth if part == "tools" else shared.depth + len(old_head)


class _Run(NamedTuple):
    """An edit that has no name yet."""

    removed: tuple[Node, ...]
    added: tuple[Node, ...]
    anchor: Node
    """The node before it."""
    following: Node | None
    """The survivor after it."""
    previous_depth: int

    def edit(self, kind: EditKind, part: Part) -> Edit:
        removed, added, anchor = self.removed, self.added, self.anchor
        first = added[0] if added else self.following
        if not anchor.depth or anchor.segment.part != part:
            position = (first or removed[0]).position
        elif removed and removed[0].position == removed[0].parent.position:
            # The tail of a message went, so the edit is in that message and not in the next.
            position = anchor.position
        else:
            position = first.position if first else anchor.position + 1
        name = (added or removed)[0].segment.name if part == "tools" else None
        return Edit(kind, Place(part, position, name), removed, added, anchor.depth, self.previous_depth)


def _runs(old: list[Node], new: list[Node], anchor: Node, old_start: int) -> list[_Run]:
    return [
        _Run(
            removed=tuple(old[gap.old]),
            added=tuple(new[gap.new]),
            anchor=new[gap.new.start - 1] if gap.new.start else anchor,
            following=None if gap.is_last else new[gap.new.stop],
            previous_depth=old_start + gap.old.start,
        )
        for gap in gaps(old, new)
    ]


def _history_edits(every_run: list[_Run], compacted: bool) -> list[Edit]:
    runs = [run for run in every_run if _is_edit(run)]
    if not runs:
        return []
    last = runs[-1]
    if last.following is None and (_same_results(last) or _new_ids(last)):
        # The closing segments came back in another form, so what follows them is merely appended.
        kept = len(last.removed)
        runs[-1] = last._replace(added=last.added[:kept], following=last.added[kept - 1])
    went = {_identity(node) for run in every_run for node in run.removed}
    came = {_identity(node) for run in every_run for node in run.added}
    compacted = compacted or _is_compaction(runs[0], every_run)
    return [run.edit("compaction" if compacted else _kind(run, went, came), "messages") for run in runs]


def _identity(node: Node) -> bytes:
    """A travelling reminder takes the role of whichever message it is attached to, and with it another digest."""
    segment = node.segment
    return b"%d %b" % (segment.size, segment.opening) if segment.boilerplate else segment.digest


def _same_results(run: _Run) -> bool:
    """Whether the closing tool results came back for the same calls, with other text."""
    old = [(node.segment.kind, node.segment.call) for node in run.removed]
    new = [(node.segment.kind, node.segment.call) for node in run.added]
    return old == new[: len(old)] and all(kind == "tool_result" and call for kind, call in old)


def _new_ids(run: _Run) -> bool:
    """Whether the history grew, and its calls and results came back under other ids."""
    old = [_without_id(node.segment) for node in run.removed]
    new = [_without_id(node.segment) for node in run.added]
    return len(new) > len(old) and old == new[: len(old)] and all(node.segment.call for node in run.removed)


def _without_id(segment: Segment) -> tuple[str, str, bytes, int]:
    return segment.kind, segment.name, segment.opening, segment.size - len(segment.call)


def _is_edit(run: _Run) -> bool:
    if not run.removed:
        return run.following is not None
    # A reply that the log lacked, and that a later request spells out, was there all along.
    return any(node.segment.kind != "unlogged" for node in run.removed)


def _kind(run: _Run, went: set[bytes], came: set[bytes]) -> EditKind:
    if not run.removed:
        return "move" if all(_identity(node) in went for node in run.added) else "insert"
    if all(_identity(node) in came for node in run.removed):
        return "move"
    if run.following is None:
        # An opening prompt that changed before any reply has no earlier point to go back to.
        unanswered = run.anchor.prompt is None and all(node.segment.role != "assistant" for node in run.removed)
        return "rewrite" if run.added and unanswered and not _follows_a_reply(run.anchor) else "rewind"
    return "rewrite" if run.added else "delete"


def _is_compaction(first: _Run, runs: list[_Run]) -> bool:
    removed = [node for run in runs for node in run.removed]
    added = [node for run in runs for node in run.added]
    if any(node.segment.kind == "compaction" for node in added):
        return True
    if _follows_a_reply(first.anchor):
        return False
    is_summarised_anew = all(any(is_summary(node.segment) for node in nodes) for nodes in (first.removed, first.added))
    if is_summarised_anew and any(node.segment.role == "assistant" for node in removed):
        # Soon after a compaction there are few messages to give way, however long they are.
        return True
    if count_messages(removed) < COMPACTED_MESSAGES:
        return False
    if any(is_summary(node.segment) for node in added) and count_messages(added) < count_messages(removed):
        return True
    # With the opening prompt kept and nothing else, only a summary tells a compaction from a rewind.
    return (
        (first.following is not None or first.anchor.prompt is None)
        and any(not node.segment.boilerplate for node in first.added)
        and count_messages(first.added) < count_messages(first.removed) >= COMPACTED_MESSAGES
    )


def _follows_a_reply(node: Node) -> bool:
    while node.depth and node.segment.part == "messages":
        if node.segment.role == "assistant":
            return True
        node = node.parent
    return False
