"""The screens. They draw the verdicts that they are handed, and compute no value.

`inspector.watch` and `inspector.logs` are imported only after the first frame, which need not wait for the readers.
"""

from inspector.tui.app import InspectorApp

__all__ = ["InspectorApp"]
