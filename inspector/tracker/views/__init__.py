"""Verdicts as the values that the screen draws: the chain's rows, the picture of the cache, and series for charts.

Nothing here predicts. It arranges what the cache model has already worked out.
"""

from inspector.tracker.views.attention import URGENCIES, Urgency, is_worth_an_alert, seconds_warm, urgency_of
from inspector.tracker.views.cache_picture import (
    EARLIER_REQUESTS,
    Block,
    CachePicture,
    EntryState,
    StoredEntry,
    cache_picture,
)
from inspector.tracker.views.chain_rows import ChainRow, boundary_label, chain_rows, read_and_predicted
from inspector.tracker.views.folds import folded
from inspector.tracker.views.series import Period, in_runs, over_time
from inspector.tracker.views.severity import Severity, severity_of
from inspector.tracker.views.spending import DailySpending

__all__ = [
    "EARLIER_REQUESTS",
    "URGENCIES",
    "Block",
    "CachePicture",
    "ChainRow",
    "DailySpending",
    "EntryState",
    "Period",
    "Severity",
    "StoredEntry",
    "Urgency",
    "boundary_label",
    "cache_picture",
    "chain_rows",
    "folded",
    "in_runs",
    "is_worth_an_alert",
    "over_time",
    "read_and_predicted",
    "seconds_warm",
    "severity_of",
    "urgency_of",
]
