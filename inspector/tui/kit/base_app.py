"""What every app of ours shares: the themes, the stylesheet and the size classes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.filter import LineFilter, NoColor
from textual.reactive import Reactive
from textual.screen import Screen
from textual.theme import Theme

from inspector.tui.kit.themes import THEMES


class BaseApp(App[None]):
    """Gives each screen the class `-narrow` or `-wide`, and one of `-short`, `-medium` and `-tall`."""

    TITLE = "inspector"
    CSS_PATH = Path(__file__).with_name("inspector.tcss")
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (112, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-medium"), (42, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q", "quit", "quit", tooltip="Quit"),
        Binding("ctrl+c", "quit", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True),
        Binding("T", "toggle_dark", show=False, tooltip="Switch between the dark and the light theme"),
    ]

    # Setting it once the app exists would have the stylesheet parsed a second time before the first frame.
    theme: Reactive[str] = Reactive("dark", init=False)

    @property
    def available_themes(self) -> dict[str, Theme]:
        return THEMES

    def get_line_filters(self) -> Sequence[LineFilter]:
        # For NO_COLOR Textual paints in greys; the terminal's own colours are what the user asked for.
        return [NoColor()] if self.no_color else super().get_line_filters()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """The palette lists each binding that has a tooltip."""
        for node, binding, _, tooltip in screen.active_bindings.values():
            if tooltip and binding.key not in (self.COMMAND_PALETTE_BINDING, "ctrl+q"):
                key = self.get_key_display(replace(binding, key_display=None))
                yield SystemCommand(f"{tooltip} ({key})", "", partial(self.run_action, binding.action, node))

    def action_toggle_dark(self) -> None:
        self.theme = "light" if self.theme == "dark" else "dark"
