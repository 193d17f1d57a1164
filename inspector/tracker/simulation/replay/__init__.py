"""Sends one conversation again under a policy.

A `Script` is what the conversation sent, in tokens, and is recorded once for every policy. A replay hashes nothing. It
asks the cache model about each request at which anything can happen, and bills the plain appends between them in runs.
"""

from inspector.tracker.simulation.replay.blocks import NOT_IN_LOG, Block
from inspector.tracker.simulation.replay.cost import Cost
from inspector.tracker.simulation.replay.policy import (
    AS_LOGGED,
    DEFAULT_SUMMARY,
    TERMS,
    HistoryEdit,
    InvalidPolicy,
    Policy,
    duration_text,
    size_text,
)
from inspector.tracker.simulation.replay.run import Point, Replay, Sent
from inspector.tracker.simulation.replay.scope import acting_part, why_unjudged
from inspector.tracker.simulation.replay.script import Script
from inspector.tracker.simulation.replay.sizes import Detail, PromptSizes
from inspector.tracker.simulation.replay.steps import Sending, Sendings, Step

__all__ = [
    "AS_LOGGED",
    "DEFAULT_SUMMARY",
    "NOT_IN_LOG",
    "TERMS",
    "Block",
    "Cost",
    "Detail",
    "HistoryEdit",
    "InvalidPolicy",
    "Point",
    "Policy",
    "PromptSizes",
    "Replay",
    "Script",
    "Sending",
    "Sendings",
    "Sent",
    "Step",
    "acting_part",
    "duration_text",
    "size_text",
    "why_unjudged",
]
