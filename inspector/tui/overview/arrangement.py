"""Which sessions the overview lists, in which order and under which headings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from inspector.tracker.reports import Summary, Totals, weight
from inspector.tui.overview.sessions import ListedSession, SessionList, Target


class SessionRow(NamedTuple):
    """A session or, with `member`, one of its subagents or side calls."""

    listed: ListedSession
    totals: Totals
    """Under a heading, only its part of that day or model."""
    member: Summary | None = None

    @property
    def target(self) -> Target:
        return Target(self.listed.log, self.member.conversation) if self.member else self.listed.target


class Heading(NamedTuple):
    """The first row of a group."""

    name: str
    totals: Totals


def _cost(totals: Totals) -> tuple[float, int]:
    return totals.total_usd or 0, totals.computed


ORDERS: dict[str, Callable[[SessionRow], tuple[float, ...] | float]] = {
    "attention": lambda row: row.listed.time,
    "cost": lambda row: _cost(row.totals),
    "loss": lambda row: (*weight(row.totals), row.listed.time),
    "context": lambda row: row.listed.session.latest.prompt,
}
"""The greatest comes first. `attention` is the newest first, after the active sessions."""
GROUPINGS: dict[str, Callable[[ListedSession], Mapping[str, Totals]]] = {
    "": lambda listed: {"": listed.session.totals},
    "day": lambda listed: listed.by_day,
    "project": lambda listed: {listed.source: listed.session.totals},
    "model": lambda listed: listed.by_model,
}
"""A session is listed under each day and each model that it spent on."""


@dataclass
class Arrangement:
    """The user's choices."""

    order: str = "attention"
    grouping: str = ""
    filter: str = ""
    expanded: set[Target] = field(default_factory=set)

    def next_order(self) -> None:
        self.order = _following(ORDERS, self.order)

    def next_grouping(self) -> None:
        self.grouping = _following(GROUPINGS, self.grouping)

    def rows(self, sessions: SessionList, now: float) -> list[SessionRow | Heading]:
        groups: dict[str, list[SessionRow]] = {}
        for listed in self._matching(sessions, now):
            for name, totals in GROUPINGS[self.grouping](listed).items():
                groups.setdefault(name, []).append(SessionRow(listed, totals))
        active = {id(listed): rank for rank, listed in enumerate(sessions.active(now))}
        if not self.grouping:
            return [*self._ordered(groups.get("", []), active)]
        headings = [Heading(name, Totals.sum(row.totals for row in rows)) for name, rows in groups.items()]
        headings.sort(key=lambda each: (each.name if self.grouping == "day" else "", _cost(each.totals)), reverse=True)
        rows: list[SessionRow | Heading] = []
        for heading in headings:
            rows += [heading, *self._ordered(groups[heading.name], active)]
        return rows

    def _matching(self, sessions: SessionList, now: float) -> Iterable[ListedSession]:
        """Every word of the filter is in a session's title, project, file, agent, model or state."""
        words = self.filter.casefold().split()
        if not words:
            return sessions
        found = []
        for listed in sessions:
            state = listed.session.state(now)
            if all(word in listed.search_text or state.startswith(word) for word in words):
                found.append(listed)
        return found

    def _ordered(self, rows: list[SessionRow], active: Mapping[int, int]) -> list[SessionRow]:
        rows.sort(key=ORDERS[self.order], reverse=True)
        if self.order == "attention" and active:
            rows.sort(key=lambda row: active.get(id(row.listed), len(active)))
        if not self.expanded:
            return rows
        return [each for row in rows for each in (row, *self._members(row.listed))]

    def _members(self, listed: ListedSession) -> list[SessionRow]:
        if listed.target not in self.expanded:
            return []
        return [SessionRow(listed, member.totals, member) for member in listed.session.members[1:]]


def _following(names: Iterable[str], current: str) -> str:
    listed = list(names)
    return listed[(listed.index(current) + 1) % len(listed)]
