"""A screen of text to read: it is written off the UI thread, and again when its width changes."""

from bisect import bisect_left
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.worker import Worker, WorkerState

from inspector.tracker.text import visible
from inspector.tui.kit.base_screen import BACK, BaseScreen
from inspector.tui.kit.keybar import KeyBar
from inspector.tui.kit.row_list import RowList
from inspector.tui.kit.spans import Line
from inspector.tui.kit.themes import Background

# Lines shown above one that is jumped to.
LEAD_IN = 3


class PageContent(NamedTuple):
    """What a page shows."""

    lines: list[Line]
    stops: tuple[int, ...] = ()
    """The lines at which a change begins."""
    start: int = 0
    heading: tuple[Line, ...] = ()


class Page(RowList):
    """Lines of text that the keys scroll. Its cursor shows only on a line that was searched for."""

    content = PageContent([[("Working…", "dim")]])
    _found = False

    @property
    def count(self) -> int:
        return len(self.content.lines)

    @property
    def heading_height(self) -> int:
        return len(self.content.heading)

    def heading(self, width: int) -> list[Line]:
        return list(self.content.heading)

    def draw(self, index: int, width: int) -> Line:
        return self.content.lines[index]

    def row_background(self, index: int) -> Background:
        return super().row_background(index) if self._found else "plain"

    def has_problem(self, start: int, end: int) -> bool:
        return bisect_left(self.content.stops, start) < bisect_left(self.content.stops, end)

    def show(self, content: PageContent) -> None:
        self.content = content
        self.cursor = content.start
        self._found = False
        self.reveal()

    def reveal(self) -> None:
        self.scroll_rows(self.cursor - LEAD_IN)

    def jump(self, index: int) -> None:
        self.cursor = index
        self._found = True
        self.reveal()

    def clicked(self, index: int, twice: bool) -> None:
        """A page has nothing to select."""

    def action_step(self, rows: int) -> None:
        self.scroll_rows(self.top + rows)
        self.cursor = self.top + LEAD_IN if self.top else 0
        self._found = False


class PageScreen(BaseScreen):
    """A screen with one page, whose lines a subclass gives in `write`."""

    BINDINGS: ClassVar[list[BindingType]] = [BACK]

    def __init__(self, title: str) -> None:
        super().__init__()
        self.page = Page()
        self.page.caption = Content(visible(title))

    def write(self, width: int) -> PageContent:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self.page
        yield KeyBar()

    def on_resize(self) -> None:
        self.call_after_refresh(self.rewrite)

    def rewrite(self) -> None:
        self.run_worker(partial(self.write, self.page.line_width), group="write", exclusive=True, thread=True)

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        if event.state is WorkerState.SUCCESS and isinstance(event.worker.result, PageContent):
            self.page.show(event.worker.result)
            self.refresh_bindings()
