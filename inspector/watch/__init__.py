"""Follows logs as they grow, on a thread of its own, and tells the screen through frozen events."""

from inspector.watch.events import Damaged, Degraded, Event, Focused, Listed, Listing, Progressed, Tracked
from inspector.watch.watcher import Watcher

__all__ = ["Damaged", "Degraded", "Event", "Focused", "Listed", "Listing", "Progressed", "Tracked", "Watcher"]
