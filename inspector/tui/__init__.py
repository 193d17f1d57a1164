"""The screens. They draw the verdicts that they are handed, and compute no value."""

from inspector.tui.app import InspectorApp

__all__ = ["InspectorApp"]
