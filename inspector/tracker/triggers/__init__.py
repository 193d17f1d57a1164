"""Explain a break that shows no edit, from the agent's own records and from the shape of the read.

The rules and their words are data, in `triggers.toml`. A rule is asked only once usage shows a break, so it can
name a cause and never raise an alarm.
"""

from inspector.tracker.triggers.earlier_calls import EarlierCalls
from inspector.tracker.triggers.table import Suspect, Trigger, release_of

__all__ = ["EarlierCalls", "Suspect", "Trigger", "release_of"]
