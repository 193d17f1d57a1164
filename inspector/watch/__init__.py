"""Follows logs as they grow, on a thread of its own, and tells the screen through frozen events."""

from inspector.watch.events import (
    Broke,
    Damaged,
    Degraded,
    Event,
    Focused,
    Listed,
    Listing,
    Progressed,
    Simulated,
    Simulating,
    Tracked,
    TrackerSetup,
)
from inspector.watch.watcher import Watcher

__all__ = [
    "Broke",
    "Damaged",
    "Degraded",
    "Event",
    "Focused",
    "Listed",
    "Listing",
    "Progressed",
    "Simulated",
    "Simulating",
    "Tracked",
    "TrackerSetup",
    "Watcher",
]
