"""Finds the calls that several logs hold: a recording beside its transcript, a copy, a trace.

Each counts in the log that shows most of it. Calls that only look alike are never merged.
"""

from inspector.scan.repeats.calls import Call, CallList, Calls, is_counted
from inspector.scan.repeats.finder import Overlaps, RepeatFinder

__all__ = ["Call", "CallList", "Calls", "Overlaps", "RepeatFinder", "is_counted"]
