"""The table of `report --by`."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from rich.text import Text

from inspector.cli.render import words
from inspector.cli.render.page import Page, bar, column_widths, figures, fitted
from inspector.cli.shared import clipped, short_path, write
from inspector.tracker.reports import Group, Totals, markdown_escaped, markdown_table
from inspector.tracker.text import counted, duration, hit_rate_of, money, tokens, visible

_BAR_WIDTHS = range(6, 21)
# The heading, the total and the notes.
_OTHER_LINES = 8


class GroupTable:
    """Groups come in the order in which they are shown."""

    def __init__(self, groups: Sequence[Group], by: str, scope: str) -> None:
        self._groups = groups
        self._by = by
        self._scope = scope
        self._whole = Totals.sum(group.totals for group in groups)
        self._is_priced = self._whole.cost_usd is not None

    def print(self, top: int | None) -> None:
        page = Page()
        page.print(self._lines(page, self._shown(top or page.height - _OTHER_LINES)))

    def print_markdown(self, top: int | None) -> None:
        shown = self._shown(top or len(self._groups))
        rows = [[markdown_escaped(clipped(self._name(group))), *self._cells(group.totals)] for group in shown]
        table = markdown_table([self._by, *self._headings()], [*rows, ["**total**", *self._total_cells()]])
        heading = f"**Cost by {self._by}** in {markdown_escaped(self._scope)}"
        write(f"{heading}\n\n{table}\n\n{' '.join(self._notes(shown))}\n")

    def _shown(self, most: int) -> Sequence[Group]:
        """The costliest groups, or the latest days."""
        return self._groups[-most:] if self._by == "day" else self._groups[:most]

    def _lines(self, page: Page, shown: Sequence[Group]) -> Iterator[Text]:
        names = [Text(visible(clipped(self._name(group)))) for group in shown]
        cells = [self._cells(group.totals) for group in shown]
        widths = column_widths([self._headings(), self._total_cells(), *cells])
        room = page.width - sum(widths)
        name_width = min(max(len(self._by), len("total"), *(name.cell_len for name in names)), max(room, 1))
        bar_width = min(room - name_width - 2, _BAR_WIDTHS[-1])
        largest = max((self._size(group.totals) for group in shown), default=0) or 1

        yield from page.wrapped(Text.assemble((f"Cost by {self._by}", "bold"), f" in {visible(self._scope)}"))
        yield Text()
        yield Text(self._by.ljust(name_width) + figures(self._headings(), widths), "dim")
        for group, name, row in zip(shown, names, cells, strict=True):
            line = fitted(name, name_width) + figures(row, widths)
            if bar_width in _BAR_WIDTHS:
                line.append(f"  {bar(self._size(group.totals) / largest, bar_width)}", "cyan")
            line.rstrip()
            yield line
        yield Text(("total".ljust(name_width) + figures(self._total_cells(), widths)).rstrip(), "bold")
        yield Text()
        yield from page.wrapped(Text(" ".join(self._notes(shown)), "dim"))

    def _name(self, group: Group) -> str:
        if group.session is None:
            return short_path(group.name) if self._by == "project" else group.name
        time = group.session.last_time
        day = "" if time is None else f"{datetime.fromtimestamp(time):%m-%d} "
        return day + words.title_of(group.session)

    def _size(self, totals: Totals) -> float:
        return totals.priced_usd if self._is_priced else totals.computed

    def _headings(self) -> list[str]:
        if self._is_priced:
            return ["requests", "tokens", "hit", "input", "lost", "output"]
        return ["requests", "tokens", "hit", "computed", *(["prefill"] if self._whole.seconds else [])]

    def _cells(self, totals: Totals) -> list[str]:
        exact = not totals.estimated
        cells = [f"{totals.requests:,}", tokens(totals.prompt, exact), hit_rate_of(totals)]
        if not self._is_priced:
            prefill = [duration(totals.seconds)] if self._whole.seconds else []
            return [*cells, tokens(totals.computed, exact), *prefill]
        lost = money(totals.lost_usd, totals.lost_exactly) if totals.lost_usd else ""
        output = money(totals.output_usd) if totals.output_usd else ""
        # A source that only the last reply holds was never sent.
        cost = money(totals.cost_usd, exact) if totals.requests else ""
        return [*cells, cost, lost, output]

    def _total_cells(self) -> list[str]:
        requests, *others = self._cells(self._whole)
        # One request carries many sources.
        return ["" if self._by == "source" else requests, *others]

    def _notes(self, shown: Sequence[Group]) -> Iterator[str]:
        if more := len(self._groups) - len(shown):
            yield f"The total includes {counted(more, f'other {self._by}')}; --top {len(self._groups)} lists all."
        yield f"Costs are {words.prices()}." if self._is_priced else "The model is unpriced."
        if self._is_priced and self._whole.unpriced:
            yield f"They leave out {counted(self._whole.unpriced, 'unpriced request')}."
        if self._by == "source":
            yield "A source costs what every request that carried it paid for it. Its share is an estimate."
