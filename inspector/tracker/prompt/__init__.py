"""What was sent: segments, their chain of keys, and the `Request` that holds them.

A key that is given out depends on content alone and never changes between releases. Histories and chains are linked
lists that requests share, so a request costs only its new segments.
"""

from inspector.tracker.prompt.agent_events import Activity, AgentEvent, EventName
from inspector.tracker.prompt.builder import (
    MEDIA_BYTES,
    REDACTED,
    Json,
    MalformedRequest,
    MessageBuilder,
    lifetime,
    system_block,
    tool,
    unlogged,
)
from inspector.tracker.prompt.chain import ROOT, KeyChain, Node, valid_prefix
from inspector.tracker.prompt.hashing import Hash, hash_that_made, quick_hash, standard_hash
from inspector.tracker.prompt.head import NOT_LOGGED, RECENT_HEADS, Head, StablePrefix
from inspector.tracker.prompt.history import AppendOnlyLog, History
from inspector.tracker.prompt.memo import PREVIEW_BYTES, TEXT_BUDGET, DigestMemo, Parse
from inspector.tracker.prompt.request import Request, Settings, Source, Thread
from inspector.tracker.prompt.segments import CITATIONS, IMAGES, Marker, Message, Origin, Part, Place, Segment
from inspector.tracker.prompt.sources import source_of
from inspector.tracker.prompt.usage import Diagnosis, Usage

__all__ = [
    "CITATIONS",
    "IMAGES",
    "MEDIA_BYTES",
    "NOT_LOGGED",
    "PREVIEW_BYTES",
    "RECENT_HEADS",
    "REDACTED",
    "ROOT",
    "TEXT_BUDGET",
    "Activity",
    "AgentEvent",
    "AppendOnlyLog",
    "Diagnosis",
    "DigestMemo",
    "EventName",
    "Hash",
    "Head",
    "History",
    "Json",
    "KeyChain",
    "MalformedRequest",
    "Marker",
    "Message",
    "MessageBuilder",
    "Node",
    "Origin",
    "Parse",
    "Part",
    "Place",
    "Request",
    "Segment",
    "Settings",
    "Source",
    "StablePrefix",
    "Thread",
    "Usage",
    "hash_that_made",
    "lifetime",
    "quick_hash",
    "source_of",
    "standard_hash",
    "system_block",
    "tool",
    "unlogged",
    "valid_prefix",
]
