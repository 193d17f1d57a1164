"""Chain, Cache and Tools together: side by side, stacked or as tabs, as the stylesheet finds room."""

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

from inspector.tracker.cache import CacheResult
from inspector.tracker.verdicts import Verdict
from inspector.tracker.views import chain_rows
from inspector.tui.kit import set_title
from inspector.tui.panes.chain import ChainPane
from inspector.tui.panes.picture import CachePane
from inspector.tui.panes.tools import ToolsPane

_QUIET = "not bold $dim"


class Details(Widget):
    """The three panes that describe one request. Where they are tabs, `turn_key` brings the next to the front."""

    def __init__(self, turn_key: str, with_tools: bool = True) -> None:
        super().__init__(classes="" if with_tools else "-without-tools")
        self._turn_key = turn_key
        self.chain = ChainPane()
        self.cache = CachePane()
        self.tools = ToolsPane()
        self.front: Widget = self.chain
        self._panes = [self.chain, self.cache, self.tools] if with_tools else [self.chain, self.cache]

    def compose(self) -> ComposeResult:
        yield self.chain
        yield Widget(self.cache, self.tools, id="side")

    def show(self, verdict: Verdict | None, earlier: Sequence[CacheResult], segment: int | None = None) -> None:
        """`earlier` are the answered requests before it, and `segment` the index of one to put the cursor on."""
        rows = chain_rows(verdict) if verdict else []
        self.chain.show(verdict, rows, segment)
        self.cache.show(verdict, rows, earlier)
        self.tools.show(verdict)
        self.set_class(not self.tools.can_focus, "-toolless")
        if self.tools.has_focus and not self.tools.can_focus:
            self.chain.focus()
        self._retitle()

    def turn_to(self, pane: Widget) -> None:
        """Where they are tabs, bring this one to the front."""
        self.front = pane
        self.set_class(pane is self.cache, "-cache")
        self.set_class(pane is self.tools, "-tools")

    def turn(self) -> None:
        """To the next tab or, where all are in sight, to the next pane that takes the focus."""
        panes = [pane for pane in self._panes if self._are_tabs or pane.can_focus]
        following = panes.index(self.front) + 1 if self.front in panes else 0
        had_focus = self.has_focus_within or self.screen.focused is None
        self.turn_to(panes[following % len(panes)])
        if had_focus:
            self.screen.set_focus(self.front if self.front.can_focus else None)

    def on_click(self, event: events.Click) -> None:
        if self._are_tabs and event.screen_y == self.region.y:
            self.turn()

    def on_resize(self) -> None:
        self.set_class(self._are_tabs, "-tabs")
        self._retitle()

    @property
    def _are_tabs(self) -> bool:
        return self.screen.has_class("-narrow") and not self.screen.has_class("-tall")

    def _retitle(self) -> None:
        verdict, unstable = self.chain.verdict, self.tools.unstable
        names = {self.chain: "Chain", self.cache: "Cache", self.tools: "Tools"}
        notes = {self.chain: "", self.cache: "", self.tools: self.tools.fingerprint}
        if unstable:
            names[self.tools] += f" · {unstable} unstable"
        if verdict and verdict.served.route.rules.assumed:
            notes[self.chain] = notes[self.cache] = "cache rules assumed"
        for pane in self._panes:
            name = names[pane]
            title = self._tabs(name, [names[each] for each in self._panes]) if self._are_tabs else Content(name)
            set_title(pane, Content.assemble(title, (f" · {notes[pane]}", _QUIET)) if notes[pane] else title)

    def _tabs(self, front: str, names: list[str]) -> Content:
        tabs = (Content(f"[{name}]") if name == front else Content.styled(name, _QUIET) for name in names)
        return Content.assemble(Content("  ").join(tabs), (f" ({self._turn_key})", _QUIET))
