"""The screen of the open session: it arranges the panes and answers the keys."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from inspector.tracker.prompt import DigestMemo
from inspector.tracker.simulation import outlook
from inspector.tracker.text import visible
from inspector.tracker.verdicts import Verdict
from inspector.tui.kit import COPY, KeyBar, Line, RowList
from inspector.tui.main.conversations import ConversationsPane
from inspector.tui.main.following import Following
from inspector.tui.main.session_line import SessionLine
from inspector.tui.main.welcome import Welcome
from inspector.tui.pages import REQUEST_KEYS, RequestsScreen
from inspector.tui.panes import OpenedLog, OpenedSession, Timeline
from inspector.tui.status import ListedSession, Status, Target, TopLine, spent

if TYPE_CHECKING:
    from inspector.watch import Tracked


class MainScreen(RequestsScreen):
    """It draws what the app hands it, and tells `following` where the user has gone."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "app.overview", "sessions", tooltip="Show the overview of all sessions"),
        Binding("f", "follow", "follow", tooltip="Follow the newest request"),
        *REQUEST_KEYS[:2],
        Binding("p", "app.policies(False)", "policies", tooltip="Show what would have cost less"),
        Binding("m", "costs", "money", tooltip="Browse where this session's money went"),
        Binding("w", "what_if", "what if", tooltip="What if: try an edit on this request"),
        Binding("s", "app.summary(False)", "summary", tooltip="Show the summary: cost over time, causes and advice"),
        *REQUEST_KEYS[2:],
        COPY,
        Binding("escape", "back", show=False),
    ]

    def __init__(self, status: Status, welcome: Welcome, following: Following) -> None:
        super().__init__(DigestMemo())
        self.add_class("-empty")
        self._status = status
        self.welcome = welcome
        self.following = following
        self.top_line = TopLine(status, self._top_right)
        self.session_line = SessionLine(status)
        self.conversations = ConversationsPane()
        self.opened: OpenedLog | None = None
        self.target = Target("", "")
        """The conversation shown."""

    def compose(self) -> ComposeResult:
        yield from (self.top_line, self.session_line, self.welcome, KeyBar())

    async def mount_panes(self) -> None:
        """They are hidden until there is a session, so the first frame need not wait for them."""
        top = Widget(self.conversations, self.requests, id="top")
        await self.mount(top, self.sentence, self.details, after=self.welcome)

    @property
    def listed(self) -> ListedSession | None:
        return self.session_line.listed

    @property
    def session(self) -> OpenedSession | None:
        """None until there is a request to show."""
        if self.opened is None or self.requests.selected is None:
            return None
        conversation = self.target.conversation
        if self.listed is None:
            return OpenedSession(self.opened, conversation, [conversation], "This conversation")
        members = [member.conversation for member in self.listed.session.members]
        return OpenedSession(self.opened, conversation, members, self.listed.title)

    def take_verdicts(self, event: Tracked) -> None:
        # A key may have moved the cursor, with its message still on the way.
        to_tail = self.following.tail and self.requests.at_tail
        if event.fresh or self.opened is None:
            selected = self.requests.selected
            if selected is not None and not self.following.tail and self.following.awaited is None:
                self.following.awaited = self.target._replace(number=selected.number)
            self.opened = OpenedLog(event.log, event.setup.new_tracker())
            self.memo = self.opened.tracker.memo
        self.opened.add(event.verdicts)
        # A key waits for any frame in hand, so batches that arrive out of sight are drawn along with the list.
        if to_tail or event.fresh or not self._status.is_reading:
            self.redraw(to_tail)

    def take_focus(self, target: Target) -> None:
        if target != self.target:
            self.following.switched_to(target)
            self.target = target
            self.redraw()

    def go_to(self, target: Target) -> None:
        self.following.choose(target)
        self.redraw(to_tail=True)
        self.action_back()

    def redraw(self, to_tail: bool = False) -> None:
        timeline = self._timeline()
        if to_tail or timeline is not self.requests.timeline:
            self.requests.show(timeline)
        awaited = self.following.awaited
        if awaited and awaited._replace(number=None) == self.target and awaited.number in timeline.row_of:
            self.following.awaited = None
            self.requests.jump(timeline.row_of[awaited.number])
        self.requests.refresh()
        self._show_session(self._status.sessions.find(self.target.log, self.target.conversation))
        is_empty = not timeline.rows and not self._status.sessions.count
        if is_empty != self.has_class("-empty"):
            self.set_class(is_empty, "-empty")
            self.set_focus(None if is_empty else self.requests)
        self.show_selected()

    def _timeline(self) -> Timeline:
        if self.opened is None or self.opened.name != self.target.log:
            return Timeline()
        return self.opened.timelines.get(self.target.conversation) or Timeline()

    def _show_session(self, listed: ListedSession | None) -> None:
        self.session_line.show(listed)
        self.conversations.show(listed, self.target.conversation)
        self.requests.retitle(_caption(listed, self.target.conversation))
        self.set_class(self.conversations.count > 1, "-several")
        if self.conversations.has_focus and self.conversations.count < 2:
            self.action_back()

    def _top_right(self) -> list[Line]:
        today = self._status.sessions.spending.week(self._status.clock())[-1]
        if not self.following.tail:
            return [[("○ held", "warn"), (" (f)", "dim")], spent("today", today)]
        return [spent("today", today), [] if self._status.is_reading else [("● live", "good")]]

    def show_selected(self) -> None:
        super().show_selected()
        self.top_line.redraw()

    def outlook_after(self, verdict: Verdict) -> str:
        timeline, now = self.requests.timeline, self._status.clock()
        if verdict is not timeline.answered or self.listed is None or self.listed.session.state(now) == "ended":
            return ""
        found = outlook(verdict.served)
        return found.sentence(now) if found else ""

    def show_time(self) -> None:
        self.session_line.redraw()
        # The outlook changes when the cache goes cold.
        self.show_selected()

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        event.prevent_default()
        if event.pane is not self.conversations:
            was_free = self.following.is_free
            self.following.moved(self.target, event.pane is self.requests and self.requests.at_tail)
            if was_free != self.following.is_free:
                self.refresh_bindings()
            self.show_selected()

    def on_conversations_pane_chosen(self, event: ConversationsPane.Chosen) -> None:
        self.go_to(event.target)

    def panes(self) -> list[RowList]:
        return [self.conversations, *super().panes()] if self.conversations.region else super().panes()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "follow":
            return not self.following.is_free
        return action == "help" or not self.has_class("-empty")

    def action_follow(self) -> None:
        self.following.choose(None)
        self.redraw(to_tail=True)
        self.refresh_bindings()

    def action_worst(self) -> None:
        """Of the whole session, so it may be a subagent's or a side call's."""
        worst = self.listed and self.listed.worst
        if worst is not None and worst.conversation != self.target.conversation:
            self.go_to(worst)
        else:
            super().action_worst()

    def action_back(self) -> None:
        self.set_focus(self.requests)

    def action_what_if(self) -> None:
        from inspector.tui.whatif import WhatIfScreen

        if self.opened is not None and (selected := self.requests.selected) is not None:
            self.app.push_screen(WhatIfScreen(self.opened.tracker, self.opened.up_to(selected)))

    def action_costs(self) -> None:
        from inspector.tui.costs import CostsScreen

        if (session := self.session) is not None:
            self.app.push_screen(CostsScreen(session))


def _caption(listed: ListedSession | None, conversation: str) -> Content:
    if listed is None:
        return Content("Requests")
    member = next(member for member in listed.session.members if member.conversation == conversation)
    about = (member.agent, listed.source, listed.title_of(member))
    return Content.assemble("Requests", *((f" · {visible(part)}", "not bold $dim") for part in about if part))
