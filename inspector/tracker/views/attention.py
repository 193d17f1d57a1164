"""Which sessions need their user, and how soon."""

from typing import Literal

from inspector.tracker.reports import Session
from inspector.tracker.verdicts import Verdict
from inspector.tracker.views.severity import COSTLY_USD, severity_of

Urgency = Literal["going cold", "waiting", "working", "ended"]
URGENCIES: tuple[Urgency, ...] = ("going cold", "waiting", "working", "ended")

# The warning leaves time to read an answer and reply: a minute of a 5-minute cache, five of a longer one.
_WARNING_SHARE = 1 / 5
_LONGEST_WARNING = 300
# A request from further in the future than this shows that its clock is not ours.
_CLOCK_SKEW = 60


def seconds_warm(session: Session, now: float) -> float | None:
    """Until its cache expires, and below zero after that. None where that is not known."""
    latest, last_time = session.latest, session.main.last_time
    if latest.expires_at is None or last_time is None or now < last_time - _CLOCK_SKEW:
        return None
    return latest.expires_at - now


def urgency_of(session: Session, now: float) -> Urgency:
    """`going cold` is a waiting session that is about to lose a costly amount."""
    state, latest, left = session.state(now), session.latest, seconds_warm(session, now)
    if state != "waiting" or left is None or (latest.at_risk_usd or 0) < COSTLY_USD:
        return state
    lifetime = left + now - (session.main.last_time or now)
    return "going cold" if 0 < left <= min(lifetime * _WARNING_SHARE, _LONGEST_WARNING) else state


def is_worth_an_alert(verdict: Verdict) -> bool:
    """A compaction is meant, and a provider's miss has no remedy."""
    return severity_of(verdict) == "costly" and verdict.edit != "compaction" and verdict.cause != "provider"
