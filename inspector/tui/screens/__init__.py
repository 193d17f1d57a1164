"""The live app's screens, one module each."""

from inspector.tui.screens.diff import DiffScreen
from inspector.tui.screens.following import Following
from inspector.tui.screens.main import MainScreen
from inspector.tui.screens.problems import ProblemsScreen, in_brief

__all__ = ["DiffScreen", "Following", "MainScreen", "ProblemsScreen", "in_brief"]
