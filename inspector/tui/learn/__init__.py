"""Lessons on prompt caching, in the real panes."""

from inspector.tui.learn.app import LearnApp
from inspector.tui.learn.lessons import course

__all__ = ["LearnApp", "course"]
