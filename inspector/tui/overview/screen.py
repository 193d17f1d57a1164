"""The overview: today and the week, then one row a session."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.tui.kit import KeyBar, LiveLines, RowList, TypingScreen
from inspector.tui.overview.arrangement import Arrangement
from inspector.tui.overview.panes import SelectedSession, Spending
from inspector.tui.overview.table import SessionsPane
from inspector.tui.pages import HelpedScreen
from inspector.tui.status import Status, Target, TopLine


class FilterScreen(TypingScreen):
    """Narrows the overview as the user types. Enter keeps the filter, and escape drops it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "drop")]

    def __init__(self, text: str, on_change: Callable[[str], None]) -> None:
        super().__init__(text, "Filter · enter keeps it · esc drops it", "title, project, agent, model or state")
        self._on_change = on_change

    def on_input_changed(self) -> None:
        self._on_change(self.input.value)

    def on_input_submitted(self) -> None:
        self.dismiss()

    def action_drop(self) -> None:
        self._on_change("")
        self.dismiss()


class OverviewScreen(HelpedScreen):
    """`go_to` leaves it for a conversation. The cursor starts on `opened`, or else on the first session."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "open", key_display="enter", tooltip="Open the session"),
        Binding("b", "worst", "worst", tooltip="Go to the worst break of all"),
        Binding("o", "order", "order", tooltip="Order by attention, cost, loss or context"),
        Binding("v", "group", "group", tooltip="Group by day, project or model"),
        Binding("slash", "find", "filter", tooltip="Filter the sessions"),
        Binding("p", "app.policies(True)", "policies", tooltip="Show what would have cost less, over all sessions"),
        Binding("s", "app.summary(True)", "summary", tooltip="Show the causes and the advice of all sessions"),
        Binding("right,l", "expand(True)", "subagents", key_display="→", tooltip="List its subagents and side calls"),
        Binding("left,h", "expand(False)", show=False),
        Binding("escape,c", "leave", "back", key_display="esc", tooltip="Drop the filter, or go to the open session"),
    ]
    LEGENDS = ("Sessions",)

    def __init__(
        self, status: Status, arrangement: Arrangement, opened: Target | None, go_to: Callable[[Target], None]
    ) -> None:
        super().__init__()
        self._status = status
        self._arrangement = arrangement
        self._go_to = go_to
        self._cursor_on = opened
        self._arranged_for: object = None
        self.pane = SessionsPane(status, arrangement)
        self._selected = SelectedSession(status, self.pane)

    def compose(self) -> ComposeResult:
        yield from (TopLine(self._status, list), Spending(self._status), self.pane, self._selected, KeyBar())

    def on_mount(self) -> None:
        self._arrange()

    def show_time(self) -> None:
        """Sorting thousands of rows waits for this, however many events came in between."""
        if self._basis() != self._arranged_for:
            self._arrange()
        elif self._status.sessions.active(self._status.clock()):
            self.pane.refresh()
        for lines in self.query_children(LiveLines):
            lines.redraw()

    def _basis(self) -> object:
        sessions = self._status.sessions
        return sessions.version, [listed.target for listed in sessions.active(self._status.clock())]

    def _arrange(self) -> None:
        self._arranged_for = self._basis()
        self.pane.list_sessions(self._cursor_on)
        self._selected.redraw()

    def _rearrange(self) -> None:
        """After the user's choice, the first row is what was asked for."""
        self._cursor_on = None
        self._arrange()

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        self._cursor_on = self.pane.selected.target if self.pane.selected else None
        self._selected.redraw()

    def action_choose(self) -> None:
        if self.pane.selected is not None:
            self._go_to(self.pane.selected.target)

    def action_worst(self) -> None:
        listed = self._status.sessions.with_worst_break()
        if listed is None or listed.worst is None:
            self.tell("No break in any session.")
        else:
            self._go_to(listed.worst)

    def action_order(self) -> None:
        self._arrangement.next_order()
        self._rearrange()

    def action_group(self) -> None:
        self._arrangement.next_grouping()
        self._rearrange()

    def action_find(self) -> None:
        self.app.push_screen(FilterScreen(self._arrangement.filter, self._filter))

    def _filter(self, text: str) -> None:
        self._arrangement.filter = text
        self._rearrange()

    def action_expand(self, expand: bool) -> None:
        if (row := self.pane.selected) is None:
            return
        self._cursor_on = row.listed.target
        if expand:
            self._arrangement.expanded.add(row.listed.target)
        else:
            self._arrangement.expanded.discard(row.listed.target)
        self._arrange()

    def action_leave(self) -> None:
        if self._arrangement.filter:
            self._filter("")
        else:
            self.dismiss()
