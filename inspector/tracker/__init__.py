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
from inspector.tracker.simulation import Block, InvalidPolicy, Policy, Simulator, policy_table
from inspector.tracker.verdicts import Tracker, Verdict
from inspector.tracker.whatif import ImpossibleEdit, Outcome, WhatIf

__all__ = [
    "AppendOnlyLog",
    "Block",
    "DigestMemo",
    "ImpossibleEdit",
    "InvalidPolicy",
    "InvalidRules",
    "KeyChain",
    "MalformedRequest",
    "Message",
    "MessageBuilder",
    "Outcome",
    "Place",
    "Policy",
    "PromptHashTracker",
    "RuleBook",
    "Segment",
    "Simulator",
    "StablePrefix",
    "Summariser",
    "ToolChanges",
    "ToolReport",
    "ToolSchemaTracker",
    "Tracker",
    "Verdict",
    "WhatIf",
    "overview",
    "policy_table",
    "valid_prefix",
]
