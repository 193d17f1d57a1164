"""The table of `inspector simulate`."""

from collections.abc import Iterator

from rich.text import Text

from inspector.cli.render.page import Page, bar, column_widths, figures, fitted
from inspector.tracker.reports import POLICY_HEADINGS, policy_cells, policy_heading, policy_notes, recommendation
from inspector.tracker.simulation import PolicyRow, PolicyTable
from inspector.tracker.text import visible

_BAR_WIDTHS = range(6, 25)
_NARROWEST_NAME = 18
_MARK = " ▸ "


def print_policies(table: PolicyTable, scope: str) -> None:
    page = Page()
    page.print(_lines(table, scope, page))


def _lines(table: PolicyTable, scope: str, page: Page) -> Iterator[Text]:
    yield from page.wrapped(Text.assemble(("What would have cost less", "bold"), f" in {visible(scope)}"))
    yield from page.wrapped(Text(policy_heading(table), "dim"))
    yield Text()
    if table.tried:
        layout = _Layout(table, page)
        yield layout.headings()
        yield from layout.row(table.logged)
        for title, rows in table.groups:
            yield Text(f" {title}", "bold")
            for row in rows:
                yield from layout.row(row)
        yield Text()
    first, *settings = recommendation(table)
    if table.recommended is None:
        yield from page.wrapped(Text(visible(first)))
    else:
        yield from page.hung(Text(_MARK, "bold green"), Text(first, "bold"))
    for setting in settings:
        yield from page.hung(Text(" " * len(_MARK)), Text(setting, "green"))
    if table.tried:
        yield Text()
        yield from page.wrapped(Text(" ".join(policy_notes(table)), "dim"))


class _Layout:
    """The names get the room that they need, and the bar of each cost takes what is left."""

    def __init__(self, table: PolicyTable, page: Page) -> None:
        self._table = table
        self._page = page
        self._widths = column_widths([POLICY_HEADINGS, *(policy_cells(table, row) for row in table.rows)])
        room = page.width - len(_MARK) - sum(self._widths)
        self._name_width = min(max(_NARROWEST_NAME, *(len(row.name) for row in table.rows)), max(room, 1))
        # Two spaces go before the bar, and an arrow may follow it.
        self._bar_width = min(room - self._name_width - 3, _BAR_WIDTHS[-1])

    def headings(self) -> Text:
        return Text(" " * (len(_MARK) + self._name_width) + figures(POLICY_HEADINGS, self._widths), "dim")

    def row(self, row: PolicyRow) -> list[Text]:
        table, is_recommended = self._table, row is self._table.recommended
        lead = Text(_MARK if is_recommended else " " * len(_MARK), "bold green")
        name = Text(visible(row.name), "bold" if is_recommended else "")
        if row.unjudged:
            return self._page.hung(lead, Text.assemble(name, (f"  not judged: {row.unjudged}", "dim")))
        lines = []
        if len(name) > self._name_width:
            lines, name = self._page.hung(lead, name), Text()
        colour = _colour(row.saved)
        cost, saved, *others = map(str.rjust, policy_cells(table, row), self._widths)
        line = Text.assemble(lead, fitted(name, self._name_width), cost, (saved, colour), ("".join(others), "dim"))
        if self._bar_width in _BAR_WIDTHS:
            line.append(f"  {bar(row.share, self._bar_width)}", colour)
        return [*lines, line]


def _colour(saved: float) -> str:
    if not saved:
        return "dim"
    return "green" if saved > 0 else "red"
