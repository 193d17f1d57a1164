"""The screen on which one request is edited and judged again."""

from inspector.tui.whatif.panes import meter
from inspector.tui.whatif.screen import ChainScreen, WhatIfScreen

__all__ = ["ChainScreen", "WhatIfScreen", "meter"]
