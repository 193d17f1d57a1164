"""Which conversation a request belongs to, and how the conversations of one log relate.

Ids are used where a log has them. Otherwise only content decides, never usage, and a request that fits no
conversation starts one.
"""

from inspector.tracker.conversations.conversation import Conversation, conversation_id
from inspector.tracker.conversations.matching import NEVER_PACKED, Conversations
from inspector.tracker.conversations.sharing import PATTERN, MissedShare, Openings, started_together
from inspector.tracker.conversations.summaries import resent

__all__ = [
    "NEVER_PACKED",
    "PATTERN",
    "Conversation",
    "Conversations",
    "MissedShare",
    "Openings",
    "conversation_id",
    "resent",
    "started_together",
]
