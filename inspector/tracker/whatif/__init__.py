"""Edit one request and judge it again.

The tracker that made the original verdicts is left as it is.
"""

from inspector.tracker.whatif.outcome import Outcome
from inspector.tracker.whatif.preview import ImpossibleEdit, WhatIf
from inspector.tracker.whatif.scenes import Piece, figures, play

__all__ = ["ImpossibleEdit", "Outcome", "Piece", "WhatIf", "figures", "play"]
