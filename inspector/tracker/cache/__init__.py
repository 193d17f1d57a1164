"""What the provider's cache does with a request, and what that costs.

There is one cache model, for logs and replays alike. Reported usage outranks its prediction.
"""

from inspector.tracker.cache.appends import AppendRun
from inspector.tracker.cache.loss import (
    NEGLIGIBLE,
    NEGLIGIBLE_AUTOMATIC,
    Spans,
    boundary_of,
    in_tokens,
    lost_beyond,
    sent_before,
    size_of,
)
from inspector.tracker.cache.marker_cache import earliest_reached, first_thought, unreached
from inspector.tracker.cache.model import CacheModel
from inspector.tracker.cache.prices import Rates
from inspector.tracker.cache.replay import Bill, ColdCache, appended, replay
from inspector.tracker.cache.result import CacheResult
from inspector.tracker.cache.routes import Route
from inspector.tracker.cache.rules import InvalidRules, RuleBook, Rules
from inspector.tracker.cache.state import is_cold, never_marked, sends_markers, too_short, usual_lifetime

__all__ = [
    "NEGLIGIBLE",
    "NEGLIGIBLE_AUTOMATIC",
    "AppendRun",
    "Bill",
    "CacheModel",
    "CacheResult",
    "ColdCache",
    "InvalidRules",
    "Rates",
    "Route",
    "RuleBook",
    "Rules",
    "Spans",
    "appended",
    "boundary_of",
    "earliest_reached",
    "first_thought",
    "in_tokens",
    "is_cold",
    "lost_beyond",
    "never_marked",
    "replay",
    "sends_markers",
    "sent_before",
    "size_of",
    "too_short",
    "unreached",
    "usual_lifetime",
]
