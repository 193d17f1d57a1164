"""Every value that inspector shows, and its public Python API. Nothing here touches a file, a clock or the network."""

from inspector.tracker.chain import KeyChain, valid_prefix
from inspector.tracker.core import Tracker
from inspector.tracker.dialects.blocks import MalformedRequest, MessageBuilder
from inspector.tracker.history import AppendOnlyLog
from inspector.tracker.memo import DigestMemo
from inspector.tracker.outcome import Outcome
from inspector.tracker.prefix import StablePrefix
from inspector.tracker.rules import InvalidRules, RuleBook
from inspector.tracker.segments import Message, Place, Segment
from inspector.tracker.stability import PromptHashTracker, ToolChanges, ToolReport, ToolSchemaTracker
from inspector.tracker.summary import Summariser, overview
from inspector.tracker.verdict import Verdict
from inspector.tracker.whatif import ImpossibleEdit, WhatIf

__all__ = [
    "AppendOnlyLog",
    "DigestMemo",
    "ImpossibleEdit",
    "InvalidRules",
    "KeyChain",
    "MalformedRequest",
    "Message",
    "MessageBuilder",
    "Outcome",
    "Place",
    "PromptHashTracker",
    "RuleBook",
    "Segment",
    "StablePrefix",
    "Summariser",
    "ToolChanges",
    "ToolReport",
    "ToolSchemaTracker",
    "Tracker",
    "Verdict",
    "WhatIf",
    "overview",
    "valid_prefix",
]
