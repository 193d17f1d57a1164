"""The table of policies, the selected one in words, and its chart."""

from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec.structs import replace
from textual.content import Content

from inspector.tracker.reports import POLICY_HEADINGS, policy_cells, recommendation
from inspector.tracker.simulation import Point, PolicyRow, PolicyTable
from inspector.tracker.text import tokens, visible
from inspector.tracker.views import in_runs
from inspector.tui.kit import (
    ChoiceList,
    Column,
    Line,
    Span,
    StaticLines,
    TextStyle,
    horizontal_bar,
    paragraphs_within,
    set_title,
    table,
)
from inspector.tui.panes import AXIS_WIDTH, ChartGrid, Columns

_SHORTEST_NAME = 14
# The marks and the time axis.
_ROWS_UNDER_CHART = 2


class PolicyPane(ChoiceList):
    """One row a policy, under the headings of its groups."""

    caption = Content("Policies")

    def __init__(self) -> None:
        super().__init__()
        self.table: PolicyTable | None = None
        self.rows: list[PolicyRow | str] = []

    @property
    def selected(self) -> PolicyRow | None:
        row = self.rows[self.cursor] if self.rows else None
        return row if isinstance(row, PolicyRow) else None

    def show(self, policies: PolicyTable | None) -> None:
        """With the cursor on the recommended policy."""
        self.table = policies
        self.rows = []
        if policies is not None:
            self.rows.append(policies.logged)
            for title, rows in policies.groups:
                self.rows += [title, *rows]
        self.top = 0
        self.select(policies.recommended if policies else None)

    def select(self, row: PolicyRow | None) -> None:
        self.place(next((index for index, each in enumerate(self.rows) if each is row), 0))

    def replace(self, old: PolicyRow, new: PolicyRow) -> None:
        """In the same place, whatever its rank, so that the cursor holds still."""
        assert self.table is not None
        self.table = replace(self.table, tried=[new if row is old else row for row in self.table.tried])
        self.rows = [new if row is old else row for row in self.rows]
        self.refresh()

    @property
    def count(self) -> int:
        return len(self.rows)

    def selectable(self, index: int) -> bool:
        return isinstance(self.rows[index], PolicyRow)

    def _columns(self) -> tuple[Column, ...]:
        longest = max((len(row.name) for row in self.rows if isinstance(row, PolicyRow)), default=0)
        return (
            Column("policy", max(longest, _SHORTEST_NAME) + 2),
            Column("cost", 8, right=True),
            Column("saved", 9, right=True),
            Column("edits", 5, right=True, spare=3),
            Column("peak", 6, right=True, spare=2),
            Column("kept", 4, right=True),
            Column("bar", 8, stretch=40, spare=1),
        )

    def heading(self, width: int) -> list[Line]:
        return [table(self._columns(), width).heading({"bar": []})]

    def draw(self, index: int, width: int) -> Line:
        row, policies = self.rows[index], self.table
        if not isinstance(row, PolicyRow) or policies is None:
            return [(str(row), "accent")]
        columns = table(self._columns(), width)
        is_recommended = policies.recommended is not None and row.name == policies.recommended.name
        name: Line = [("★ " if is_recommended else "  ", "good"), (row.name, "strong" if is_recommended else "text")]
        if row.unjudged:
            return [*name, (f"  {row.unjudged}", "dim")]
        style: TextStyle = "dim"
        if row.saved:
            style = "good" if row.saved > 0 else "bad"
        styles: tuple[TextStyle, ...] = "text", style, "dim", "dim", "text"
        figures = zip(POLICY_HEADINGS, policy_cells(policies, row), styles, strict=True)
        cells: dict[str, Line] = {heading: [(text, text_style)] for heading, text, text_style in figures}
        bar: Line = [(horizontal_bar(row.share, 1, columns.width("bar")), style)]
        return columns.row({**cells, "policy": name, "bar": bar})


class SelectedPolicy(StaticLines):
    """What the policy does, and the setting that carries it out."""

    shade = "resting"
    _paragraphs: Sequence[tuple[Span, Line]] = ()

    def show(self, policies: PolicyTable | None, row: PolicyRow | None, outlook: str = "") -> None:
        self._paragraphs = paragraphs = list(_about(policies, row)) if policies and row else []
        if outlook:
            paragraphs.append((("◷ ", "accent"), [(outlook, "dim")]))
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        return paragraphs_within(self._paragraphs, width, self.size.height)


def _about(policies: PolicyTable, row: PolicyRow) -> Iterator[tuple[Span, Line]]:
    if row is policies.recommended or (row is policies.logged and policies.recommended is None):
        yield ("★ ", "good"), [(recommendation(policies)[0], "strong")]
    else:
        yield ("· ", "dim"), [(row.unjudged or f"{row.policy.description}.", "text")]
    for setting in row.settings:
        yield ("→ ", "good"), [(f"{setting.sentence}.", "good")]
    if row.policy.forgets:
        yield ("? ", "warn"), [("Less context may make the agent worse, which no replay can see.", "dim")]


class PolicyChart(StaticLines):
    """One conversation's prompt size over time, as logged and under a policy."""

    _curves: tuple[Sequence[Point], Sequence[Point]] = ((), ())
    _title = Content("Prompt size")

    def show(self, subject: str, name: str, logged: Sequence[Point], replayed: Sequence[Point]) -> None:
        self._curves = logged, replayed
        self._title = Content.assemble(
            "Prompt size  ",
            ("█", "$faint"),
            (" as logged  ", "not bold $dim"),
            ("█", "$accent"),
            (f" {name}  Δ edit  ○ expiry{visible(subject)}", "not bold $dim"),
        )
        self.on_resize()
        self.refresh()

    def on_resize(self) -> None:
        set_title(self, self._title)

    def lines(self, width: int) -> list[Line]:
        logged, replayed = (in_runs(curve, width - AXIS_WIDTH) for curve in self._curves)
        if not logged or not replayed:
            return []
        grid = ChartGrid.of(len(logged), width)
        behind: Columns = [(max(point.prompt for point in run), "faint") for run in logged]
        in_front: Columns = [(max(point.prompt for point in run), "accent") for run in replayed]
        # Without colours, the two could not be told apart.
        layers = [in_front] if self.app.no_color else [behind, in_front]
        peak = tokens(int(max(size for size, _ in chain(*layers))))
        starts, number = [], 1
        for run in logged:
            starts.append((run[0].time, number))
            number += len(run)
        return [
            *grid.chart(layers, max(self.size.height - _ROWS_UNDER_CHART, 1), peak, "tokens"),
            grid.marks([_mark(run) for run in replayed]),
            grid.time_axis(starts, width),
        ]


def _mark(run: Sequence[Point]) -> Span | None:
    if any(point.edited for point in run):
        return "Δ", "warn"
    return ("○", "bad") if any(point.expired for point in run) else None
