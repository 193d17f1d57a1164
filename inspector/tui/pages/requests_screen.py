"""What the screens that list a conversation's requests share."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.tracker.prompt import DigestMemo
from inspector.tracker.verdicts import Verdict
from inspector.tui.kit import COPY, RowList
from inspector.tui.pages.chain_screen import ChainScreen
from inspector.tui.pages.request import RequestScreen, request_markdown
from inspector.tui.panes import RequestsPane, Sentence, next_stop

REQUEST_KEYS: list[BindingType] = [
    Binding("n", "stop(1)", "breaks", key_display="n/N", tooltip="Go to the next break or edit"),
    Binding("N", "stop(-1)", "previous break", show=False, tooltip="Go to the previous break or edit"),
    Binding("b", "worst", "worst", tooltip="Go to the worst break"),
    Binding("enter", "choose", "more", key_display="enter", tooltip="Show all about a request, or a segment's diff"),
]


class RequestsScreen(ChainScreen):
    """The Requests pane, with the selected request in the sentence and in Chain, Cache and Tools."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *REQUEST_KEYS,
        COPY,
        Binding("t", "turn", show=False, tooltip="Turn between Chain, Cache and Tools"),
        Binding("tab,right,l", "pane(1)", show=False, tooltip="Go to the next pane"),
        Binding("shift+tab,left,h", "pane(-1)", show=False),
    ]
    LEGENDS = ("Words", "Requests", "Beside the sentence", "Chain", "Cache", "Tools", "Diff")

    def __init__(self, memo: DigestMemo) -> None:
        super().__init__(memo, "t")
        self.requests = RequestsPane()
        self.sentence = Sentence()

    def panes(self) -> list[RowList]:
        """In the order in which the focus visits them."""
        return [pane for pane in (self.requests, self.details.chain, self.details.tools) if pane.can_focus]

    def outlook_after(self, verdict: Verdict) -> str:
        """What can be said of the requests still to come."""
        return ""

    def show_selected(self) -> None:
        timeline, verdict = self.requests.timeline, self.requests.selected
        if verdict is not self.sentence.verdict:
            self.details.show(verdict, timeline.earlier(self.requests.cursor))
        if verdict is None:
            self.sentence.show(None, None, "")
        else:
            self.sentence.show(verdict, timeline.ledger.entry(verdict), self.outlook_after(verdict))

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        # The pane is asked where its cursor is now, so that a run of keys costs one chain and not one for each.
        self.show_selected()

    def on_requests_pane_chosen(self, event: RequestsPane.Chosen) -> None:
        self.app.push_screen(RequestScreen(event.verdict, self.requests.timeline, self.memo))

    def markdown(self) -> str:
        return request_markdown(self.requests.selected) if self.requests.selected else ""

    def action_stop(self, direction: int) -> None:
        self._jump(next_stop(self.requests.timeline.stops, self.requests.cursor, direction), "No break or edit")

    def action_worst(self) -> None:
        self._jump(self.requests.timeline.worst(), "No break")

    def _jump(self, row: int | None, otherwise: str) -> None:
        if row is None:
            self.tell(f"{otherwise} in this conversation.")
        else:
            self.requests.jump(row)

    def action_pane(self, step: int) -> None:
        panes = self.panes()
        here = next((index for index, pane in enumerate(panes) if pane is self.focused), -1)
        pane = panes[(here + step) % len(panes)]
        if pane in (self.details.chain, self.details.tools):
            self.details.turn_to(pane)
        self.set_focus(pane)

    def action_turn(self) -> None:
        super().action_turn()
        if self.focused is None:
            self.set_focus(self.requests)

    def action_choose(self) -> None:
        if isinstance(self.focused, RowList):
            self.focused.action_choose()
