"""The screens. They draw the verdicts that they are handed, and compute no value.

The first frame waits for no more than it needs: `inspector.watch` and `inspector.logs` are imported after it, and the
screens of costs, policies and what-if when they are opened.
"""

from inspector.tui.app import InspectorApp

__all__ = ["InspectorApp"]
