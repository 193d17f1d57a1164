"""Numbers and logged text as people read them.

An estimate carries a `~`. Logged text passes through `visible` before it is shown anywhere.
"""

from inspector.tracker.text.escape import visible
from inspector.tracker.text.figures import counted, duration, money, percent, tokens
from inspector.tracker.text.labels import (
    Health,
    Loss,
    bar_cells,
    health_of,
    health_words,
    hit_rate_of,
    is_guessed,
    price_of,
)

__all__ = [
    "Health",
    "Loss",
    "bar_cells",
    "counted",
    "duration",
    "health_of",
    "health_words",
    "hit_rate_of",
    "is_guessed",
    "money",
    "percent",
    "price_of",
    "tokens",
    "visible",
]
