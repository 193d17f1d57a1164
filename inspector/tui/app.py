"""The live app: it runs the watcher, keeps the list of sessions, and hands each event to the screen that wants it."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from inspector.tracker.cache import RuleBook
from inspector.tracker.reports import Occurrence
from inspector.tui.kit import BaseApp, BaseScreen, TerminalNotices
from inspector.tui.main import Following, MainScreen, Welcome
from inspector.tui.pages import ProblemsScreen, SummaryScreen, in_brief
from inspector.tui.panes import home_relative
from inspector.tui.status import Alert, Alerts, SessionList, Status, Target, TopLine

if TYPE_CHECKING:
    from inspector.tui.overview import Arrangement, OverviewScreen
    from inspector.tui.policies import PoliciesScreen
    from inspector.watch import Damaged, Event, Listed, Progressed, Watcher

# Twice a second, so that a countdown skips no second.
_CLOCK_SECONDS = 0.5


@dataclass
class Watched(Message):
    """Carries an event from the watcher's thread."""

    event: Event


class InspectorApp(BaseApp):
    """With no `paths` it watches the agents' own folders, and opens the current project first.

    A `project` has `paths` treated as such folders. `alerts` allows the bell, notifications and the terminal's title.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "alert", "go to alert", tooltip="Go to the session that an alert is about"),
        Binding("d", "problems", show=False, tooltip="List the damaged lines"),
        Binding("B", "toggle_alerts", show=False, tooltip="Turn the bell, notifications and title off or on"),
    ]

    def __init__(
        self,
        paths: Sequence[Path],
        *,
        rules: RuleBook,
        window: int,
        project: Path | None = None,
        alerts: bool = True,
        clock: Callable[[], float] = time.time,
    ) -> None:
        super().__init__()
        self._paths = paths
        self._rules = rules
        self._window = window
        self._project = project
        self._may_alert = alerts
        self._may_open_overview = not paths or project is not None
        sessions = SessionList()
        watched = "all agents" if self._may_open_overview else ", ".join(map(home_relative, paths))
        self.status = Status(watched, clock, sessions, Alerts(sessions, self._ring))
        self.main = MainScreen(self.status, Welcome(agents_write_here=self._may_open_overview), Following(self._hold))
        self._arrangement: Arrangement | None = None
        self._notices = TerminalNotices(self)
        self._watcher: Watcher | None = None
        self._logs_found: int | None = None
        self._damaged: Damaged | None = None
        self._degradations: list[str] = []

    def get_default_screen(self) -> MainScreen:
        return self.main

    async def on_ready(self) -> None:
        # Only now, since the first frame need not wait for the readers to be imported.
        from inspector.logs import current_project, default_folders
        from inspector.watch import Watcher

        paths, project = (self._paths, self._project) if self._paths else (default_folders(), current_project())
        self.main.welcome.paths = paths
        self._watcher = Watcher(
            paths, self.post, rules=self._rules, window=self._window, project=project, clock=self.status.clock
        )
        self._watcher.start()
        await self.main.mount_panes()
        self.set_interval(_CLOCK_SECONDS, self._show_time)

    def on_unmount(self) -> None:
        self._notices.set_title("")
        if self._watcher is not None:
            self._watcher.stop()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            # Once the user has acted, no screen opens by itself.
            self._may_open_overview = False
        await super().on_event(event)

    def post(self, event: Event) -> None:
        """From any thread."""
        self.post_message(Watched(event))

    def on_watched(self, message: Watched) -> None:
        from inspector.watch import (
            Broke,
            Damaged,
            Degraded,
            Focused,
            Listed,
            Progressed,
            Simulated,
            Simulating,
            Tracked,
        )

        if not self.is_running:
            # The screens are taken apart before the watcher is stopped.
            return
        match event := message.event:
            case Tracked():
                self.main.take_verdicts(event)
            case Focused():
                self.main.take_focus(Target(event.log, event.conversation))
            case Listed():
                self._take_listings(event)
            case Broke():
                self.status.alerts.take_break(event, self.status.clock())
                self.update_alerts()
            case Progressed():
                self._take_progress(event)
            case Simulating() if self._policies is not None:
                self._policies.take_progress(event)
            case Simulated() if self._policies is not None:
                self._policies.take_results(event)
            case Damaged():
                self._damaged = event
            case Degraded() if event.message not in self._degradations:
                self._degradations.append(event.message)
        if isinstance(event, Damaged | Degraded):
            self.status.problems = in_brief(self._damaged, self._degradations)
        self.main.welcome.show(None if self.status.is_reading else self._logs_found)
        self.main.top_line.redraw()

    @property
    def _policies(self) -> PoliciesScreen | None:
        from inspector.tui.policies import PoliciesScreen

        return next((screen for screen in self.screen_stack if isinstance(screen, PoliciesScreen)), None)

    def _take_listings(self, event: Listed) -> None:
        self._logs_found = event.found
        for log, listings in event.changed.items():
            self.status.sessions.put(log, listings)
        self.main.redraw()
        if self._may_open_overview and len(self.status.sessions.active(self.status.clock())) > 1:
            self._may_open_overview = False
            self.push_screen(self._overview(None))
        if self.status.progress is not None and not self.status.is_reading:
            self._may_open_overview = False

    def _take_progress(self, event: Progressed) -> None:
        self.status.progress = event
        if not self.status.is_reading:
            self.main.redraw()

    def _hold(self, target: Target | None) -> None:
        if self._watcher is None:
            return
        if target is None:
            self._watcher.follow()
        else:
            self._watcher.open(target.conversation, target.log)

    def _show_time(self) -> None:
        """One timer serves all that depends on the clock, since waking up costs an idle screen more than the work."""
        if not self.is_running:
            return
        self.update_alerts()
        for screen in self.screen_stack:
            if isinstance(screen, BaseScreen) and screen.is_current:
                screen.show_time()

    def update_alerts(self) -> None:
        alerts = self.status.alerts
        had_any = bool(alerts.current)
        alerts.update(self.status.clock())
        self._notices.set_title(alerts.current[0].sentence if alerts.current and self._may_alert else "")
        if had_any != bool(alerts.current):
            self.refresh_bindings()

    def _ring(self, alert: Alert) -> None:
        if self._may_alert:
            self._notices.notify(alert.sentence)

    def go_to(self, target: Target) -> None:
        """Close whatever lies over the session's screen, and show this there."""
        while self.screen is not self.main:
            self.pop_screen()
        self.main.go_to(target)

    def _go_to_occurrence(self, occurrence: Occurrence) -> None:
        sessions = self.status.sessions
        log = sessions.log_of(occurrence) or self.main.target.log
        self.go_to(Target(log, occurrence.conversation, occurrence.number))

    def _overview(self, cursor_on: Target | None) -> OverviewScreen:
        from inspector.tui.overview import Arrangement, OverviewScreen

        self._arrangement = self._arrangement or Arrangement()
        return OverviewScreen(self.status, self._arrangement, cursor_on, self.go_to)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "alert":
            return bool(self.status.alerts.current)
        if action == "problems":
            return bool(self.screen.query_children(TopLine))
        return action not in ("overview", "summary", "policies") or self.status.sessions.count > 0

    def action_overview(self) -> None:
        """With the cursor on the most urgent session while there is an alert, and otherwise on the open one."""
        listed = None if self.status.alerts.current else self.main.listed
        self.push_screen(self._overview(listed and listed.target))

    def action_alert(self) -> None:
        alert = self.status.alerts.current[0]
        self.status.alerts.dismiss(alert)
        self.update_alerts()
        self.go_to(alert.target)

    def action_toggle_alerts(self) -> None:
        self._may_alert = not self._may_alert
        self.update_alerts()
        self.notify(f"The bell, notifications and title are {'on' if self._may_alert else 'off'}.", timeout=2)

    def action_problems(self) -> None:
        self.push_screen(ProblemsScreen(self._damaged, self._degradations))

    def action_summary(self, of_all: bool) -> None:
        if (session := self.main.session) is not None:
            sessions = [listed.session for listed in self.status.sessions]
            self.push_screen(SummaryScreen(session, sessions, of_all, self._go_to_occurrence))

    def action_policies(self, of_all: bool) -> None:
        from inspector.tui.policies import PoliciesScreen

        if (session := self.main.session) is not None and self._watcher is not None:
            self.push_screen(PoliciesScreen(session, self._watcher, of_all, self.status.clock))
