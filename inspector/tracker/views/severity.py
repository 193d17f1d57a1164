"""How much attention a loss deserves."""

from typing import Literal

from inspector.tracker.text import Loss

Severity = Literal["slight", "notable", "costly"]

# Where a loss becomes notable, and where costly: a cent and a quarter, or about as much in waiting or in tokens.
COSTLY_USD = 0.25
_DOLLARS = (0.01, COSTLY_USD)
_SECONDS = (2, 30)
_TOKENS = (3_000, 80_000)


def severity_of(loss: Loss) -> Severity:
    """By money, else by a local server's seconds, else by tokens."""
    if loss.lost_usd:
        return _graded(loss.lost_usd, *_DOLLARS)
    if loss.lost_seconds:
        return _graded(loss.lost_seconds, *_SECONDS)
    return _graded(loss.lost_tokens, *_TOKENS)


def _graded(amount: float, notable: float, costly: float) -> Severity:
    if amount >= costly:
        return "costly"
    return "notable" if amount >= notable else "slight"
