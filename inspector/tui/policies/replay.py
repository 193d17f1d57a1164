"""A policy's replay in the usual Requests and Chain panes."""

from asyncio import to_thread
from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widget import Widget

from inspector.tracker.simulation import Ledger, Policy, replayed_verdicts
from inspector.tracker.verdicts import Tracker, Verdict
from inspector.tui.kit import BACK, COPY, KeyBar, Line, StaticLines, spread
from inspector.tui.pages import REQUEST_KEYS, RequestsScreen
from inspector.tui.panes import Timeline


class SimulatedLine(StaticLines):
    """Says that nothing below it was sent."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name_of_policy = name

    def lines(self, width: int) -> list[Line]:
        left: Line = [(" SIMULATED ", "badge"), (f"  {self._name_of_policy}", "strong")]
        return [spread(left, [("none of this was sent", "dim")], width)]


class ReplayScreen(RequestsScreen):
    """`verdicts` are one conversation's, as logged. It opens on the replay's first edit."""

    BINDINGS: ClassVar[list[BindingType]] = [*REQUEST_KEYS, COPY, BACK]

    def __init__(self, tracker: Tracker, verdicts: Sequence[Verdict], policy: Policy, name: str) -> None:
        super().__init__(tracker.memo)
        self._tracker = tracker
        self._verdicts = verdicts
        self._policy = policy
        self._name_of_policy = name
        self.requests.caption = Content("Simulated requests · replaying…")

    def compose(self) -> ComposeResult:
        yield SimulatedLine(self._name_of_policy)
        yield Widget(self.requests, id="top")
        yield from (self.sentence, self.details, KeyBar())

    def on_mount(self) -> None:
        self.run_worker(self._show_replay())

    async def _show_replay(self) -> None:
        timeline = await to_thread(self._replay)
        self.requests.retitle(Content("Simulated requests"))
        self.requests.show(timeline)
        if timeline.stops:
            self.requests.jump(timeline.stops[0])
        self.show_selected()

    def _replay(self) -> Timeline:
        verdicts = replayed_verdicts(self._tracker, self._verdicts, self._policy)
        ledger = Ledger()
        for verdict in verdicts:
            ledger.add(verdict)
        return Timeline(verdicts, ledger)

    def markdown(self) -> str:
        request = super().markdown()
        return request and f"Simulated under `{self._name_of_policy}`: this request was never sent.\n\n{request}"
