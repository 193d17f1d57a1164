"""The live app, watching a folder into which it plays a sample session."""

import time
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.tracker.cache import RuleBook
from inspector.tracker.edits import DEFAULT_WINDOW
from inspector.tui.app import InspectorApp
from inspector.tui.demo.playback import Playback, samples_folder

TICK = 0.2
PROGRESS_CELLS = 7


class DemoApp(InspectorApp):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "pause", tooltip="Pause or play the demo"),
        Binding("full_stop", "step", "step", tooltip="Play the demo's next request"),
    ]

    def __init__(self, folder: Path, *, paused: bool = False) -> None:
        self.playback = Playback(samples_folder() / "demo.jsonl", folder / "demo.jsonl", time.time())
        self.paused = paused
        super().__init__([folder], rules=RuleBook(), window=DEFAULT_WINDOW, clock=self.playback.now)

    def on_mount(self) -> None:
        self.set_interval(TICK, self.tick)
        self._tell()

    def tick(self) -> None:
        # The story waits while a diff, a what-if or the help is open.
        if (not self.paused or self.playback.is_over) and self.screen is self.main:
            self.playback.advance(TICK)
            self._tell()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("pause", "step") or (self.screen is self.main and not self.playback.is_over)

    def action_pause(self) -> None:
        self.paused = not self.paused
        self._tell()

    def action_step(self) -> None:
        self.paused = True
        self.playback.step()
        self._tell()

    def _tell(self) -> None:
        playback = self.playback
        state = "paused" if self.paused else "time passes…" if playback.is_idling else "playing"
        progress = ("━" * (PROGRESS_CELLS * playback.played // playback.total)).ljust(PROGRESS_CELLS, "·")
        note = "demo over: try n, w or s" if playback.is_over else f"demo {state} {progress}"
        if note != self.note:
            self.note = note
            self.refresh_bindings()
