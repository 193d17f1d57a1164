"""Columns that give way, least needed first, as a pane narrows."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from inspector.tui.kit.spans import Line, fitted


class Column(NamedTuple):
    """One column, with the rules by which it grows and is dropped."""

    title: str
    width: int
    right: bool = False
    spare: int = 0
    """The column with the highest is dropped first; 0 always stays."""
    stretch: int = 0
    """How many more cells it can use."""
    least_width: int = 0
    """Of a pane that shows it."""


class Table:
    """The columns that fit in one width."""

    def __init__(self, columns: tuple[Column, ...], width: int) -> None:
        kept = [column for column in columns if column.least_width <= width]
        while _needed(kept) > width and (sparest := max(kept, key=lambda column: column.spare)).spare:
            kept.remove(sparest)
        room = width - _needed(kept)
        is_roomy = room >= 3 * len(kept)
        self._gap = "  " if is_roomy else " "
        room -= (len(self._gap) - 1) * (len(kept) - 1)
        self._columns: dict[str, Column] = {}
        for column in kept:
            extra = min(room, column.stretch) if column.stretch else 0
            self._columns[column.title] = column._replace(width=max(column.width + extra, 1))
            room -= extra

    def width(self, title: str) -> int:
        """0 for a column that was dropped."""
        return self._columns[title].width if title in self._columns else 0

    def heading(self, special: Mapping[str, Line] | None = None) -> Line:
        titles: dict[str, Line] = {title: [(title, "dim")] for title in self._columns}
        return self.row({**titles, **(special or {})})

    def row(self, cells: Mapping[str, Line]) -> Line:
        line: Line = []
        for title, column in self._columns.items():
            line += [*fitted(cells.get(title, []), column.width, column.right), (self._gap, "text")]
        return line[:-1]


def _needed(columns: list[Column]) -> int:
    return sum(column.width + 1 for column in columns) - 1


@lru_cache(64)
def table(columns: tuple[Column, ...], width: int) -> Table:
    return Table(columns, width)
