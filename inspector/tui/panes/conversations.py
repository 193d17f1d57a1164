"""The Conversations pane: newest first, each subagent under its parent."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from inspector.tui.kit import Column, Line, RowList, clipped, length, table
from inspector.tui.panes.labels import ends_of, hit_rate_of, local_time, price_of, project_of, title_of
from inspector.watch import Listing

# The columns are sized by this many of the newest.
SAMPLED = 50
SOURCE_COLUMN_FROM = 72
SHORTEST_TITLE = 20


def _columns(listings: Sequence[Listing]) -> tuple[Column, ...]:
    """Without those that would say nothing."""
    sources = set(map(_source, listings))
    source_width = min(max(map(len, sources), default=0), 32)
    source = Column("source", 12, stretch=max(source_width - 12, 0), least_width=SOURCE_COLUMN_FROM)
    return (
        Column("", 1),
        *[source] * (len(sources) > 1),
        Column("title", 18, stretch=999),
        *[Column("agent", 11, spare=2, least_width=66)] * any(each.summary.agent for each in listings),
        *[Column("active", 12, spare=3, least_width=90)] * any(each.summary.last_time for each in listings),
        Column("requests", 8, right=True, spare=4, least_width=100),
        Column("hit", 4, right=True),
        Column("✕", 3, right=True),
        Column("lost", 7, right=True, spare=1),
    )


def _source(listing: Listing) -> str:
    return project_of(listing.summary) or PurePath(listing.path).stem


class ConversationsPane(RowList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.choose", "open", key_display="enter"),
        Binding("escape", "screen.back", "back"),
    ]
    caption = Content("Conversations")

    @dataclass
    class Chosen(Message):
        conversation: str

    def __init__(self) -> None:
        super().__init__()
        self.listings: Sequence[Listing] = ()
        self._row_of: dict[str, int] = {}
        self._opened = ""
        self._columns = _columns(())
        self._one_source = True

    def show(self, listings: Sequence[Listing]) -> None:
        """The cursor stays with its conversation as the order changes."""
        under = self.listings[self.cursor].summary.conversation if self._opened in self._row_of else self._opened
        self.listings = listings
        self._row_of = {listing.summary.conversation: row for row, listing in enumerate(listings)}
        self._columns = _columns(listings[:SAMPLED])
        self._one_source = all(column.title != "source" for column in self._columns)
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
        return [table(self._columns, width).heading()]

    def draw(self, index: int, width: int) -> Line:
        listing, columns = self.listings[index], table(self._columns, width)
        summary, totals = listing.summary, listing.summary.totals
        is_open = summary.conversation == self._opened
        title: Line = [(title_of(listing), "strong" if is_open else "text")]
        if summary.parent in self._row_of:
            title = [("└ ", "dim"), *title]
        elif not self._one_source and not columns.width("source"):
            title = self._with_source(index, title, columns.width("title"))
        cells: dict[str, Line] = {
            "": [("●" * is_open, "accent")],
            "source": [(ends_of(_source(listing), columns.width("source")), "dim")],
            "title": title,
            "agent": [(summary.agent, "dim")],
            "active": [(local_time(summary.last_time, "%b %d %H:%M"), "dim")],
            "requests": [(f"{totals.requests:,}", "dim")],
            "hit": [(hit_rate_of(totals), "dim")],
            "✕": [(str(totals.breaks) if totals.breaks < 1000 else "1k+", "alarm")] if totals.breaks else [],
            "lost": [(price_of(totals), "bad")] if totals.lost_tokens else [],
        }
        return columns.row(cells)

    def _with_source(self, index: int, title: Line, width: int) -> Line:
        """Where only one can be read, an agent's session goes by its title and a request log by its file."""
        listing = self.listings[index]
        if project := project_of(listing.summary):
            return [*clipped([(project, "dim")], width * 2 // 5), (" ", "text"), *title]
        if index and self.listings[index - 1].path == listing.path:
            return [("· ", "dim"), *title]
        name: Line = [(ends_of(_source(listing), width), title[0][1])]
        return [*name, (f"  {title_of(listing)}", "dim")] if width - length(name) >= SHORTEST_TITLE else name
