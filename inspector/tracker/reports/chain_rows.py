"""A verdict's chain as the rows that the screen draws."""

from collections.abc import Collection
from itertools import groupby, pairwise
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.cache import CacheResult
from inspector.tracker.prompt import Node
from inspector.tracker.text import counted, tokens
from inspector.tracker.verdicts import Verdict

CONTEXT_ROWS = 2
SHORTEST_FOLD = 3

RowKind = Literal["kept", "rekeyed", "changed", "inserted", "appended", "deleted", "unlogged", "divergence", "boundary"]


class ChainRow(Struct, frozen=True, gc=False):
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
    """Every segment, with the deleted ones and the two labelled lines in place."""
    served, previous = verdict.served, verdict.previous
    new, old = served.tip.after(0), previous.tip.after(0) if previous else []
    sizes, old_sizes = _sizes(served, new), _sizes(previous, old) if previous else []
    marked = {node.depth for node, _ in served.markers} if served.request.markers_logged else set()
    boundary = verdict.boundary_node.depth if verdict.boundary_node else 0
    rows = _unlogged(verdict)

    def add(kind: RowKind, now: Node, was: Node | None) -> None:
        rows.append(ChainRow(kind, now, was, sizes[now.depth - 1], now.depth in marked, now.depth <= boundary))
        if now.depth == boundary:
            rows.append(line)

    def add_unedited(nodes: list[Node], counterparts: list[Node]) -> None:
        for index, now in enumerate(nodes):
            was = counterparts[index] if index < len(counterparts) else None
            if was is None or was.segment.digest != now.segment.digest:
                add("appended", now, None)
            else:
                add("kept" if was.key == now.key else "rekeyed", now, was)

    line = ChainRow("boundary", label=boundary_label(verdict))
    if not boundary and not verdict.request.failed:
        rows.insert(len(rows) if served.read else 0, line)
    done = old_done = 0
    for edit in verdict.edits:
        add_unedited(new[done : edit.depth], old[old_done : edit.previous_depth])
        if edit is verdict.edits[0]:
            rows.append(ChainRow("divergence", label=f"divergence: {verdict.edit} at {verdict.at}"))
        changed = {now: was for was, now in edit.changed_in_place()}
        paired = set(changed.values())
        rows += [ChainRow("deleted", None, was, old_sizes[was.depth - 1]) for was in edit.removed if was not in paired]
        for now in edit.added:
            kind: RowKind = "appended" if edit.kind == "rewind" else "inserted"
            add("changed" if now in changed else kind, now, changed.get(now))
        done, old_done = edit.depth + len(edit.added), edit.previous_depth + len(edit.removed)
    add_unedited(new[done:], old[old_done:])
    return rows


def _sizes(served: CacheResult, nodes: list[Node]) -> list[int]:
    ends = served.token_map.at_each([0, *(node.offset for node in nodes)])
    return [end - start for start, end in pairwise(ends)]


def _unlogged(verdict: Verdict) -> list[ChainRow]:
    head = verdict.request.head
    missing = [name for name, part in (("tools", head.tools), ("system prompt", head.system)) if part is None]
    if not missing:
        return []
    size, label = verdict.served.token_map.at(0), f"{' and '.join(missing)}: not logged"
    return [ChainRow("unlogged", tokens=size, served=verdict.served.read >= size > 0, label=label)]


def boundary_label(verdict: Verdict) -> str:
    served = verdict.served
    predicted = tokens(served.predicted, served.predicted_exactly or not served.predicted)
    if not verdict.reported:
        return f"cache boundary: {predicted if served.predicted else 'nothing'} predicted"
    read = f"{tokens(served.read)} read" if served.read else "nothing read"
    return f"cache boundary: {read} (predicted {predicted})"


def folded(rows: list[ChainRow], opened: Collection[int] = ()) -> list[ChainRow]:
    """Fold each long run of like rows, but for a few at either end. Marked rows always show."""
    shown: list[ChainRow] = []
    start = 0
    for (kind, marked), group in groupby(rows, key=lambda row: (row.kind, row.marked)):
        run = list(group)
        lead = 0 if not shown and kind == "kept" else CONTEXT_ROWS if kind != "kept" else 1
        middle = run[lead:-CONTEXT_ROWS]
        if marked or kind == "changed" or len(middle) < SHORTEST_FOLD or start in opened:
            shown += run
        else:
            last, total = middle[-1], sum(row.tokens for row in middle)
            fold = replace(last, tokens=total, label=_contents(middle), folded=len(middle), fold=start)
            shown += [*run[:lead], fold, *run[-CONTEXT_ROWS:]]
        start += len(run)
    return shown


def _contents(rows: list[ChainRow]) -> str:
    nodes = [node for row in rows if (node := row.now or row.was) is not None]
    tools = sum(node.segment.part == "tools" for node in nodes)
    system = any(node.segment.part == "system" for node in nodes)
    messages = len({node.position for node in nodes if node.segment.part == "messages"})
    parts = [counted(tools, "tool") * bool(tools), "system" * system, counted(messages, "message") * bool(messages)]
    return ", ".join(filter(None, parts))
