"""A `Request` goes in, and a frozen `Verdict` comes out: its conversation, its edit, its loss and the cause.

A cause is stated only on evidence. Whatever else differed is a suspect.
"""

from inspector.tracker.verdicts.causes import Cause
from inspector.tracker.verdicts.conversations import conversation_id
from inspector.tracker.verdicts.explanations import (
    CLAUDE_CODE,
    NO_REASON,
    UNEXPLAINED,
    Explanation,
    agent_of,
    explain_edit,
)
from inspector.tracker.verdicts.tool_advice import ToolAdvice, tool_advice
from inspector.tracker.verdicts.tracker import Tracker
from inspector.tracker.verdicts.verdict import GATED_CAUSES, GATED_EDITS, Bar, Growth, Verdict

__all__ = [
    "CLAUDE_CODE",
    "GATED_CAUSES",
    "GATED_EDITS",
    "NO_REASON",
    "UNEXPLAINED",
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
    "tool_advice",
]
