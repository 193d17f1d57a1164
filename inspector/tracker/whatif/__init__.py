"""Edit one request and judge it again, in a log or in a lesson's made-up conversation.

The tracker that made the original verdicts is left as it is.
"""

from inspector.tracker.whatif.lesson_figures import conversation_figures, edit_figures, policy_figures, request_figures
from inspector.tracker.whatif.outcome import Outcome
from inspector.tracker.whatif.preview import ImpossibleEdit, WhatIf
from inspector.tracker.whatif.scenes import Piece, play

__all__ = [
    "ImpossibleEdit",
    "Outcome",
    "Piece",
    "WhatIf",
    "conversation_figures",
    "edit_figures",
    "play",
    "policy_figures",
    "request_figures",
]
