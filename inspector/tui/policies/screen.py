"""The policies screen, for the open session or for all."""

from __future__ import annotations

from asyncio import Lock, sleep, to_thread
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.tracker.reports import policy_markdown
from inspector.tracker.simulation import Policy, PolicyRow, PolicyTable, Results, Simulator, outlook, policy_table
from inspector.tracker.text import counted, percent
from inspector.tui.kit import BACK, COPY, KeyBar, Line, RowList, StaticLines, blank, length, spread
from inspector.tui.pages import HelpedScreen
from inspector.tui.panes import OpenedSession
from inspector.tui.policies.panes import PolicyChart, PolicyPane, SelectedPolicy
from inspector.tui.policies.replay import ReplayScreen

if TYPE_CHECKING:
    from inspector.watch import Simulated, Simulating, Watcher

_SHORTEST_TITLE = 30
# A replay of all sessions reads every log again, so it waits until the arrow keys rest.
_SETTLING_SECONDS = 0.3


class PoliciesLine(StaticLines):
    """The top line: what is replayed, and its bill or how far the replay is."""

    _subject = ""
    _state = ""

    def show(self, subject: str, state: str) -> None:
        self._subject = subject
        self._state = state
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        state: Line = [(self._state, "dim")]
        name = "what would have cost less" if width - length(state) > 2 * _SHORTEST_TITLE else "policies"
        return [spread([(name, "accent"), blank(2), (self._subject, "strong")], state, width)]


class PoliciesScreen(HelpedScreen):
    """The chart and the replay are always of the open conversation. `watcher` replays all logs."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "step_threshold(1)", "threshold", key_display="←/→", tooltip="Raise the threshold"),
        Binding("left,h", "step_threshold(-1)", show=False, tooltip="Lower the threshold"),
        Binding("enter", "choose", "replay", key_display="enter", tooltip="Show the replay, request by request"),
        Binding("a", "scope", "all or this session", tooltip="Switch between this session and all"),
        COPY,
        BACK,
        Binding("p", "dismiss", show=False),
    ]
    LEGENDS = ("Policies",)

    def __init__(self, session: OpenedSession, watcher: Watcher, of_all: bool, clock: Callable[[], float]) -> None:
        super().__init__()
        self._session = session
        self._verdicts = session.verdicts()
        self._watcher = watcher
        self._of_all = of_all
        self._clock = clock
        self._simulator_lock = Lock()
        self._stepping: tuple[PolicyRow, Policy] | None = None
        """A row whose threshold was changed, and the policy whose figures it waits for."""
        self.heading = PoliciesLine()
        self.pane = PolicyPane()
        self.selected = SelectedPolicy()
        self.chart = PolicyChart()

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.pane, self.selected, self.chart, KeyBar())

    def on_mount(self) -> None:
        self._sweep()

    def on_unmount(self) -> None:
        self._watcher.stop_simulating()

    @cached_property
    def _simulator(self) -> Simulator:
        return Simulator(self._session.log.tracker, self._verdicts)

    def _sweep(self) -> None:
        self._stepping = None
        self.pane.show(None)
        self.selected.show(None, None)
        self._show_heading("replaying…")
        self._replay(())

    def _replay(self, policies: tuple[Policy, ...]) -> None:
        """With no policy, the sweep. Either way, `_take` gets the results."""
        if self._of_all:
            self._watcher.simulate(tuple(map(str, policies)))
        else:
            self._watcher.stop_simulating()
            self.run_worker(self._replay_own(policies))

    async def _replay_own(self, policies: tuple[Policy, ...]) -> None:
        async with self._simulator_lock:
            # A key held down asks for many thresholds, and only the last is still wanted.
            if policies == self._awaited():
                results = await to_thread(lambda: self._simulator.results(policies or None))
                if policies == self._awaited() and not self._of_all:
                    self._take(results)

    def take_progress(self, event: Simulating) -> None:
        if self._awaits_all(event.policies):
            self._show_heading(f"replaying… {percent(event.done / max(event.total, 1))}")

    def take_results(self, event: Simulated) -> None:
        if self._awaits_all(event.policies):
            self._take(event.result)

    def _awaits_all(self, policies: tuple[str, ...]) -> bool:
        return self._of_all and policies == tuple(map(str, self._awaited()))

    def _awaited(self) -> tuple[Policy, ...]:
        return (self._stepping[1],) if self._stepping else ()

    def _take(self, results: Results) -> None:
        policies = policy_table(results)
        if self._stepping is not None:
            self.pane.replace(self._stepping[0], policies.tried[0])
            self._stepping = None
        elif self.pane.table is None:
            self.pane.show(policies)
        self._show_heading(_bill(policies))
        self._show_selected()

    def _show_heading(self, state: str) -> None:
        subject = self._session.title
        if self._of_all:
            subject = f"all {counted(self.pane.table.sessions, 'session')}" if self.pane.table else "all sessions"
        self.heading.show(subject, state)

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        self._show_selected()

    def _show_selected(self) -> None:
        if (row := self.pane.selected) is not None:
            self.selected.show(self.pane.table, row, self._outlook())
            self.run_worker(self._draw_chart(row))

    def _outlook(self) -> str:
        timeline = self._session.log.timelines[self._session.conversation]
        found = None if self._of_all or timeline.answered is None else outlook(timeline.answered.served)
        return found.sentence(self._clock()) if found else ""

    async def _draw_chart(self, row: PolicyRow) -> None:
        conversation = self._session.conversation
        async with self._simulator_lock:
            if self._is_selected(row):
                policies = Policy(), Policy() if row.unjudged else row.policy
                curves = await to_thread(lambda: [self._simulator.curve(each, conversation) for each in policies])
                self.chart.show(f"  in {self._session.title}" if self._of_all else "", row.name, *curves)

    def _is_selected(self, row: PolicyRow) -> bool:
        return self.pane.selected is row

    def markdown(self) -> str:
        return policy_markdown(self.pane.table) if self.pane.table else ""

    def action_scope(self) -> None:
        self._of_all = not self._of_all
        self._sweep()

    def action_step_threshold(self, direction: int) -> None:
        if (row := self.pane.selected) is None:
            return
        current = self._stepping[1] if self._stepping and self._stepping[0] is row else row.policy
        stepped = current.stepped(direction)
        if stepped == current:
            self.tell("This policy has no threshold that goes further that way.")
            return
        self._stepping = row, stepped
        self._show_heading(f"replaying {stepped}…")
        if self._of_all:
            self.run_worker(self._replay_all_soon(stepped), group="all", exclusive=True)
        else:
            self._replay((stepped,))

    async def _replay_all_soon(self, policy: Policy) -> None:
        await sleep(_SETTLING_SECONDS)
        if self._awaited() == (policy,):
            self._replay((policy,))

    def action_choose(self) -> None:
        if (row := self.pane.selected) is not None and not row.unjudged:
            own = [verdict for verdict in self._verdicts if verdict.conversation == self._session.conversation]
            self.app.push_screen(ReplayScreen(self._session.log.tracker, own, row.policy, row.name))


def _bill(policies: PolicyTable) -> str:
    replayed = f"replayed {policies.amount(policies.logged.cost)}"
    if policies.unit == "usd":
        return f"input billed {policies.amount(policies.billed)}, {replayed}"
    return f"{'prefill' if policies.unit == 'seconds' else 'tokens computed'}: {replayed}"
