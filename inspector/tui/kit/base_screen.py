"""What every screen offers: finding text, and copying what it shows."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.screen import Screen

from inspector.tui.kit.find import FindScreen
from inspector.tui.kit.row_list import RowList

COPY = Binding("y", "copy", "copy", tooltip="Copy as Markdown")
BACK = Binding("escape,q", "dismiss", "back", tooltip="Go back")
_NOTICE_SECONDS = 2


class BaseScreen(Screen[None]):
    """A screen that binds `COPY` also gives `markdown`."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("slash", "find", "find", tooltip="Find in this pane")]

    def markdown(self) -> str:
        """Empty while there is nothing to copy."""
        raise NotImplementedError

    def show_time(self) -> None:
        """Redraw what depends on the clock. The live app calls it twice a second, while this screen is in sight."""

    def tell(self, notice: str) -> None:
        self.notify(notice, timeout=_NOTICE_SECONDS, markup=False)

    def action_find(self) -> None:
        panes = [self.focused, *self.query(RowList)]
        if pane := next((each for each in panes if isinstance(each, RowList) and each.region), None):
            self.app.push_screen(FindScreen(pane))

    def action_copy(self) -> None:
        if text := self.markdown():
            self.app.copy_to_clipboard(text)
            self.tell("Copied as Markdown.")
