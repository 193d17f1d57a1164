"""Chain and Tools together: side by side, stacked or as tabs, as the stylesheet finds room."""

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

from inspector.tracker.verdicts import Verdict
from inspector.tui.panes.chain import ChainPane
from inspector.tui.panes.tools import ToolsPane


class Details(Widget):
    def __init__(self, turn_key: str) -> None:
        super().__init__()
        self._turn_key = turn_key
        self.chain, self.tools = ChainPane(), ToolsPane()

    def compose(self) -> ComposeResult:
        yield self.chain
        yield self.tools

    def show(self, verdict: Verdict | None, segment: int | None = None) -> None:
        self.chain.show(verdict, segment)
        self.tools.show(verdict)
        self.set_class(not self.tools.can_focus, "-toolless")
        if self.tools.has_focus and not self.tools.can_focus:
            self.chain.focus()
        self._retitle()

    def turn_to(self, pane: Widget) -> None:
        """Where they are tabs, bring this one to the front."""
        self.set_class(pane is self.tools, "-tools")

    def turn(self) -> None:
        pane = self.chain if self.has_class("-tools") or not self.tools.can_focus else self.tools
        self.turn_to(pane)
        if self.has_focus_within:
            pane.focus()

    def on_click(self, event: events.Click) -> None:
        if self._are_tabs and event.screen_y == self.region.y:
            self.turn()

    def on_resize(self) -> None:
        self._retitle()

    @property
    def _are_tabs(self) -> bool:
        return self.screen.has_class("-narrow") and not self.screen.has_class("-tall") and self.tools.can_focus

    def _retitle(self) -> None:
        unstable = self.tools.unstable
        tools = "Tools" + f" · {unstable} unstable" * bool(unstable)
        behind, verdict = "not bold $dim", self.chain.verdict
        assumed = " · cache rules assumed" * bool(verdict and verdict.served.route.rules.assumed)
        titles = Content.assemble("Chain", (assumed, behind)), Content(tools)
        if self._are_tabs:
            titles = (
                Content.assemble("[Chain]", (f"  {tools} ({self._turn_key}){assumed}", behind)),
                Content.assemble((f"Chain ({self._turn_key})  ", behind), f"[{tools}]"),
            )
        for pane, title in zip((self.chain, self.tools), titles, strict=True):
            pane.retitle(title)
