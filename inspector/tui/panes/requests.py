"""The Requests pane: one conversation, a row for each request."""

from bisect import bisect_left
from dataclasses import dataclass

from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from inspector.tracker.text import bar_cells, money, percent, price_of, tokens
from inspector.tracker.verdicts import Bar, Verdict
from inspector.tui.kit import Column, Line, RowList, Span, Table, joined, length, rule, table
from inspector.tui.panes.labels import key_of, local_time, name_of, preview_of, sign_of
from inspector.tui.panes.timeline import Timeline

BAR: tuple[Span, ...] = (("━", "good"), ("■", "bad"), ("┄", "dim"))
"""The strokes for read, lost and new tokens."""
_LONGEST_WHY = 28
_SHORTEST_WHY = 9
_SIZED_COLUMNS = ("time", "edit", "why", "cost", "lost")


def bar(parts: Bar, scale: int, width: int) -> Line:
    """`scale` tokens fill the width."""
    return [(stroke * count, style) for (stroke, style), count in zip(BAR, bar_cells(parts, scale, width), strict=True)]


def _why(verdict: Verdict) -> str:
    """A break's cause or else, where the prompt grew by much, the growth and its source."""
    if verdict.why or (growth := verdict.growth) is None:
        return verdict.why
    return f"+{tokens(growth.tokens)} {growth.source}"


def _columns(timeline: Timeline, widths: dict[str, int]) -> tuple[Column, ...]:
    """`widths` has the widest cell of each column that can be empty. One that is empty takes no room."""
    why = min(widths["why"], _LONGEST_WHY)
    columns = (
        Column("#", max(len(str(len(timeline.row_of))), 2) + 2, right=True),
        Column("time", 5, spare=3),
        Column("edit", max(widths["edit"], 4)),
        Column("why", min(max(why, 3), _SHORTEST_WHY), stretch=max(why - _SHORTEST_WHY, 0)),
        Column("key", 8, spare=4, least_width=96),
        Column("bar", 8, stretch=999),
        Column("hit", 5, right=True, spare=5, least_width=120),
        Column("prompt", 7, right=True, spare=2),
        Column("cost", max(widths["cost"], 4), right=True, spare=1),
        Column("lost", max(widths["lost"], 4), right=True),
    )
    return tuple(column for column in columns if widths.get(column.title) != 0)


class RequestsPane(RowList):
    """One conversation's requests. Its screen gets `RowList.Moved` when the user selects another request."""

    caption = Content("Requests")

    @dataclass
    class Chosen(Message):
        """The user wants to see all about this request."""

        verdict: Verdict

    def __init__(self) -> None:
        super().__init__()
        self.timeline = Timeline()
        self._widths = dict.fromkeys(_SIZED_COLUMNS, 0)
        self._cells: dict[int, dict[str, Line]] = {}

    def show(self, timeline: Timeline) -> None:
        """With its last request selected."""
        if timeline is not self.timeline:
            self._widths = dict.fromkeys(_SIZED_COLUMNS, 0)
        self.timeline = timeline
        self.place(self.count)

    @property
    def selected(self) -> Verdict | None:
        return self.timeline.verdict(self.cursor)

    @property
    def at_tail(self) -> bool:
        return self.cursor >= self.count - 1

    @property
    def count(self) -> int:
        return len(self.timeline.rows)

    def selectable(self, index: int) -> bool:
        return isinstance(self.timeline.rows[index], Verdict)

    def has_problem(self, start: int, end: int) -> bool:
        return bisect_left(self.timeline.breaks, start) < bisect_left(self.timeline.breaks, end)

    def searchable(self, index: int) -> str:
        row = self.timeline.rows[index]
        if not isinstance(row, Verdict):
            return row.preview
        tip, explanation = row.served.tip, row.explanation
        new = (node.segment for node in tip.after(max(row.served.shared.depth, row.request.head.tip.depth)))
        words = (f"{name_of(segment)} {segment.preview}" for segment in new if not segment.is_prompt)
        about = f"#{row.number} {row.edit} {row.why} {row.cause or ''} {key_of(tip)} {row.request.model}"
        return " ".join((about, explanation.what if explanation else "", *words))

    def action_choose(self) -> None:
        if self.selected is not None:
            self.post_message(self.Chosen(self.selected))

    def render_lines(self, crop: Region) -> list[Strip]:
        # Columns only widen, to what has been in sight, so that they hold still and no key walks every request.
        self._cells = {verdict.number: self._cells_of(verdict) for verdict in self._in_sight()}
        for name in _SIZED_COLUMNS:
            self._widths[name] = max([self._widths[name], *(length(row.get(name, [])) for row in self._cells.values())])
        return super().render_lines(crop)

    def _in_sight(self) -> list[Verdict]:
        return self.timeline.verdicts(self.top, self.top + self.page_height)

    def _table(self, width: int) -> Table:
        return table(_columns(self.timeline, self._widths), width)

    def heading(self, width: int) -> list[Line]:
        columns = self._table(width)
        named: list[Line] = [[(stroke + name, style)] for (stroke, style), name in zip(BAR, Bar._fields, strict=True)]
        legend = joined(named, " ")
        return [columns.heading({"bar": legend if length(legend) <= columns.width("bar") else named[0]})]

    def draw(self, index: int, width: int) -> Line:
        verdict = self.timeline.rows[index]
        if not isinstance(verdict, Verdict):
            return rule([(f"“{preview_of(verdict)}”", "dim")], width)
        columns = self._table(width)
        cells = dict(self._cells[verdict.number])
        cells["#"] = [*cells["#"], (f"{verdict.number:>{columns.width('#') - 1}}", "text")]
        if not verdict.request.failed:
            cells["bar"] = bar(verdict.bar, self.timeline.largest_prompt, columns.width("bar"))
        return columns.row(cells)

    def _cells_of(self, verdict: Verdict) -> dict[str, Line]:
        """All that does not depend on a column's width."""
        served, request = verdict.served, verdict.request
        has_paid_back = self.timeline.has_paid_back(verdict)
        sign, style = sign_of(verdict, has_paid_back)
        cells: dict[str, Line] = {
            "#": [(sign, style)],
            "time": [(local_time(request.time, "%H:%M"), "dim")],
            "edit": [(verdict.edit, "text" if verdict.is_edit else "dim")],
            "why": [("paid back" if has_paid_back else _why(verdict), style)],
            "key": [(key_of(served.tip), "dim")],
        }
        if request.failed:
            return cells
        hit_rate = percent(served.read / served.prompt if served.prompt else None)
        predicted = "?" if verdict.is_guessed else f"~{hit_rate}"
        cells["hit"] = [(hit_rate if verdict.reported else predicted, "dim")]
        cells["prompt"] = [(tokens(served.prompt, request.usage is not None), "text")]
        if verdict.cost_usd is not None:
            cells["cost"] = [(money(verdict.cost_usd + (verdict.output_usd or 0), verdict.reported), "text")]
        if verdict.loss and verdict.lost_tokens:
            cells["lost"] = [(price_of(verdict), "dim" if has_paid_back else style)]
        return cells
