"""The live app: it runs the watcher, and hands its events to the screen."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from textual.message import Message

from inspector.tracker.cache import RuleBook
from inspector.tui.kit import BaseApp
from inspector.tui.panes import Header, Welcome, home_relative
from inspector.tui.screens import Following, MainScreen
from inspector.watch import Damaged, Degraded, Event, Focused, Listed, Progressed, Tracked

if TYPE_CHECKING:
    from inspector.watch import Watcher


@dataclass
class Watched(Message):
    event: Event


class InspectorApp(BaseApp):
    def __init__(
        self,
        paths: Sequence[Path],
        *,
        rules: RuleBook,
        window: int,
        project: Path | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        """`project` is given when `paths` are the agents' own folders: its newest conversation opens first."""
        super().__init__()
        self._paths, self._rules, self._window, self._project = paths, rules, window, project
        watched = "all agents" if project and len(paths) > 1 else ", ".join(map(home_relative, paths))
        self.main = MainScreen(Header(watched, clock), Welcome(paths, project is not None), Following(self._hold))
        self._watcher: Watcher | None = None
        self._listed: Listed | None = None
        self._damaged = Damaged((), 0)
        self._notices: list[str] = []

    @property
    def note(self) -> str:
        """Shown in the header, in place of the paths."""
        return self.main.header.note

    @note.setter
    def note(self, text: str) -> None:
        self.main.header.note = text
        self.main.header.redraw()

    def get_default_screen(self) -> MainScreen:
        return self.main

    def on_ready(self) -> None:
        # Only now, since the first frame need not wait for the readers to be imported.
        from inspector.watch import Watcher

        self._watcher = Watcher(self._paths, self.post, rules=self._rules, window=self._window, project=self._project)
        self._watcher.start()

    def on_unmount(self) -> None:
        if self._watcher is not None:
            self._watcher.stop()

    def post(self, event: Event) -> None:
        """From any thread."""
        self.post_message(Watched(event))

    def _hold(self, conversation: str | None) -> None:
        if self._watcher is None:
            return
        if conversation is None:
            self._watcher.follow()
        else:
            self._watcher.open(conversation)

    def on_watched(self, message: Watched) -> None:
        main, header = self.main, self.main.header
        match event := message.event:
            case Tracked():
                main.take_verdicts(event)
            case Focused():
                main.take_focus(event.conversation)
            case Listed():
                self._listed = event
                main.take_listings(event)
            case Progressed():
                main.take_progress(event)
            case Damaged():
                self._damaged = event
            case Degraded() if event.message not in self._notices:
                self._notices.append(event.message)
        if isinstance(event, Damaged | Degraded):
            from inspector.tui.screens import in_brief

            header.problems = in_brief(self._damaged, self._notices)
        main.welcome.show(None if self._listed is None or header.is_reading else self._listed.files)
        header.redraw()

    def action_problems(self) -> None:
        from inspector.tui.screens import ProblemsScreen

        self.push_screen(ProblemsScreen(self._damaged, self._notices))
