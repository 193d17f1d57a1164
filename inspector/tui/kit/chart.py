"""Bars and columns."""

from collections.abc import Sequence
from math import ceil

from inspector.tui.kit.cells import Cells
from inspector.tui.kit.themes import TextStyle

_RISING = " ▁▂▃▄▅▆▇█"
_STEPS = 8


def _eighths(value: float, largest: float, cells: int) -> int:
    """Whatever is above zero shows."""
    if value <= 0 or largest <= 0:
        return 0
    return max(round(min(value / largest, 1) * cells * _STEPS), 1)


def horizontal_bar(value: float, largest: float, width: int) -> str:
    """In halves of a cell. `largest` fills the width, and a greater value ends in an arrow."""
    if value > largest > 0:
        return "━" * (width - 1) + "▶"
    halves = ceil(_eighths(value, largest, width) * 2 / _STEPS)
    return "━" * (halves // 2) + "╸" * (halves % 2)


def sparkline(values: Sequence[float]) -> str:
    largest = max(values, default=0)
    return "".join(_RISING[_eighths(value, largest, 1)] if value else "·" for value in values)


def draw_column(rows: Sequence[Cells], at: range, value: float, largest: float, style: TextStyle) -> None:
    """Draw a column over the cells `at`, rising from the last of `rows`. `largest` fills them all.

    Over a `faint` column, it is drawn in the accent colour.
    """
    left = _eighths(value, largest, len(rows))
    for row in reversed(rows):
        if left <= 0:
            break
        # The rest of a cell that is only partly filled goes on showing the column behind.
        is_in_front = row.at(at.start) == (_RISING[-1], "faint")
        row.write(at.start, _RISING[min(left, _STEPS)] * len(at), "in_front" if is_in_front else style)
        left -= _STEPS
