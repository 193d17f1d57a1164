"""How a request differs from its conversation's previous one."""

from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from inspector.tracker.cache import CacheResult, size_of
from inspector.tracker.edits import Chain, Change, Edit, EditKind, describe, find_edits, with_moved_text
from inspector.tracker.prompt import DigestMemo, Head, Node, source_of

# An ordinary tool result is a few thousand tokens. Growth is large once it passes both of these.
_LARGE_GROWTH = 8000
_LARGE_GROWTH_SHARE = 0.15


class Changes(Struct, frozen=True, gc=False):
    """A request's edits, the kind that names it, and what the earliest changed."""

    kind: EditKind
    edits: tuple[Edit, ...] = ()
    change: Change | None = None
    new: list[Node] | None = None
    """After an edit, the segments that the previous request did not have."""


class Growth(NamedTuple):
    """What a request added to the prompt, and the source of most of it."""

    tokens: int
    source: str


FIRST = Changes("first")
_RETRY = Changes("retry")
_APPEND = Changes("append")


def changes_of(served: CacheResult, previous: CacheResult, opens_with_summary: bool, memo: DigestMemo) -> Changes:
    request = served.request
    compacted = opens_with_summary or request.recorded_edit == "compaction"
    if served.shared.depth < previous.tip.depth and request.rebuilt_by == previous.request.rebuilt_by:
        old_head, head = previous.request.head, request.head
        edits, new = find_edits(
            Chain(old_head.tip, previous.tip), Chain(head.tip, served.tip), served.shared, compacted
        )
        if not (old_head.logged and head.logged):
            edits = _without_unknown(edits, old_head, head)
        if edits:
            edits = with_moved_text(edits, previous.tip, served.tip, memo)
            return Changes(_kind(edits, compacted), edits, describe(edits, memo), new)
    if request.recorded_edit:
        return Changes(request.recorded_edit)
    return _RETRY if served.tip.key == previous.tip.key else _APPEND


def _without_unknown(edits: tuple[Edit, ...], old: Head, new: Head) -> tuple[Edit, ...]:
    """A part that starts or stops being logged has not thereby changed."""
    unknown = [part for part in ("tools", "system") if None in (getattr(old, part), getattr(new, part))]
    return tuple(edit for edit in edits if edit.kind not in unknown)


def _kind(edits: tuple[Edit, ...], compacted: bool) -> EditKind:
    """The earliest edit, but a compaction that is certain outranks whatever the agent refreshed along with it."""
    for edit in edits:
        if edit.kind == "compaction" and (compacted or any(node.segment.kind == "compaction" for node in edit.added)):
            return "compaction"
    return edits[0].kind


def growth_of(served: CacheResult, previous: CacheResult) -> Growth | None:
    grown = size_of(served) - size_of(previous)
    if grown < max(_LARGE_GROWTH, size_of(previous) * _LARGE_GROWTH_SHARE):
        return None
    known = {node.segment.digest for node in previous.tip.after(served.shared.depth)}
    sizes: Counter[str] = Counter()
    for node in served.tip.after(served.shared.depth):
        if node.segment.digest not in known:
            sizes[source_of(node)] += node.segment.size
    return Growth(grown, sizes.most_common(1)[0][0] if sizes else "not logged")
