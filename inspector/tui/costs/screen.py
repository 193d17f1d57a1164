"""The cost browser: a session's cost by source, then by single segment, and from there into what-if."""

from asyncio import to_thread
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from inspector.tracker.prompt import Segment
from inspector.tracker.reports import Totals
from inspector.tracker.simulation import SegmentCost, SourceCost, cost_by_source
from inspector.tracker.text import money, visible
from inspector.tui.costs.panes import Costs, CostsPane, SelectedCost
from inspector.tui.kit import KeyBar, Line, RowList, StaticLines, blank, spread
from inspector.tui.pages import DiffScreen, HelpedScreen
from inspector.tui.panes import OpenedSession, name_of
from inspector.tui.whatif import WhatIfScreen


class CostsLine(StaticLines):
    """The top line: the session, and its input beside its output."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self.totals = Totals()

    def lines(self, width: int) -> list[Line]:
        totals = self.totals
        figures: Line = [("unpriced: in tokens sent", "dim")] if totals.unpriced else []
        if totals.cost_usd is not None:
            figures = [("input ", "dim"), (money(totals.cost_usd, not totals.estimated), "strong")]
        if totals.output_usd:
            figures += [(", output ", "dim"), (money(totals.output_usd), "strong")]
        return [spread([("money", "accent"), blank(2), (self._title, "strong")], figures, width)]


class CostsScreen(HelpedScreen):
    """Enter goes down a level, and escape up."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,right,l", "choose", "open", key_display="enter", tooltip="List its segments, or show the text"),
        Binding("w", "what_if", "what if it were pruned", tooltip="Try pruning it, in what-if"),
        Binding("escape,left,h,q", "leave", "back", key_display="esc", tooltip="Go up, or back"),
        Binding("m", "dismiss", show=False),
    ]
    LEGENDS = ("Costs",)

    def __init__(self, session: OpenedSession) -> None:
        super().__init__()
        self._session = session
        self._verdicts = session.verdicts()
        self._costs = Costs([])
        self._entered: int | None = None
        """The source whose segments are listed."""
        self.heading = CostsLine(session.title)
        self.pane = CostsPane()
        self.pane.caption = Content("Sources · adding up…")
        self.selected = SelectedCost()

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.pane, self.selected, KeyBar())

    def on_mount(self) -> None:
        self.run_worker(self._add_up())

    async def _add_up(self) -> None:
        self._costs = Costs(await to_thread(cost_by_source, self._session.log.tracker, self._verdicts))
        self.heading.totals = await to_thread(self._totals)
        self.heading.refresh()
        self._show()

    def _totals(self) -> Totals:
        totals = Totals()
        for verdict in self._verdicts:
            totals.count(verdict)
        return totals

    def _show(self, cursor: int = 0) -> None:
        if self._entered is None:
            self.pane.show(self._costs.sources, self._costs, cursor)
            self.pane.retitle(Content("Sources"))
        else:
            source = self._costs.sources[self._entered]
            self.pane.show(source.segments, self._costs)
            self.pane.retitle(Content.assemble(("Sources › ", "not bold $dim"), visible(source.source)))
        self.selected.show(self.pane.selected, self._costs)

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        self.selected.show(self.pane.selected, self._costs)

    def _logged_segments(self) -> list[tuple[SegmentCost, Segment]]:
        """Of the selected row, the costliest first."""
        cost = self.pane.selected
        costs = cost.segments if isinstance(cost, SourceCost) else filter(None, [cost])
        return [(each, each.segment) for each in costs if each.segment is not None]

    def action_choose(self) -> None:
        logged = self._logged_segments()
        if not logged:
            self.tell("The log does not hold this text.")
        elif self._entered is None:
            self._entered = self.pane.cursor
            self._show()
        else:
            segment = logged[0][1]
            self.app.push_screen(DiffScreen(name_of(segment), segment, segment, self._session.log.tracker.memo))

    def action_leave(self) -> None:
        if self._entered is None:
            self.dismiss()
        else:
            cursor, self._entered = self._entered, None
            self._show(cursor)

    def action_what_if(self) -> None:
        """On the last request that carried the costliest of the selected segments."""
        logged = self._logged_segments()
        if not logged:
            self.tell("What is not logged cannot be edited.")
            return
        log, costliest = self._session.log, logged[0][0]
        timeline = log.timelines[costliest.conversation]
        if (verdict := timeline.verdict(timeline.row_of[costliest.last_request])) is not None:
            prune = [segment for _, segment in logged]
            self.app.push_screen(WhatIfScreen(log.tracker, log.up_to(verdict), prune=prune))
