"""A list of any length that draws only the rows in sight."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from inspector.tui.kit.spans import Line, Span, blank, fitted, plain, strip
from inspector.tui.kit.themes import Background
from inspector.tui.kit.titles import set_title

# Rows kept in sight beyond the cursor.
MARGIN = 2
WHEEL_ROWS = 3
# The cursor's mark, a gap and the scrollbar.
_BESIDE_LINE = 3
# Wide enough that no column of a row is dropped.
_SEARCHED_WIDTH = 200
_CURSOR_MARKS: dict[Background, str] = {"plain": " ", "cursor": "▌", "resting": "▏", "marked": "▏"}


class RowList(Widget, can_focus=True):
    """Rows with a cursor, under a heading that stays put. A subclass gives `count` and `draw`.

    It scrolls by itself, since a `ScrollView` lays the whole screen out again whenever its length changes.
    """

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
    search_text = ""
    """What was last searched for here."""
    caption = Content()
    """Its title. Empty where its parent sets one."""
    _drawn_size = Size()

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
        return plain(self.draw(index, _SEARCHED_WIDTH))

    def has_problem(self, start: int, end: int) -> bool:
        """Whether the scrollbar flags this stretch of rows."""
        return False

    def row_background(self, index: int) -> Background:
        if index != self.cursor:
            return "plain"
        return "cursor" if self.has_focus else "resting"

    def action_choose(self) -> None:
        """Enter, or a click on the row under the cursor."""

    @property
    def page_height(self) -> int:
        return max(self.size.height - self.heading_height, 1)

    @property
    def line_width(self) -> int:
        return max(self.size.width - _BESIDE_LINE, 1)

    def place(self, index: int, direction: int = 1) -> None:
        """Put the cursor on the nearest row that can take it, looking in `direction` first."""
        index = max(min(index, self.count - 1), 0)
        after = range(index, self.count)
        before = range(min(index, self.count - 1), -1, -1)
        nearest: Iterable[int] = chain(after, before) if direction > 0 else chain(before, after)
        self.cursor = next(filter(self.selectable, nearest), 0)
        margin = min(MARGIN, (self.page_height - 1) // 3)
        self.scroll_rows(max(min(self.top, self.cursor - margin), self.cursor + margin + 1 - self.page_height))

    def move(self, index: int, direction: int = 1) -> None:
        # Straight to the screen and ahead of the repaint, so that what depends on the cursor is in the same frame.
        self.screen.post_message(self.Moved(self))
        self.place(index, direction)

    def jump(self, index: int) -> None:
        """Move, and centre a row that was out of sight."""
        if not self.top <= index < self.top + self.page_height:
            self.top = index - self.page_height // 2
        self.move(index)

    def scroll_rows(self, top: int) -> None:
        self.top = max(min(top, self.count - self.page_height), 0)
        self.refresh()

    def action_step(self, rows: int) -> None:
        self.move(self.cursor + rows, rows)

    def action_page(self, direction: int) -> None:
        self.action_step(direction * self.page_height)

    def action_edge(self, direction: int) -> None:
        self.action_step(direction * self.count)

    def retitle(self, caption: Content) -> None:
        self.caption = caption
        set_title(self, caption)

    def on_resize(self) -> None:
        if self.caption:
            set_title(self, self.caption)
        self.reveal()

    def reveal(self) -> None:
        """Bring what matters into sight, now that the size is known."""
        self.top = 0
        self.place(self.cursor)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None or (y := offset.y - self.heading_height) < 0:
            return
        if offset.x == self.size.width - 1 and self.count > self.page_height:
            self.jump((self.count - 1) * y // max(self.page_height - 1, 1))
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

    def render_lines(self, crop: Region) -> list[Strip]:
        # Asking Textual for a widget's size is too slow to do for each line.
        self._drawn_size = Size(self.line_width, self.page_height)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width = self._drawn_size.width
        row = y - self.heading_height
        index = self.top + row
        background: Background = "plain"
        line: Line = []
        if row < 0:
            line = self.heading(width)[y]
        elif index < self.count:
            line = self.draw(index, width)
            if self.selectable(index):
                background = self.row_background(index)
        line = [(_CURSOR_MARKS[background], "accent"), *fitted(line, width), blank(1), self._scrollbar(row)]
        return strip(line, width + _BESIDE_LINE, self.app.theme, background)

    def _scrollbar(self, row: int) -> Span:
        """One unbroken upright line, so that a coloured part of it cannot be taken for a mark on the row beside it."""
        count, height = self.count, self._drawn_size.height
        if row < 0 or count <= height:
            return blank(1)
        start = count * row // height
        end = count * (row + 1) // height
        in_sight = start < self.top + height and end > self.top
        stroke = "┃" if in_sight else "│"
        if self.has_problem(start, end):
            return stroke, "bad"
        return stroke, "dim" if in_sight else "faint"


class ChoiceList(RowList):
    """Rows of which the screen opens the chosen one, in an `action_choose` of its own."""

    def action_choose(self) -> None:
        self.screen.call_next(self.screen.run_action, "choose")
