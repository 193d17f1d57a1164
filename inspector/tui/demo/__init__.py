"""The live app, playing a sample session."""

from inspector.tui.demo.app import DemoApp

__all__ = ["DemoApp"]
