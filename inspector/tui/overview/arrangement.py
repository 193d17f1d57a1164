"""Which sessions the overview lists, in which order and under which headings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from msgspec import Struct

from inspector.tracker.reports import Summary, Totals
from inspector.tui.status import ListedSession, SessionList, Share, Target, cost_key


class SessionRow(Struct, frozen=True, gc=False):
    """A session or, with `member`, one of its subagents or side calls."""

    listed: ListedSession
    share: Share
    member: Summary | None = None

    @property
    def totals(self) -> Totals:
        """Under a heading, only its part of that day or model."""
        return self.member.totals if self.member else self.share.totals

    @property
    def target(self) -> Target:
        return Target(self.listed.log, self.member.conversation) if self.member else self.listed.target


class Heading(Struct, frozen=True, gc=False):
    """The first row of a group."""

    name: str
    totals: Totals
    cost: tuple[float, int]


ORDERS = {
    "attention": "listed.time",
    "cost": "share.cost",
    "loss": "share.loss",
    "context": "listed.session.latest.prompt",
}
"""Each names the attribute of a row whose greatest comes first. `attention` puts the active sessions before that."""
GROUPINGS = ("", "day", "project", "model")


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

    def rows(self, sessions: SessionList, now: float) -> Sequence[SessionRow | Heading]:
        matching = self._matching(sessions, now)
        rows = [SessionRow(listed, share) for listed in matching for share in listed.shares[self.grouping]]
        rows.sort(key=attrgetter(ORDERS[self.order]), reverse=True)
        if self.order == "attention":
            ranks = {id(listed): rank for rank, listed in enumerate(sessions.active(now))}
            rows.sort(key=lambda row: ranks.get(id(row.listed), len(ranks)))
        if self.expanded:
            rows = [each for row in rows for each in (row, *self._members(row))]
        return self._under_headings(rows) if self.grouping else rows

    def _under_headings(self, rows: list[SessionRow]) -> list[SessionRow | Heading]:
        """Days come newest first, and other groups by cost."""
        groups: defaultdict[str, list[SessionRow]] = defaultdict(list)
        for row in rows:
            groups[row.share.group].append(row)
        headings = sorted(map(_heading, groups.values()), key=attrgetter("name" if self.grouping == "day" else "cost"))
        listed: list[SessionRow | Heading] = []
        for heading in reversed(headings):
            listed.append(heading)
            listed += groups[heading.name]
        return listed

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

    def _members(self, row: SessionRow) -> list[SessionRow]:
        members = row.listed.session.members[1:]
        if not members or row.listed.target not in self.expanded:
            return []
        return [SessionRow(row.listed, row.share, member) for member in members]


def _heading(rows: list[SessionRow]) -> Heading:
    share = rows[0].share
    if len(rows) == 1:
        return Heading(share.group, share.totals, share.cost)
    totals = Totals.sum(row.share.totals for row in rows if row.member is None)
    return Heading(share.group, totals, cost_key(totals))


def _following(names: Iterable[str], current: str) -> str:
    listed = list(names)
    return listed[(listed.index(current) + 1) % len(listed)]
