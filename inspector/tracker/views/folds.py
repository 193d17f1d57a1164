"""Fold long runs of like rows, so that the lines that matter are in sight together."""

from collections.abc import Collection
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from inspector.tracker.text import counted
from inspector.tracker.views.chain_rows import ChainRow

# Rows that stay in sight next to a change.
_CONTEXT_ROWS = 2
# Folding fewer rows would hide about as much as it saves.
_SHORTEST_FOLD = 3


class _Run(NamedTuple):
    start: int
    rows: list[ChainRow]
    lead: int
    """Rows before its fold."""
    hidden: int


def folded(rows: list[ChainRow], opened: Collection[int] = (), height: int = 0) -> list[ChainRow]:
    """Marked and changed rows always show. Folds give up their last rows until `height` rows are filled."""
    runs = _runs(rows, opened)
    folds = sorted((run for run in runs if run.hidden), key=lambda run: run.hidden)
    spare = max(height - len(rows) + sum(run.hidden - 1 for run in folds), 0)
    hidden = {}
    for index, run in enumerate(folds):
        share = spare // (len(folds) - index)
        if run.hidden - 1 <= share:
            spare -= run.hidden - 1
        else:
            hidden[run.start] = max(run.hidden - share, _SHORTEST_FOLD)
            spare -= run.hidden - hidden[run.start]
    return [row for run in runs for row in _with_fold(run, hidden.get(run.start, 0))]


def _runs(rows: list[ChainRow], opened: Collection[int]) -> list[_Run]:
    runs = []
    start = 0
    for (kind, marked), group in groupby(rows, key=attrgetter("kind", "marked")):
        alike = list(group)
        lead = min(start, 1) if kind == "kept" else _CONTEXT_ROWS
        hidden = len(alike) - lead - _CONTEXT_ROWS
        if marked or kind == "changed" or hidden < _SHORTEST_FOLD or start in opened:
            hidden = 0
        runs.append(_Run(start, alike, lead, hidden))
        start += len(alike)
    return runs


def _with_fold(run: _Run, hidden: int) -> list[ChainRow]:
    if not hidden:
        return run.rows
    inside = run.rows[run.lead : run.lead + hidden]
    total = sum(map(attrgetter("tokens"), inside))
    fold = replace(inside[-1], tokens=total, label=_contents(inside), folded=hidden, fold=run.start)
    return [*run.rows[: run.lead], fold, *run.rows[run.lead + hidden :]]


def _contents(rows: list[ChainRow]) -> str:
    nodes = [node for row in rows if (node := row.now or row.was) is not None]
    parts = []
    node_parts = [node.segment.part for node in nodes]
    if tools := node_parts.count("tools"):
        parts.append(counted(tools, "tool"))
    if "system" in node_parts:
        parts.append("system")
    if messages := {node.position for node in nodes if node.segment.part == "messages"}:
        parts.append(counted(len(messages), "message"))
    return ", ".join(parts)
