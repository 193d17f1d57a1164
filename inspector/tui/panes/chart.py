"""Column charts over a conversation's requests, with their dates."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.tracker.text import money, tokens
from inspector.tracker.verdicts import Verdict
from inspector.tracker.views import over_time
from inspector.tui.kit import Cells, Line, Span, TextStyle, blank, draw_column
from inspector.tui.panes.labels import local_time

AXIS_WIDTH = 9
_WIDEST_COLUMN = 4
_TICK_GAP = 3
_PROMPT_ROWS = 4
_COST_ROWS = 4

Columns = Sequence[tuple[float, TextStyle]]


class ChartGrid(NamedTuple):
    """The columns that several charts, one above the other, have in common."""

    columns: int
    step: int
    """Cells from one column to the next."""

    @classmethod
    def of(cls, columns: int, width: int) -> "ChartGrid":
        return cls(columns, max(min((width - AXIS_WIDTH) // max(columns, 1), _WIDEST_COLUMN), 1))

    def chart(self, layers: Sequence[Columns], height: int, top: str, name: str) -> list[Line]:
        """Later layers cover earlier ones. `top` is the label of the highest value."""
        rows = [Cells(self.columns * self.step) for _ in range(height)]
        largest = max((value for layer in layers for value, _ in layer), default=0)
        for layer in layers:
            for column, (value, style) in enumerate(layer):
                draw_column(rows, self._cells(column), value, largest, style)
        labels = [f"{top} ┤", f"{name} │", *["│"] * height]
        return [[(label.rjust(AXIS_WIDTH), "dim"), *row.line()] for label, row in zip(labels, rows, strict=False)]

    def marks(self, signs: Sequence[Span | None]) -> Line:
        row = Cells(self.columns * self.step)
        for column, sign in enumerate(signs):
            if sign is not None:
                cells = self._cells(column)
                row.write(cells[len(cells) // 2], *sign)
        return [blank(AXIS_WIDTH), *row.line()]

    def time_axis(self, starts: Sequence[tuple[float | None, int]], width: int) -> Line:
        """`starts` has each column's time and request number. A date is given wherever the day is a new one."""
        row = Cells(width - AXIS_WIDTH)
        day = ""
        for column, (time, number) in enumerate(starts):
            is_new_day = local_time(time, "%F") != day
            label = "╵" + (local_time(time, "%b %d %H:%M" if is_new_day else "%H:%M") or f"#{number}")
            start = column * self.step
            if row.is_free(max(start - _TICK_GAP, 0), start + len(label)):
                row.write(start, label, "dim")
                day = local_time(time, "%F")
        return [blank(AXIS_WIDTH), *row.line()]

    def _cells(self, column: int) -> range:
        gap = 1 if self.step > 2 else 0
        return range(column * self.step, (column + 1) * self.step - gap)


def size_and_cost_chart(verdicts: Sequence[Verdict], width: int) -> list[Line]:
    """Prompt size above cost. A column that holds a break has a cross under it."""
    periods = over_time(verdicts, width - AXIS_WIDTH)
    if len(periods) < 2:
        return []
    grid = ChartGrid.of(len(periods), width)
    sizes: Columns = [(period.peak_prompt, "accent") for period in periods]
    is_priced = any(period.cost_usd for period in periods)
    costs: Columns = [
        (period.cost_usd if is_priced else period.computed, "bad" if period.breaks else "good") for period in periods
    ]
    dearest = max(cost for cost, _ in costs)
    top, name = (money(dearest), "cost") if is_priced else (tokens(int(dearest)), "missed")
    return [
        *grid.chart([sizes], _PROMPT_ROWS, tokens(max(period.peak_prompt for period in periods)), "prompt"),
        [],
        *grid.chart([costs], _COST_ROWS, top, name),
        grid.marks([("✕", "bad") if period.breaks else None for period in periods]),
        grid.time_axis([(period.time, period.number) for period in periods], width),
    ]
