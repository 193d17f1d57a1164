"""Finds the calls that several logs hold: a recording beside its transcript, a copy, a trace.

Each counts in the log that shows most of it. Calls that only look alike are never merged.
"""

from inspector.scan.repeats.calls import Call, CallList, Calls, is_counted
from inspector.scan.repeats.finder import RepeatFinder, Repeats

__all__ = ["Call", "CallList", "Calls", "RepeatFinder", "Repeats", "is_counted"]
