"""The rows of the cost browser, and the selected one in words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from inspector.tracker.prompt import Segment
from inspector.tracker.simulation import SegmentCost, SourceCost
from inspector.tracker.text import counted, money, percent, tokens
from inspector.tui.kit import ChoiceList, Column, Line, StaticLines, horizontal_bar, table, wrapped
from inspector.tui.panes import name_of, preview_of

Cost = SourceCost | SegmentCost

_FIRST_KEY = re.compile(r'^\{\s*"\w+":\s*"')
_COLUMNS = (
    Column("cost", 8, right=True),
    Column("share", 5, right=True, spare=2),
    Column("bar", 8, stretch=6, spare=1),
    Column("size", 7, right=True),
    Column("carried", 7, right=True),
    Column("since", 6, right=True, spare=3),
    Column("what", 20, stretch=999),
)


class Costs(NamedTuple):
    """A session's sources. Amounts are money or, where nothing has a price, the tokens that were sent in all."""

    sources: list[SourceCost]

    @property
    def is_priced(self) -> bool:
        return any(source.usd is not None for source in self.sources)

    def amount(self, cost: Cost) -> float:
        return (cost.usd or 0) if self.is_priced else cost.carried

    def share(self, cost: Cost) -> float | None:
        whole = sum(map(self.amount, self.sources))
        return self.amount(cost) / whole if whole else None

    def words(self, cost: Cost) -> str:
        return money(cost.usd, exact=False) if self.is_priced else tokens(cost.carried, exact=False)


def _arguments(segment: Segment) -> str:
    """A call reads best from its first value, such as the command or the path."""
    preview = preview_of(segment)
    return _FIRST_KEY.sub("", preview).removesuffix('"}') if segment.kind == "tool_use" else preview


def describe(cost: Cost) -> Line:
    if isinstance(cost, SourceCost):
        count = f"  {counted(len(cost.segments), 'segment')}" if cost.source != "not logged" else ""
        return [(cost.source, "strong"), (count, "dim")]
    if cost.segment is None:
        return [("not logged", "dim")]
    if cost.label is not None:
        # A result is best known by the call that asked for it.
        return [(_arguments(cost.label), "text"), (f"  {preview_of(cost.segment)}", "dim")]
    if cost.segment.part == "tools":
        return [(cost.segment.name, "text")]
    return [(_arguments(cost.segment) or name_of(cost.segment), "text")]


class CostsPane(ChoiceList):
    """Sources, or the segments of one source, the costliest first."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Cost] = ()
        self._costs = Costs([])

    def show(self, rows: Sequence[Cost], costs: Costs, cursor: int = 0) -> None:
        self.rows = rows
        self._costs = costs
        self.top = 0
        self.place(cursor)

    @property
    def selected(self) -> Cost | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def count(self) -> int:
        return len(self.rows)

    def heading(self, width: int) -> list[Line]:
        untitled = ["bar", "what"] if isinstance(self.selected, SegmentCost) else ["bar", "what", "since"]
        return [table(_COLUMNS, width).heading({title: [] for title in untitled})]

    def draw(self, index: int, width: int) -> Line:
        cost, costs = self.rows[index], self._costs
        columns = table(_COLUMNS, width)
        cells: dict[str, Line] = {
            "cost": [(costs.words(cost), "strong")],
            "share": [(percent(costs.share(cost)), "dim")],
            "bar": [(horizontal_bar(costs.amount(cost), costs.amount(self.rows[0]), columns.width("bar")), "accent")],
            "size": [(tokens(cost.tokens, exact=False), "text")],
            "carried": [(f"{cost.requests:,}×", "dim")],
            "what": describe(cost),
        }
        if isinstance(cost, SegmentCost):
            cells["since"] = [(f"#{cost.last_request - cost.requests + 1}", "dim")]
        return columns.row(cells)


class SelectedCost(StaticLines):
    """The row under the cursor in words."""

    shade = "resting"
    _cost: Cost | None = None
    _costs = Costs([])

    def show(self, cost: Cost | None, costs: Costs) -> None:
        self._costs = costs
        self._cost = cost
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        cost = self._cost
        if cost is None:
            return []
        size = f"{tokens(cost.tokens, exact=False)} tokens"
        price = self._costs.words(cost) if self._costs.is_priced else f"{self._costs.words(cost)} tokens sent"
        if isinstance(cost, SourceCost):
            words = f"{size} came from here, and every request that carried them paid: {price} in all."
        else:
            carriers = f"{counted(cost.requests, 'request')}, up to #{cost.last_request}"
            words = f"These {size} were carried by {carriers}: {price} in all."
        if cost.lost_usd:
            words += f" Breaks made {money(cost.lost_usd, exact=False)} of that."
        return wrapped([(words, "text")], width)
