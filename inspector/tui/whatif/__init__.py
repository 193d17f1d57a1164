"""The screen on which one request is edited and judged again."""

from inspector.tui.whatif.panes import bar_with_figures
from inspector.tui.whatif.screen import WhatIfScreen

__all__ = ["WhatIfScreen", "bar_with_figures"]
