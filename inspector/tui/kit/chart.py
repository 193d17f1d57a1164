"""Bars and columns, in eighths of a cell."""

from collections.abc import Sequence

from inspector.tui.kit.cells import Cells
from inspector.tui.kit.themes import TextStyle

_RISING = " ▁▂▃▄▅▆▇█"
_WIDENING = " ▏▎▍▌▋▊▉█"
_STEPS = 8


def _eighths(value: float, largest: float, cells: int) -> int:
    """Whatever is above zero shows."""
    if value <= 0 or largest <= 0:
        return 0
    return max(round(min(value / largest, 1) * cells * _STEPS), 1)


def horizontal_bar(value: float, largest: float, width: int) -> str:
    """`largest` fills the width, and a greater value ends in an arrow."""
    if value > largest > 0:
        return "█" * (width - 1) + "▶"
    whole, rest = divmod(_eighths(value, largest, width), _STEPS)
    return "█" * whole + _WIDENING[rest].strip()


def sparkline(values: Sequence[float]) -> str:
    largest = max(values, default=0)
    return "".join(_RISING[_eighths(value, largest, 1)] if value else "·" for value in values)


def draw_column(rows: Sequence[Cells], at: range, value: float, largest: float, style: TextStyle) -> None:
    """Draw a column over the cells `at`, rising from the last of `rows`. `largest` fills them all."""
    left = _eighths(value, largest, len(rows))
    for row in reversed(rows):
        if left <= 0:
            break
        row.write(at.start, _RISING[min(left, _STEPS)] * len(at), style)
        left -= _STEPS
