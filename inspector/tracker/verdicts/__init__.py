"""A `Request` goes in, and a frozen `Verdict` comes out: its conversation, its edit, its loss and the cause.

A cause is stated only on evidence. Whatever else differed is a suspect.
"""

from inspector.tracker.verdicts.causes import Cause
from inspector.tracker.verdicts.conversations import conversation_id
from inspector.tracker.verdicts.explanations import CLAUDE_CODE, UNEXPLAINED, agent_of, explain_edit
from inspector.tracker.verdicts.tracker import Tracker
from inspector.tracker.verdicts.verdict import Bar, Verdict

__all__ = [
    "CLAUDE_CODE",
    "UNEXPLAINED",
    "Bar",
    "Cause",
    "Tracker",
    "Verdict",
    "agent_of",
    "conversation_id",
    "explain_edit",
]
