"""The Requests pane: one conversation, a row for each request."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

from textual.content import Content
from textual.message import Message

from inspector.tracker.reports import token_totals
from inspector.tracker.text import tokens
from inspector.tracker.verdicts import Bar, Verdict
from inspector.tui.kit import Column, Line, RowList, Span, Table, joined, rule, table
from inspector.tui.panes.labels import hit_rate_of, key_of, local_time, name_of, preview_of, price_of, sign_of
from inspector.tui.panes.timeline import Timeline

BAR: tuple[Span, ...] = (("━", "good"), ("■", "bad"), ("┄", "dim"))
COLUMNS = (
    Column("time", 5, spare=2),
    Column("edit", 10),
    Column("why", 11, stretch=5),
    Column("key", 8, spare=3),
    Column("bar", 16, stretch=999),
    Column("hit", 5, right=True, spare=4, least_width=100),
    Column("prompt", 7, right=True, spare=1),
    Column("lost", 7, right=True),
)


def bar(parts: Bar, scale: int, width: int) -> Line:
    """`scale` tokens fill the width. No part that is there gets less than a cell."""
    cells = [max(round(part * width / max(scale, sum(parts))), 1) if part > 0 else 0 for part in parts]
    cells[cells.index(max(cells))] -= max(sum(cells) - width, 0)
    return [(stroke * count, ink) for (stroke, ink), count in zip(BAR, cells, strict=True)]


class RequestsPane(RowList):
    """Its screen gets `RowList.Moved` when the user selects another request."""

    caption = Content("Requests")

    @dataclass
    class Chosen(Message):
        verdict: Verdict

    def __init__(self) -> None:
        super().__init__()
        self.timeline = Timeline()

    def show(self, timeline: Timeline) -> None:
        """With its last request selected."""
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

    def _table(self, width: int) -> Table:
        return table((Column("#", max(len(str(len(self.timeline.row_of))), 2) + 2, right=True), *COLUMNS), width)

    def heading(self, width: int) -> list[Line]:
        columns = self._table(width)
        legend: Iterable[Line] = ([(stroke + name, ink)] for (stroke, ink), name in zip(BAR, Bar._fields, strict=True))
        return [columns.heading({"bar": joined(legend, " ")})]

    def draw(self, index: int, width: int) -> Line:
        verdict = self.timeline.rows[index]
        if not isinstance(verdict, Verdict):
            return rule([(f"“{preview_of(verdict)}”", "dim")], width)
        columns, served, request = self._table(width), verdict.served, verdict.request
        sign, state = sign_of(verdict)
        cells: dict[str, Line] = {
            "#": [(sign, state), (f"{verdict.number:>{columns.width('#') - 1}}", "text")],
            "time": [(local_time(request.time, "%H:%M"), "dim")],
            "edit": [(verdict.edit, "warn" if verdict.is_edit else "dim")],
            "why": [(verdict.why, state)],
            "key": [(key_of(served.tip), "dim")],
        }
        if not request.failed:
            cells["bar"] = bar(verdict.bar, self.timeline.largest_prompt, columns.width("bar"))
            cells["hit"] = [(hit_rate_of(token_totals([verdict])), "dim")]
            cells["prompt"] = [(tokens(served.prompt, request.usage is not None), "text")]
            cells["lost"] = [(price_of(verdict), "bad")] if verdict.loss and verdict.lost_tokens else []
        return columns.row(cells)
