"""How a request differs from its conversation's previous one."""

from typing import NamedTuple

from inspector.tracker.cache import CacheResult
from inspector.tracker.edits import Change, Edit, EditKind, describe, find_edits, with_moved_text
from inspector.tracker.prompt import DigestMemo


class Changes(NamedTuple):
    """A request's edits, the kind that names it, and what the earliest changed."""

    kind: EditKind
    edits: tuple[Edit, ...] = ()
    change: Change | None = None


FIRST, _RETRY, _APPEND = Changes("first"), Changes("retry"), Changes("append")


def changes_of(served: CacheResult, previous: CacheResult, opens_with_summary: bool, memo: DigestMemo) -> Changes:
    request = served.request
    compacted = opens_with_summary or request.recorded_edit == "compaction"
    if served.shared.depth < previous.tip.depth and request.rebuilt_by == previous.request.rebuilt_by:
        edits = _edits(served, previous, compacted, memo)
        if edits:
            return Changes(_kind(edits, compacted), edits, describe(edits, memo))
    if request.recorded_edit:
        return Changes(request.recorded_edit)
    return _RETRY if served.tip.key == previous.tip.key else _APPEND


def _edits(served: CacheResult, previous: CacheResult, compacted: bool, memo: DigestMemo) -> tuple[Edit, ...]:
    old, new = previous.request.head, served.request.head
    # A part that starts or stops being logged has not thereby changed.
    unknown = [part for part in ("tools", "system") if None in (getattr(old, part), getattr(new, part))]
    edits = tuple(
        edit for edit in find_edits(previous.tip, served.tip, served.shared, compacted) if edit.kind not in unknown
    )
    return with_moved_text(edits, served.tip, memo) if edits else ()


def _kind(edits: tuple[Edit, ...], compacted: bool) -> EditKind:
    """The earliest edit, but a compaction that is certain outranks whatever the agent refreshed along with it."""
    for edit in edits:
        if edit.kind == "compaction" and (compacted or any(node.segment.kind == "compaction" for node in edit.added)):
            return "compaction"
    return edits[0].kind
