"""What the overview draws above and below its rows."""

from inspector.tracker.reports import Session, Totals, overview
from inspector.tracker.text import counted, duration, money, tokens
from inspector.tracker.views import seconds_warm, urgency_of
from inspector.tui.kit import (
    Line,
    LiveLines,
    Span,
    as_many_as_fit,
    joined,
    length,
    paragraphs_within,
    sparkline,
    spread,
)
from inspector.tui.overview.table import STATE_SIGNS, SessionsPane
from inspector.tui.panes import style_of, time_left
from inspector.tui.status import Status, spent


class Spending(LiveLines):
    """Today, the week, and how many sessions are active."""

    def __init__(self, status: Status) -> None:
        super().__init__()
        self._status = status

    def lines(self, width: int) -> list[Line]:
        sessions, now = self._status.sessions, self._status.clock()
        days = sessions.spending.week(now)
        week = Totals.sum(days)
        parts = [spent("today", days[-1]) or [("today ", "dim"), (counted(days[-1].requests, "request"), "text")]]
        if week.requests:
            trend = sparkline([day.total_usd or 0 for day in days])
            parts.append(joined((spent("7 days", week), [(trend, "accent")] if week.total_usd else []), "  "))
        else:
            parts.append(spent("in all", sessions.spending.ever()))
        left = as_many_as_fit(filter(None, parts), width, "     ")
        counts = self._counts(now)
        return [spread(left, counts, width) if length(left) + length(counts) + 4 <= width else left]

    def _counts(self, now: float) -> Line:
        states = [listed.session.state(now) for listed in self._status.sessions.active(now)]
        parts: list[Line] = [
            [STATE_SIGNS[state], (f" {states.count(state)} {state}", "text")]
            for state in ("working", "waiting")
            if state in states
        ]
        return joined([*parts, [(counted(self._status.sessions.count, "session"), "dim")]], "   ")


class SelectedSession(LiveLines):
    """The session under the cursor in words: its state, its worst break, and what would have saved most."""

    shade = "resting"

    def __init__(self, status: Status, pane: SessionsPane) -> None:
        super().__init__()
        self._status = status
        self._pane = pane

    def lines(self, width: int) -> list[Line]:
        if (row := self._pane.selected) is None:
            return [[("No session matches.", "dim")]] if self._status.sessions.count else []
        session, now = row.listed.session, self._status.clock()
        sign, style = STATE_SIGNS[urgency_of(session, now)]
        paragraphs: list[tuple[Span, Line]] = [((f"{sign} ", style), [(_state_words(session, now), "text")])]
        if (worst := session.worst) is not None:
            words: Line = [(f"Worst, #{worst.number}: ", "dim"), (worst.summary, "text")]
            paragraphs.append((("✕ ", style_of(row.totals)), words))
        if advice := overview(session.members).advice:
            paragraphs.append((("→ ", "good"), [(f"To save {advice[0].saving}: {advice[0].action}.", "good")]))
        return paragraphs_within(paragraphs, width, self.size.height)


def _state_words(session: Session, now: float) -> str:
    latest, left = session.latest, seconds_warm(session, now)
    state = session.state(now)
    words = "Working" if state == "working" else "Waiting for you"
    if state == "ended":
        idle = now - (session.last_time or now)
        words = f"Idle for {duration(idle // 60 * 60)}" if idle >= 60 else "Ended"
    words += f", with {tokens(latest.prompt)} tokens of context."
    if left is None or not latest.at_risk_usd:
        return words
    if left <= 0:
        return f"{words} Its cache is cold, so resuming costs {money(latest.resume_usd)}."
    return f"{words} Cold in {time_left(left)}; the next request then costs {money(latest.at_risk_usd)} more."
