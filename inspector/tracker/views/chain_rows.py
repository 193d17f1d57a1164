"""A verdict's chain as rows: every segment, with the deleted ones, the divergence and the boundary in place."""

from itertools import chain, pairwise, repeat
from typing import Literal

from msgspec import Struct

from inspector.tracker.cache import CacheResult
from inspector.tracker.edits import Edit
from inspector.tracker.prompt import Node
from inspector.tracker.text import tokens
from inspector.tracker.verdicts import Verdict

RowKind = Literal["kept", "rekeyed", "changed", "inserted", "appended", "deleted", "unlogged", "divergence", "boundary"]


class ChainRow(Struct, frozen=True, gc=False):
    """One segment, one fold of like segments, or one of the two labelled lines."""

    kind: RowKind
    """`kept` has its old key; `rekeyed` is the same content under a new key."""
    now: Node | None = None
    was: Node | None = None
    """The segment in this request and in the previous one. A fold has those of its last row."""
    tokens: int = 0
    """An estimate."""
    marked: bool = False
    served: bool = False
    label: str = ""
    """The words of a line, a fold or a part that is not logged."""
    folded: int = 0
    """How many rows this one stands for, if it is a fold."""
    fold: int = -1
    """The id by which a fold is opened."""


def chain_rows(verdict: Verdict) -> list[ChainRow]:
    return _RowBuilder(verdict).build()


class _RowBuilder:
    def __init__(self, verdict: Verdict) -> None:
        served, previous = verdict.served, verdict.previous
        self._verdict = verdict
        self._new = served.tip.after(0)
        self._sizes = _sizes(served, self._new)
        self._old = previous.tip.after(0) if previous else []
        self._old_sizes = _sizes(previous, self._old) if previous and verdict.edits else []
        self._marked = {node.depth for node, _ in served.markers} if served.request.markers_logged else set()
        self._boundary = verdict.boundary_node.depth if verdict.boundary_node else 0
        self._boundary_row = ChainRow("boundary", label=boundary_label(verdict))
        self._rows = _unlogged(verdict)

    def build(self) -> list[ChainRow]:
        verdict = self._verdict
        if not self._boundary and not verdict.request.failed:
            # A read that ends before the first segment was of the part that is not logged.
            self._rows.insert(len(self._rows) if verdict.served.read else 0, self._boundary_row)
        done = old_done = 0
        for edit in verdict.edits:
            self._add_unedited(self._new[done : edit.depth], self._old[old_done : edit.previous_depth])
            if edit is verdict.edits[0]:
                self._rows.append(ChainRow("divergence", label=f"divergence: {verdict.edit} at {verdict.at}"))
            self._add_edit(edit)
            done = edit.depth + len(edit.added)
            old_done = edit.previous_depth + len(edit.removed)
        self._add_unedited(self._new[done:], self._old[old_done:])
        return self._rows

    def _add(self, kind: RowKind, now: Node, was: Node | None) -> None:
        depth = now.depth
        is_served = depth <= self._boundary
        self._rows.append(ChainRow(kind, now, was, self._sizes[depth - 1], depth in self._marked, is_served))
        if depth == self._boundary:
            self._rows.append(self._boundary_row)

    def _add_unedited(self, nodes: list[Node], counterparts: list[Node]) -> None:
        for now, was in zip(nodes, chain(counterparts, repeat(None)), strict=False):
            if was is None or was.segment.digest != now.segment.digest:
                self._add("appended", now, None)
            else:
                self._add("kept" if was.key == now.key else "rekeyed", now, was)

    def _add_edit(self, edit: Edit) -> None:
        earlier_form = {now: was for was, now in edit.changed_in_place()}
        still_there = set(earlier_form.values())
        for was in edit.removed:
            if was not in still_there:
                self._rows.append(ChainRow("deleted", None, was, self._old_sizes[was.depth - 1]))
        for now in edit.added:
            if now in earlier_form:
                self._add("changed", now, earlier_form[now])
            else:
                self._add("appended" if edit.kind == "rewind" else "inserted", now, None)


def _sizes(served: CacheResult, nodes: list[Node]) -> list[int]:
    ends = served.token_map.at_each([0, *(node.offset for node in nodes)])
    return [end - start for start, end in pairwise(ends)]


def _unlogged(verdict: Verdict) -> list[ChainRow]:
    head = verdict.request.head
    missing = [name for name, part in (("tools", head.tools), ("system prompt", head.system)) if part is None]
    if not missing:
        return []
    size = verdict.served.token_map.at(0)
    label = f"{' and '.join(missing)}: not logged"
    return [ChainRow("unlogged", tokens=size, served=verdict.served.read >= size > 0, label=label)]


def boundary_label(verdict: Verdict) -> str:
    return f"cache boundary: {read_and_predicted(verdict)}"


def read_and_predicted(verdict: Verdict) -> str:
    """What the cache served, with the prediction where it was another."""
    served = verdict.served
    predicted = tokens(served.predicted, served.predicted_exactly) if served.predicted else "nothing"
    if not verdict.reported:
        return f"{predicted} would be read"
    read = f"{tokens(served.read) if served.read else 'nothing'} read"
    if served.as_predicted:
        return f"{read}, as predicted"
    if verdict.previous is None and not served.predicted:
        return f"{read}, cached earlier"
    return f"{read}, predicted {predicted}" if served.predicted else f"{read}, perhaps cached elsewhere"
