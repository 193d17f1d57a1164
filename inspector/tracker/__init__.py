"""Every value that inspector shows, and its public Python API. Nothing here touches a file, a clock or the network."""

from inspector.tracker.cache import InvalidRules, RuleBook
from inspector.tracker.edits import PromptHashTracker, ToolChanges, ToolReport, ToolSchemaTracker
from inspector.tracker.prompt import (
    AppendOnlyLog,
    DigestMemo,
    KeyChain,
    MalformedRequest,
    Message,
    MessageBuilder,
    Place,
    Segment,
    StablePrefix,
    valid_prefix,
)
from inspector.tracker.reports import Summariser, overview
from inspector.tracker.verdicts import Tracker, Verdict
from inspector.tracker.whatif import ImpossibleEdit, Outcome, WhatIf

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
