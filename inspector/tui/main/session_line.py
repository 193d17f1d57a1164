"""The second line: the open session's health and cost, and how long its cache lives."""

from inspector.tracker.reports import Session, overview
from inspector.tracker.text import counted, duration, money
from inspector.tracker.views import seconds_warm, urgency_of
from inspector.tui.kit import Line, LiveLines, as_many_as_fit, length, spread
from inspector.tui.panes import health, time_left
from inspector.tui.status import ListedSession, Status

_MINUTE = 60
_DAY = 86_400
# Room that the claim and the loss keep, beside the countdown.
_LEAST_HEALTH = 30


def countdown(session: Session, now: float, with_risk: bool = True) -> Line:
    left = seconds_warm(session, now)
    if left is None:
        return []
    if left <= 0:
        # Whole minutes or days, so that an idle screen is seldom redrawn.
        step = _DAY if -left >= _DAY else _MINUTE
        ago = f" {duration(-left // step * step)} ago" if -left >= step else ""
        return [(f"cache expired{ago}", "dim")]
    at_risk = f", {money(session.latest.at_risk_usd)} at risk" if with_risk and session.latest.at_risk_usd else ""
    if left < _MINUTE or urgency_of(session, now) == "going cold":
        return [(f"cache expires in {time_left(left)}{at_risk}", "warn")]
    return [("cache warm ", "dim"), (time_left(left), "good"), (at_risk, "dim")]


class SessionLine(LiveLines):
    """Its figures are those of the whole session, with its subagents and side calls."""

    def __init__(self, status: Status) -> None:
        super().__init__()
        self._status = status
        self.listed: ListedSession | None = None
        self._costliest = ""

    def show(self, listed: ListedSession | None) -> None:
        if listed is not self.listed:
            self.listed = listed
            findings = overview(listed.session.members).findings if listed else []
            self._costliest = findings[0].title if findings else ""
        self.redraw()

    def on_click(self) -> None:
        self.app.simulate_key("s")

    def lines(self, width: int) -> list[Line]:
        if self.listed is None:
            return []
        session, now = self.listed.session, self._status.clock()
        right = countdown(session, now)
        if width - length(right) < _LEAST_HEALTH:
            right = countdown(session, now, with_risk=False)
        claim, *figures = health(session.totals)
        parts = [claim, self._elsewhere(session, now), *figures]
        if self._costliest:
            parts.append([("costliest: ", "dim"), (self._costliest, "text")])
        else:
            parts.append([(counted(session.totals.requests, "request"), "dim")])
        return [spread(as_many_as_fit(parts, width - length(right) - 2), right, width)]

    def _elsewhere(self, session: Session, now: float) -> Line:
        """So that this all-clear is not taken for everyone's. While it is active, only active sessions count."""
        if session.totals.breaks:
            return []
        sessions = self._status.sessions
        others = sessions.with_breaks
        if session.state(now) != "ended":
            others = sum(listed.session.totals.breaks > 0 for listed in sessions.active(now))
        return [(f"breaks in {counted(others, 'other')}", "warn"), (" (c)", "dim")] if others else []
