"""Find text in the pane that has the focus."""

import asyncio
from itertools import chain
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Input

from inspector.tracker.text import visible
from inspector.tui.kit.row_list import RowList

# Rows searched between two looks at the keyboard.
_STRIDE = 200


class TypingScreen(ModalScreen[None]):
    """A line to type in, at the foot of the screen behind it."""

    def __init__(self, text: str, title: str, placeholder: str) -> None:
        super().__init__()
        self.input = Input(text, placeholder=placeholder)
        self.input.cursor_blink = False
        self.input.border_title = f" {title} "

    def compose(self) -> ComposeResult:
        yield self.input


class FindScreen(TypingScreen):
    """Enter goes to the next match, and the line stays open for the one after."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("down", "search(1)"),
        Binding("up", "search(-1)"),
    ]

    def __init__(self, pane: RowList) -> None:
        super().__init__(pane.search_text, "Find", "text to find")
        self._pane = pane

    def on_input_changed(self) -> None:
        self.input.border_title = " Find · enter or ↓ next · ↑ previous · esc done "

    def on_input_submitted(self) -> None:
        self.action_search(1)

    def action_search(self, direction: int) -> None:
        if self.input.value:
            self._pane.search_text = self.input.value
            self.run_worker(self._search(visible(self.input.value).casefold(), direction), exclusive=True)

    async def _search(self, search_text: str, direction: int) -> None:
        pane = self._pane
        pane.unfold()
        # A divider cannot take the cursor, so the one above it has been passed already.
        here = pane.cursor
        if direction < 0 and here > 0 and not pane.selectable(here - 1):
            here -= 1
        ahead = range(here + direction, pane.count if direction > 0 else -1, direction)
        around = range(0 if direction > 0 else pane.count - 1, here + direction, direction)
        for searched, index in enumerate(chain(ahead, around), 1):
            if index < pane.count and search_text in visible(pane.searchable(index)).casefold():
                self.on_input_changed()
                pane.jump(index)
                return
            if searched % _STRIDE == 0:
                await asyncio.sleep(0)
        self.input.border_title = " Find · no match in this pane · esc done "
