"""The screen of every session at once. It orders, groups and filters the list in `status`, and never changes it."""

from inspector.tui.overview.arrangement import Arrangement
from inspector.tui.overview.screen import OverviewScreen

__all__ = ["Arrangement", "OverviewScreen"]
