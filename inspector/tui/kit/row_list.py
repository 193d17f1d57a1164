"""A list of any length that draws only the rows in sight."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from inspector.tui.kit.spans import Line, Span, fitted, plain, strip
from inspector.tui.kit.themes import Background, inks

MARGIN = 2
WHEEL_ROWS = 3


class RowList(Widget, can_focus=True):
    """It scrolls by itself: a `ScrollView` lays the whole screen out again whenever its length changes."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "step(1)", show=False),
        Binding("up,k", "step(-1)", show=False),
        Binding("pagedown,ctrl+f,ctrl+d", "page(1)", show=False),
        Binding("pageup,ctrl+b,ctrl+u", "page(-1)", show=False),
        Binding("home,g", "edge(-1)", show=False),
        Binding("end,G", "edge(1)", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class Moved(Message):
        """Tells the screen that the user moved the cursor."""

        pane: "RowList"

    cursor = 0
    top = 0
    sought = ""
    """What was last searched for here."""
    caption = Content()

    @property
    def count(self) -> int:
        raise NotImplementedError

    def draw(self, index: int, width: int) -> Line:
        raise NotImplementedError

    def heading(self, width: int) -> list[Line]:
        """Lines that stay put above the rows."""
        return []

    @property
    def heading_height(self) -> int:
        return 1

    def unfold(self) -> None:
        """Show every row, so that all can be searched."""

    def selectable(self, index: int) -> bool:
        return True

    def searchable(self, index: int) -> str:
        return plain(self.draw(index, 200))

    def has_problem(self, start: int, end: int) -> bool:
        """Whether the scrollbar flags this stretch of rows."""
        return False

    def paper(self, index: int) -> Background:
        return "plain" if index != self.cursor else "cursor" if self.has_focus else "resting"

    def action_choose(self) -> None:
        """Enter, or a click on the row under the cursor."""

    @property
    def page(self) -> int:
        return max(self.size.height - self.heading_height, 1)

    @property
    def line_width(self) -> int:
        """What is left between the cursor's mark and the scrollbar."""
        return max(self.size.width - 3, 1)

    def place(self, index: int, direction: int = 1) -> None:
        """Put the cursor on the nearest row that can take it, looking in `direction` first."""
        index = max(min(index, self.count - 1), 0)
        after, before = range(index, self.count), range(min(index, self.count - 1), -1, -1)
        nearest: Iterable[int] = chain(after, before) if direction > 0 else chain(before, after)
        self.cursor = next(filter(self.selectable, nearest), 0)
        margin = min(MARGIN, (self.page - 1) // 3)
        self.scroll_rows(max(min(self.top, self.cursor - margin), self.cursor + margin + 1 - self.page))

    def move(self, index: int, direction: int = 1) -> None:
        # Straight to the screen and ahead of the repaint, so that what depends on the cursor is in the same frame.
        self.screen.post_message(self.Moved(self))
        self.place(index, direction)

    def jump(self, index: int) -> None:
        """Move, and centre a row that was out of sight."""
        if not self.top <= index < self.top + self.page:
            self.top = index - self.page // 2
        self.move(index)

    def scroll_rows(self, top: int) -> None:
        self.top = max(min(top, self.count - self.page), 0)
        self.refresh()

    def action_step(self, rows: int) -> None:
        self.move(self.cursor + rows, rows)

    def action_page(self, direction: int) -> None:
        self.action_step(direction * self.page)

    def action_edge(self, direction: int) -> None:
        self.action_step(direction * self.count)

    def retitle(self, caption: Content) -> None:
        self.caption = caption
        # Textual sets a title off with spaces only between two corners.
        title = caption if self.styles.border_left[0] or not caption else Content.assemble(" ", caption, " ")
        if self.border_title != title.markup:
            self.border_title = title

    def on_resize(self) -> None:
        self.retitle(self.caption)
        self.arrive()

    def arrive(self) -> None:
        """Bring what matters into sight, now that the size is known."""
        self.top = 0
        self.place(self.cursor)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None or (y := offset.y - self.heading_height) < 0:
            return
        if offset.x == self.size.width - 1 and self.count > self.page:
            self.jump((self.count - 1) * y // max(self.page - 1, 1))
        elif self.top + y < self.count and self.selectable(self.top + y):
            self.clicked(self.top + y, twice=event.chain > 1)

    def clicked(self, index: int, twice: bool) -> None:
        if twice:
            self.action_choose()
        else:
            top = self.top
            self.move(index)
            # The row stays under the pointer, for a second click.
            self.scroll_rows(top)

    def on_mouse_scroll_down(self) -> None:
        self.action_step(WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.action_step(-WHEEL_ROWS)

    def render_line(self, y: int) -> Strip:
        width, row = self.line_width, y - self.heading_height
        index = self.top + row
        paper: Background = "plain"
        line = self.heading(width)[y] if row < 0 else []
        if row >= 0 and index < self.count:
            line, paper = self.draw(index, width), self.paper(index) if self.selectable(index) else "plain"
        mark: Span = ("▌" if paper == "cursor" else "▏", "accent") if paper != "plain" else (" ", "text")
        line = [mark, *fitted(line, width), (" ", "text"), self._scrollbar(row)]
        return strip(line, self.size.width, inks(self.app.theme, paper))

    def _scrollbar(self, row: int) -> Span:
        count, page = self.count, self.page
        if row < 0 or count <= page:
            return " ", "text"
        start, end = count * row // page, count * (row + 1) // page
        in_sight = start < self.top + page and end > self.top
        if self.has_problem(start, end):
            return "╋" if in_sight else "╴", "bad"
        return ("┃", "dim") if in_sight else (" ", "text")
