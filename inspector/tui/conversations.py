"""The Conversations pane: newest first, each subagent under its parent."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from textual.content import Content
from textual.message import Message

from inspector.tui.lines import Line, clipped
from inspector.tui.rows import Rows
from inspector.tui.table import Column, table
from inspector.tui.themes import Ink
from inspector.tui.wording import hit_rate_of, local_time, project_of, title_of
from inspector.watch.events import Listing

SOURCES_COMPARED = 50
COLUMNS = (
    Column("title", 16, stretch=999),
    Column("agent", 11, spare=1, least_width=48),
    Column("active", 12, spare=2, least_width=66),
    Column("hit", 4, right=True),
    Column("✕", 3, right=True),
)


def _source(listing: Listing) -> str:
    return project_of(listing.summary) or PurePath(listing.path).stem


class ConversationsPane(Rows):
    caption = Content("Conversations")

    @dataclass
    class Chosen(Message):
        conversation: str

    def __init__(self) -> None:
        super().__init__()
        self.listings: Sequence[Listing] = ()
        self._row_of: dict[str, int] = {}
        self._opened = ""
        self._one_source = True

    def show(self, listings: Sequence[Listing]) -> None:
        """The cursor stays with its conversation as the order changes."""
        under = self.listings[self.cursor].summary.conversation if self._opened in self._row_of else self._opened
        self.listings = listings
        self._row_of = {listing.summary.conversation: row for row, listing in enumerate(listings)}
        self._one_source = all(_source(each) == _source(listings[0]) for each in listings[:SOURCES_COMPARED])
        self.place(self._row_of.get(under, 0))

    def mark_opened(self, conversation: str) -> None:
        self._opened = conversation
        self.place(self.cursor if self.has_focus else self._row_of.get(conversation, 0))

    def listing(self, conversation: str) -> Listing | None:
        return self.listings[self._row_of[conversation]] if conversation in self._row_of else None

    @property
    def count(self) -> int:
        return len(self.listings)

    def searchable(self, index: int) -> str:
        listing, summary = self.listings[index], self.listings[index].summary
        return f"{listing.title} {summary.project} {summary.agent} {summary.model} {listing.path}"

    def action_choose(self) -> None:
        if self.listings:
            self.post_message(self.Chosen(self.listings[self.cursor].summary.conversation))

    def clicked(self, index: int, twice: bool) -> None:
        super().clicked(index, twice=False)
        self.action_choose()

    def heading(self, width: int) -> list[Line]:
        return [table(COLUMNS, width).heading({"title": [("  title", "dim")]})]

    def draw(self, index: int, width: int) -> Line:
        listing, summary = self.listings[index], self.listings[index].summary
        is_open, breaks = summary.conversation == self._opened, summary.totals.breaks
        lead: Line = [] if self._one_source else [*clipped([(_source(listing), "text")], width // 2), (" ", "text")]
        if summary.parent in self._row_of:
            lead = [("└ ", "dim")]
        ink: Ink = "strong" if is_open else "dim" if lead else "text"
        cells: dict[str, Line] = {
            "title": [
                ("● " if is_open else "  ", "accent"),
                *lead,
                (title_of(listing), ink),
            ],
            "agent": [(summary.agent, "dim")],
            "active": [(local_time(summary.last_time, "%b %d %H:%M"), "dim")],
            "hit": [(hit_rate_of(summary.totals), "dim")],
            "✕": [(str(breaks) if breaks < 1000 else "1k+", "alarm")] if breaks else [],
        }
        return table(COLUMNS, width).row(cells)
