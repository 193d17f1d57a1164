"""A `Request` goes in, and a frozen `Verdict` comes out: its conversation, its edit, its loss and the cause.

A cause is stated only on evidence. Whatever else differed is a suspect. Code decides by identifiers, and the words for
them are in `edit_words`, `cause_words`, `first_requests` and `suspects`.
"""

from inspector.tracker.conversations import conversation_id
from inspector.tracker.verdicts.appends import LATELY, Appends
from inspector.tracker.verdicts.causes import Cause
from inspector.tracker.verdicts.changes import Growth
from inspector.tracker.verdicts.edit_words import explain_edit, nature_words
from inspector.tracker.verdicts.explanation import NO_REASON, Explanation, agent_of
from inspector.tracker.verdicts.gating import GATED_CAUSES, GATED_EDITS
from inspector.tracker.verdicts.tool_advice import ToolAdvice, tool_advice
from inspector.tracker.verdicts.tracker import Tracker
from inspector.tracker.verdicts.verdict import Bar, Verdict

__all__ = [
    "GATED_CAUSES",
    "GATED_EDITS",
    "LATELY",
    "NO_REASON",
    "Appends",
    "Bar",
    "Cause",
    "Explanation",
    "Growth",
    "ToolAdvice",
    "Tracker",
    "Verdict",
    "agent_of",
    "conversation_id",
    "explain_edit",
    "nature_words",
    "tool_advice",
]
