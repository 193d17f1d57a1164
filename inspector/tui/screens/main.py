"""The live screen: it arranges the panes and answers the keys."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from inspector.tracker.reports import Occurrence
from inspector.tracker.text import visible
from inspector.tui.kit import KeyBar, RowList
from inspector.tui.panes import (
    ConversationsPane,
    Details,
    DiffAsked,
    Header,
    OpenedLog,
    RequestsPane,
    Sentence,
    Timeline,
    Welcome,
    next_stop,
    project_of,
    title_of,
)
from inspector.tui.screens.following import Following
from inspector.watch import Listed, Listing, Progressed, Tracked

_IN_THE_LIST = ("choose", "find", "help", "back", "pane")


class MainScreen(Screen[None]):
    """Pages are imported when they are opened, which keeps them out of the time to the first frame."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "stop(1)", "breaks", key_display="n/N", tooltip="Go to the next break or edit"),
        Binding("N", "stop(-1)", "previous break", show=False, tooltip="Go to the previous break or edit"),
        Binding("b", "worst", "worst", tooltip="Go to the worst break"),
        Binding("enter", "choose", "diff", key_display="enter"),
        Binding("s", "summary", "summary", tooltip="Show the summary: hit rate, causes and advice"),
        Binding("w", "what_if", "what if", tooltip="What if: try an edit on this request"),
        Binding("c", "conversations", "list", tooltip="Show the conversations"),
        Binding("f", "follow", "follow", tooltip="Follow the newest request"),
        Binding("slash", "find", "find", tooltip="Find in this pane"),
        Binding("t", "turn", show=False, tooltip="Turn between Chain and Tools"),
        Binding("d", "app.problems", show=False, tooltip="List the damaged lines"),
        Binding("question_mark", "help", "help", tooltip="Help: keys and legend"),
        Binding("tab,right,l", "pane(1)", show=False),
        Binding("shift+tab,left,h", "pane(-1)", show=False),
        Binding("escape", "back", show=False),
    ]

    def __init__(self, header: Header, welcome: Welcome, following: Following) -> None:
        super().__init__(classes="-empty")
        self.header, self.welcome, self.following = header, welcome, following
        self.conversations, self.requests = ConversationsPane(), RequestsPane()
        self.sentence, self.details = Sentence(), Details("t")
        self.opened: OpenedLog | None = None
        self.conversation = ""

    def compose(self) -> ComposeResult:
        yield self.header
        yield self.welcome
        yield Widget(self.conversations, self.requests, id="top")
        yield self.sentence
        yield self.details
        yield KeyBar()

    def take_listings(self, event: Listed) -> None:
        self.conversations.show(event.listings)
        self.header.with_breaks = sum(each.summary.totals.breaks > 0 for each in event.listings)
        if (several := len(event.listings) > 1) != self.has_class("-several"):
            self.set_class(several, "-several")
            self.refresh_bindings()
            if self.focused is self.conversations and not several:
                self.action_back()
        self._redraw()

    def take_verdicts(self, event: Tracked) -> None:
        # A key may have moved the cursor, with its message still on the way.
        to_tail, selected = self.following.tail and self.requests.at_tail, self.requests.selected
        if event.fresh or self.opened is None:
            self.opened = OpenedLog(event.tracker)
            if selected is not None and not self.following.tail and self.following.awaited is None:
                self.following.awaited = selected.conversation, selected.number
        self.opened.add(event.verdicts)
        # A key waits for any frame in hand, so batches that arrive out of sight are drawn along with the list.
        if to_tail or event.fresh or not self.header.is_reading:
            self._redraw(to_tail)

    def take_progress(self, event: Progressed) -> None:
        self.header.progress = event
        if not self.header.is_reading:
            self._redraw()

    def take_focus(self, conversation: str) -> None:
        if conversation != self.conversation:
            self.following.switched_to(conversation)
            self.conversation = conversation
            self.conversations.mark_opened(conversation)
            self._redraw()

    def _redraw(self, to_tail: bool = False) -> None:
        timeline = (self.opened and self.opened.timelines.get(self.conversation)) or Timeline()
        requests, listing = self.requests, self.conversations.listing(self.conversation)
        if to_tail or timeline is not requests.timeline:
            requests.show(timeline)
        conversation, number = self.following.awaited or ("", 0)
        if conversation == self.conversation and number in timeline.row_of:
            self.following.awaited = None
            requests.jump(timeline.row_of[number])
        requests.refresh()
        requests.retitle(_caption(listing))
        self.header.summary, self.header.answered = listing.summary if listing else None, timeline.answered
        if (is_empty := not (timeline.rows or self.conversations.listings)) != self.has_class("-empty"):
            self.set_class(is_empty, "-empty")
            self.set_focus(None if is_empty else requests)
        self._show_selected()

    def _show_selected(self) -> None:
        if self.header.following != self.following.tail:
            self.header.following = self.following.tail
            self.refresh_bindings()
        self.header.redraw()
        if (verdict := self.requests.selected) is not self.sentence.verdict:
            self.sentence.show(verdict)
            self.details.show(verdict)

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        # The pane is asked where its cursor is now, so that a run of keys costs one chain and not one for each.
        if event.pane is not self.conversations:
            self.following.moved(self.conversation, event.pane is self.requests and self.requests.at_tail)
            self._show_selected()

    def on_conversations_pane_chosen(self, event: ConversationsPane.Chosen) -> None:
        self.following.choose(event.conversation)
        self._redraw(to_tail=True)
        self.action_back()

    def _go_to(self, occurrence: Occurrence) -> None:
        self.following.choose(occurrence.conversation, occurrence.number)
        self._redraw()
        self.action_back()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "conversations":
            return self.has_class("-several")
        if self.has_class("-listing") and action not in _IN_THE_LIST:
            return False
        if action == "follow":
            return not self.following.is_free
        return action == "help" or not self.has_class("-empty")

    def action_follow(self) -> None:
        self.following.choose(None)
        self._redraw(to_tail=True)
        self.refresh_bindings()

    def action_stop(self, direction: int) -> None:
        self._jump(next_stop(self.requests.timeline.stops, self.requests.cursor, direction), "No break or edit")

    def action_worst(self) -> None:
        row, summary = self.requests.timeline.worst(), self.header.summary
        if row is None and summary is not None and summary.totals.breaks:
            # It was charged here, but made by a summarising call, which is a conversation of its own.
            self._go_to(summary.findings[0].worst)
        else:
            self._jump(row, "No break")

    def _jump(self, row: int | None, otherwise: str) -> None:
        if row is None:
            self.notify(f"{otherwise} in this conversation.", timeout=2)
        else:
            self.requests.jump(row)

    def _focus_on(self, pane: RowList, whole_list: bool = False) -> None:
        self.set_class(whole_list, "-listing")
        if pane.parent is self.details:
            self.details.turn_to(pane)
        self.set_focus(pane)

    def action_pane(self, step: int) -> None:
        beside = self.has_class("-several") and self.has_class("-wide")
        panes: list[RowList] = [self.conversations] * beside
        panes += [pane for pane in (self.requests, self.details.chain, self.details.tools) if pane.can_focus]
        here = next((index for index, pane in enumerate(panes) if pane is self.focused), -1)
        self._focus_on(panes[(here + step) % len(panes)])

    def action_conversations(self) -> None:
        if self.has_class("-listing"):
            self.action_back()
        else:
            self._focus_on(self.conversations, whole_list=True)

    def action_back(self) -> None:
        self._focus_on(self.requests)

    def action_turn(self) -> None:
        self.details.turn()

    def action_choose(self) -> None:
        if isinstance(self.focused, RowList):
            self.focused.action_choose()

    def on_requests_pane_chosen(self, event: RequestsPane.Chosen) -> None:
        from inspector.tui.screens.request import RequestScreen

        if self.opened is not None:
            self.app.push_screen(RequestScreen(event.verdict, self.opened.tracker.memo))

    def on_diff_asked(self, event: DiffAsked) -> None:
        from inspector.tui.screens.diff import DiffScreen

        if self.opened is not None:
            self.app.push_screen(DiffScreen(event.title, event.was, event.now, self.opened.tracker.memo))

    def action_summary(self) -> None:
        from inspector.tui.screens.summary import SummaryScreen

        if self.opened is not None and self.requests.selected is not None:
            listing = self.conversations.listing(self.conversation)
            title = title_of(listing) if listing else "This conversation"
            listed = [each.summary for each in self.conversations.listings]
            self.app.push_screen(SummaryScreen(self.opened, self.conversation, title, listed, self._go_to))

    def action_what_if(self) -> None:
        from inspector.tui.whatif import WhatIfScreen

        if self.opened is not None and (selected := self.requests.selected) is not None:
            self.app.push_screen(WhatIfScreen(self.opened.tracker, self.opened.up_to(selected)))

    def action_find(self) -> None:
        from inspector.tui.kit import FindScreen

        self.app.push_screen(FindScreen(self.focused if isinstance(self.focused, RowList) else self.requests))

    def action_help(self) -> None:
        from inspector.tui.screens.help import HelpScreen

        self.app.push_screen(HelpScreen())


def _caption(listing: Listing | None) -> Content:
    about = (listing.summary.agent, project_of(listing.summary), title_of(listing)) if listing else ()
    return Content.assemble("Requests", *((f" · {visible(part)}", "not bold $dim") for part in about if part))
