"""What is worth interrupting the user for: a session about to go cold, or a costly break that has just happened."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, NamedTuple

from inspector.tracker.text import money, price_of
from inspector.tracker.views import is_worth_an_alert, seconds_warm, urgency_of
from inspector.tui.panes import time_left
from inspector.tui.status.sessions import ListedSession, SessionList, Target

if TYPE_CHECKING:
    from inspector.watch import Broke

# Long enough to be seen by someone who comes back to the terminal at the bell.
BREAK_SECONDS = 300


class Alert(NamedTuple):
    """One thing to tell."""

    id: Hashable
    """The same for as long as it is the same news."""
    target: Target
    what: str
    where: str

    @property
    def sentence(self) -> str:
        return f"{self.what}: {self.where}"


class Alerts:
    """`ring` is called once for each piece of news, and a cause that recurs in one conversation is one piece."""

    def __init__(self, sessions: SessionList, ring: Callable[[Alert], None]) -> None:
        self.current: list[Alert] = []
        """What can still be saved comes first."""
        self._sessions = sessions
        self._ring = ring
        self._breaks: dict[Hashable, tuple[Broke, float]] = {}
        self._rung: set[Hashable] = set()

    def take_break(self, event: Broke, now: float) -> None:
        verdict = event.verdict
        if verdict.loss is not None and is_worth_an_alert(verdict):
            self._breaks[event.log, verdict.conversation, verdict.loss.explanation.id] = event, now

    def dismiss(self, alert: Alert) -> None:
        """A break that was looked at is over. A session that is going cold is not."""
        self._breaks.pop(alert.id, None)

    def update(self, now: float) -> None:
        self._breaks = {key: seen for key, seen in self._breaks.items() if now - seen[1] < BREAK_SECONDS}
        active = self._sessions.active(now)
        self.current = [_going_cold(each, now) for each in active if urgency_of(each.session, now) == "going cold"]
        for key, (event, _) in reversed(self._breaks.items()):
            # Its log may be listed a moment after the break is told.
            if listed := self._sessions.find(event.log, event.verdict.conversation):
                self.current.append(_broke(key, event, listed))
        for alert in self.current:
            if alert.id not in self._rung:
                self._rung.add(alert.id)
                self._ring(alert)


def _going_cold(listed: ListedSession, now: float) -> Alert:
    latest = listed.session.latest
    what = f"{money(latest.at_risk_usd)} goes cold in {time_left(seconds_warm(listed.session, now) or 0)}"
    return Alert((listed.target, latest.expires_at), listed.target, what, _name(listed))


def _broke(key: Hashable, event: Broke, listed: ListedSession) -> Alert:
    verdict = event.verdict
    target = Target(event.log, verdict.conversation, verdict.number)
    return Alert(key, target, f"{price_of(verdict)} lost ({verdict.why or verdict.edit})", _name(listed))


def _name(listed: ListedSession) -> str:
    return f"{listed.source}, {listed.title}"
