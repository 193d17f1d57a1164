"""Name what happened between two chains, from their hashes alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from msgspec import Struct

from inspector.tracker.edits.alignment import align
from inspector.tracker.prompt import Node, Part, Place, Segment

EditKind = Literal[
    "first", "retry", "append", "tools", "system", "delete", "insert", "rewrite", "move", "compaction", "rewind"
]
COMPACTED_MESSAGES = 3
_PARTS: tuple[Part, ...] = ("tools", "system", "messages")
_SUMMARY = re.compile(
    rb"^\W*(?:\w+ ){0,2}?(?<! a )summary\b|<summary>|(?:following|here is a|here's a|produced a) summary|was compacted"
    rb"|being continued from|resume prior conversation|context checkpoint",
    re.IGNORECASE,
)


class Edit(Struct, frozen=True):
    """One run of segments that went, came or changed."""

    kind: EditKind
    at: Place
    removed: tuple[Node, ...]
    """In the previous request's chain."""
    added: tuple[Node, ...]
    depth: int
    """How many segments of this request stand before it."""
    previous_depth: int
    """The same, in the previous request."""

    def changed_in_place(self) -> list[tuple[Node, Node]]:
        """Pairs of a segment's old and new form."""
        if self.kind in ("compaction", "move", "delete", "insert"):
            return []
        if self.kind == "tools":
            named = {node.segment.name: node for node in self.removed}
            pairs = [(named[node.segment.name], node) for node in self.added if node.segment.name in named]
        else:
            alike = takewhile(lambda pair: _same_slot(*pair), zip(self.removed, self.added, strict=False))
            pairs = list(alike)[: 1 if self.kind == "rewind" else None]
        return [(old, new) for old, new in pairs if old.segment.digest != new.segment.digest]


def _same_slot(old: Node, new: Node) -> bool:
    return (old.segment.role, old.segment.kind) == (new.segment.role, new.segment.kind)


def is_summary(segment: Segment) -> bool:
    return segment.kind == "compaction" or (segment.kind == "text" and _SUMMARY.search(segment.opening) is not None)


def count_messages(nodes: Sequence[Node]) -> int:
    return len({node.position for node in nodes})


def find_edits(before: Node, now: Node, shared: Node, compacted: bool = False) -> tuple[Edit, ...]:
    """Every edit, earliest first. What was merely appended is none."""
    old, new = before.after(shared.depth), now.after(shared.depth)
    edits: list[Edit] = []
    last, old_start = shared, shared.depth
    for part in _PARTS:
        old_part = [node for node in old if node.segment.part == part]
        new_part = [node for node in new if node.segment.part == part]
        if part == "messages":
            edits += _history_edits(list(_runs(old_part, new_part, last, old_start)), compacted)
        else:
            edits += [run.edit(part, part) for run in _runs(old_part, new_part, last, old_start)]
        last, old_start = new_part[-1] if new_part else last, old_start + len(old_part)
    return tuple(edits)


class _Run(NamedTuple):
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


def _runs(old: list[Node], new: list[Node], anchor: Node, old_start: int) -> Iterator[_Run]:
    # Boilerplate gets a value that matches nothing. It is paired only where it adjoins a survivor.
    pairs = align(
        [None if node.segment.boilerplate else node.segment.digest for node in old],
        [b"" if node.segment.boilerplate else node.segment.digest for node in new],
    )
    i = j = 0
    for next_i, next_j in [*pairs, (len(old), len(new))]:
        while i < next_i and j < next_j and old[i].segment.digest == new[j].segment.digest:
            i, j = i + 1, j + 1
        end_i, end_j = next_i, next_j
        if next_j < len(new):
            while i < end_i and j < end_j and old[end_i - 1].segment.digest == new[end_j - 1].segment.digest:
                end_i, end_j = end_i - 1, end_j - 1
        if i < end_i or j < end_j:
            following = new[end_j] if next_j < len(new) else None
            yield _Run(tuple(old[i:end_i]), tuple(new[j:end_j]), new[j - 1] if j else anchor, following, old_start + i)
        i, j = next_i + 1, next_j + 1


def _history_edits(every_run: list[_Run], compacted: bool) -> list[Edit]:
    runs = [run for run in every_run if _is_edit(run)]
    if runs and runs[-1].following is None and (_same_results(last := runs[-1]) or _new_ids(last)):
        # The closing segments came back in another form, so what follows them is merely appended.
        kept = len(last.removed)
        runs[-1] = last._replace(added=last.added[:kept], following=last.added[kept - 1])
    went = {_identity(node) for run in every_run for node in run.removed}
    came = {_identity(node) for run in every_run for node in run.added}
    compacted = bool(runs) and (compacted or _is_compaction(runs[0], every_run))
    return [run.edit("compaction" if compacted else _kind(run, went, came), "messages") for run in runs]


def _identity(node: Node) -> bytes:
    """A travelling reminder takes the role of whichever message it is attached to, and with it another digest."""
    segment = node.segment
    return b"%d %b" % (segment.size, segment.opening) if segment.boilerplate else segment.digest


def _same_results(run: _Run) -> bool:
    old, new = ([(node.segment.kind, node.segment.call) for node in nodes] for nodes in (run.removed, run.added))
    return old == new[: len(old)] and all(kind == "tool_result" and call for kind, call in old)


def _new_ids(run: _Run) -> bool:
    """Whether the history grew, and its calls and results came back under other ids."""
    old, new = (
        [(each.kind, each.name, each.opening, each.size - len(each.call)) for each in (node.segment for node in nodes)]
        for nodes in (run.removed, run.added)
    )
    return len(new) > len(old) and old == new[: len(old)] and all(node.segment.call for node in run.removed)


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
    removed, added = [node for run in runs for node in run.removed], [node for run in runs for node in run.added]
    if any(node.segment.kind == "compaction" for node in added):
        return True
    if count_messages(removed) < COMPACTED_MESSAGES or _follows_a_reply(first.anchor):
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
