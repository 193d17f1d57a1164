"""The Session pane: the open session's conversation, with its subagents and side calls."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.content import Content
from textual.message import Message

from inspector.tracker.reports import Summary
from inspector.tracker.text import price_of
from inspector.tui.kit import Column, Line, RowList, table
from inspector.tui.panes import cost_of, style_of
from inspector.tui.status import ListedSession, Target

_COLUMNS = (
    Column("", 1),
    Column("conversation", 12, stretch=999),
    Column("cost", 7, right=True, spare=1),
    Column("lost", 7, right=True),
)


class ConversationsPane(RowList):
    """Shown only for a session of several conversations."""

    caption = Content("Session")

    @dataclass
    class Chosen(Message):
        """The user wants to see this conversation."""

        target: Target

    def __init__(self) -> None:
        super().__init__()
        self._listed: ListedSession | None = None
        self._opened = ""

    @property
    def members(self) -> Sequence[Summary]:
        return self._listed.session.members if self._listed else ()

    def show(self, listed: ListedSession | None, opened: str) -> None:
        if listed is self._listed and opened == self._opened:
            return
        self._listed = listed
        self._opened = opened
        row = next((row for row, member in enumerate(self.members) if member.conversation == opened), 0)
        self.place(self.cursor if self.has_focus else row)

    @property
    def count(self) -> int:
        return len(self.members)

    def action_choose(self) -> None:
        if self._listed is not None:
            self.post_message(self.Chosen(Target(self._listed.log, self.members[self.cursor].conversation)))

    def clicked(self, index: int, twice: bool) -> None:
        super().clicked(index, twice=False)
        self.action_choose()

    def heading(self, width: int) -> list[Line]:
        return [table(_COLUMNS, width).heading()]

    def draw(self, index: int, width: int) -> Line:
        assert self._listed is not None
        member = self.members[index]
        is_open = member.conversation == self._opened
        branch = "└ " if index else ""
        cells: dict[str, Line] = {
            "": [("▸", "accent")] if is_open else [],
            "conversation": [(branch, "dim"), (self._listed.title_of(member), "strong" if is_open else "text")],
            "cost": [(cost_of(member.totals), "dim")],
            "lost": [(price_of(member.totals), style_of(member.totals))] if member.totals.lost_tokens else [],
        }
        return table(_COLUMNS, width).row(cells)
