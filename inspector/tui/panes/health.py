"""Totals and the cache's countdown, in a few words each."""

from inspector.tracker.reports import Totals
from inspector.tracker.text import duration, health_of, health_words, hit_rate_of, is_guessed, money, price_of
from inspector.tui.kit import Line
from inspector.tui.panes.labels import style_of

_HOUR = 3600


def cost_of(totals: Totals) -> str:
    """Input and output. Empty where nothing has a price, and with a `+` where only a part has."""
    if totals.total_usd is None:
        return ""
    amount = money(totals.total_usd, not totals.estimated)
    return f"{amount}+" if totals.unpriced else amount


def lost_of(totals: Totals) -> Line:
    if not totals.lost_tokens:
        return []
    unit = " lost" if totals.lost_usd or totals.lost_seconds else " tokens lost"
    return [(price_of(totals), style_of(totals)), (unit, "dim")]


def health(totals: Totals) -> list[Line]:
    """The claim, the loss, the cost and the hit rate, of which the last matter least."""
    words = health_words(totals)
    claims: dict[str, Line] = {
        "healthy": [(f"✓ {words}", "good")],
        "breaks": [(f"✕ {words}", style_of(totals))],
        "small_edits": [(f"Δ {words}", "text")],
    }
    claim = claims.get(health_of(totals), [(words, "dim")])
    if totals.hit_rate is None:
        return [claim]
    cost: Line = [("cost ", "dim"), (cost_of(totals), "strong")] if cost_of(totals) else []
    hit_rate: Line = [] if is_guessed(totals) else [(hit_rate_of(totals), "text"), (" hit", "dim")]
    return [claim, lost_of(totals), cost, hit_rate]


def time_left(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}" if seconds <= _HOUR else duration(seconds)
