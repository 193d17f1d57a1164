"""A screen of text to read: it is written off the UI thread, and again when its width changes."""

from bisect import bisect_left
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.worker import Worker, WorkerState

from inspector.tracker.text import visible
from inspector.tui.kit.find import FindScreen
from inspector.tui.kit.keybar import KeyBar
from inspector.tui.kit.row_list import RowList
from inspector.tui.kit.spans import Line
from inspector.tui.kit.themes import Background

LEAD_IN = 3


class PageContent(NamedTuple):
    lines: list[Line]
    stops: tuple[int, ...] = ()
    """The lines at which a change begins."""
    start: int = 0
    heading: tuple[Line, ...] = ()


class Page(RowList):
    """The keys scroll it. Its cursor shows only on a line that was searched for."""

    written = PageContent([[("Working…", "dim")]])
    _found = False

    @property
    def count(self) -> int:
        return len(self.written.lines)

    @property
    def heading_height(self) -> int:
        return len(self.written.heading)

    def heading(self, width: int) -> list[Line]:
        return list(self.written.heading)

    def draw(self, index: int, width: int) -> Line:
        return self.written.lines[index]

    def paper(self, index: int) -> Background:
        return super().paper(index) if self._found else "plain"

    def has_problem(self, start: int, end: int) -> bool:
        return bisect_left(self.written.stops, start) < bisect_left(self.written.stops, end)

    def show(self, written: PageContent) -> None:
        self.written, self._found, self.cursor = written, False, written.start
        self.arrive()

    def arrive(self) -> None:
        self.scroll_rows(self.cursor - LEAD_IN)

    def jump(self, index: int) -> None:
        self.cursor, self._found = index, True
        self.arrive()

    def clicked(self, index: int, twice: bool) -> None:
        """A page has nothing to select."""

    def action_step(self, rows: int) -> None:
        self.scroll_rows(self.top + rows)
        self.cursor, self._found = self.top and self.top + LEAD_IN, False


class PageScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "find", "find"),
        Binding("escape,q", "dismiss", "back"),
    ]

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

    def action_find(self) -> None:
        self.app.push_screen(FindScreen(self.page))
