"""The live app, watching a folder into which it plays a sample session."""

import time
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.tracker.cache import RuleBook
from inspector.tracker.edits import DEFAULT_WINDOW
from inspector.tui.app import InspectorApp
from inspector.tui.demo.playback import Playback
from inspector.tui.demo.story import View
from inspector.tui.kit import Line, StaticLines, wrapped

TICK = 0.2
_PROGRESS_CELLS = 7


class Caption(StaticLines):
    """What the scene is about."""

    shade = "marked"

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback

    def lines(self, width: int) -> list[Line]:
        return wrapped([(self._playback.scene.caption, "strong")], width)


class DemoApp(InspectorApp):
    """The story waits while the user has another screen open than the scene's."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "pause", tooltip="Pause or play the demo"),
        Binding("full_stop", "step(1)", "step", key_display=",/.", tooltip="Go to the demo's next scene"),
        Binding("comma", "step(-1)", show=False, tooltip="Go back a scene"),
    ]

    def __init__(self, folder: Path, *, paused: bool = False) -> None:
        self.playback = Playback(folder, time.time())
        self.paused = paused
        super().__init__([folder], rules=RuleBook(), window=DEFAULT_WINDOW, alerts=False, clock=self.playback.now)
        self._view: View = "session"
        self._scene_screen: object = self.main

    async def on_mount(self) -> None:
        await self.main.mount(Caption(self.playback))
        self.set_interval(TICK, self.tick)
        await self._show_scene()

    @property
    def _is_on_scene(self) -> bool:
        return self.screen in (self.main, self._scene_screen)

    async def tick(self) -> None:
        # After the last scene the clock goes on, so that the countdown does.
        if (not self.paused or self.playback.is_over) and self._is_on_scene:
            before = self.playback.index
            self.playback.advance(TICK)
            if self.playback.index != before:
                await self._show_scene()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "pause":
            return self._is_on_scene and not self.playback.is_over
        return self._is_on_scene if action == "step" else super().check_action(action, parameters)

    async def action_pause(self) -> None:
        self.paused = not self.paused
        await self._show_scene()

    async def action_step(self, scenes: int) -> None:
        self.paused = True
        self.playback.go_to(self.playback.index + scenes)
        await self._show_scene()

    async def _show_scene(self) -> None:
        playback = self.playback
        if playback.scene.view != self._view:
            await self._change_view(playback.scene.view)
        state = "paused" if self.paused else "playing"
        progress = ("━" * (_PROGRESS_CELLS * playback.index // len(playback.scenes))).ljust(_PROGRESS_CELLS, "·")
        self.status.note = "demo over" if playback.is_over else f"demo {state} {progress}"
        self.main.top_line.redraw()
        self.screen.query(Caption).refresh()
        self.refresh_bindings()

    async def _change_view(self, view: View) -> None:
        self._view = view
        # The other sessions' logs are newer files, and would take the screen.
        if own := next((listed for listed in self.status.sessions if listed.log == str(self.playback.path)), None):
            self.go_to(own.target)
        if view == "overview":
            self.action_overview()
        elif view == "policies":
            self.action_policies(of_all=False)
        self._scene_screen = self.screen
        if self.screen is not self.main:
            self.screen.call_after_refresh(self.screen.mount, Caption(self.playback))
