"""Numbers and logged text as people read them.

An estimate carries a `~`. Logged text passes through `visible` before it is shown anywhere.
"""

from inspector.tracker.text.escape import visible
from inspector.tracker.text.figures import counted, duration, money, percent, tokens

__all__ = ["counted", "duration", "money", "percent", "tokens", "visible"]
