"""Where a session's money went: by source, then segment by segment."""

from inspector.tui.costs.screen import CostsScreen

__all__ = ["CostsScreen"]
