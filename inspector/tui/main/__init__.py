"""The screen of one session: its requests, and the chain, cache and tools of the selected one."""

from inspector.tui.main.following import Following
from inspector.tui.main.screen import MainScreen
from inspector.tui.main.welcome import Welcome

__all__ = ["Following", "MainScreen", "Welcome"]
