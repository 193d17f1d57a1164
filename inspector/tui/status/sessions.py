"""The sessions of all watched logs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from inspector.tracker.reports import Occurrence, Session, Summary, Totals, grouped, sessions, weight
from inspector.tracker.views import URGENCIES, DailySpending, seconds_warm, urgency_of

if TYPE_CHECKING:
    from inspector.watch import Listing

_LONGEST_TITLE = 200


class Target(NamedTuple):
    """A conversation and, with a number, one of its requests."""

    log: str
    conversation: str
    number: int | None = None


class Share(NamedTuple):
    """A session's part of one group, with the keys that it is sorted by."""

    group: str
    totals: Totals
    cost: tuple[float, int]
    loss: tuple[float, int, float]


class ListedSession(NamedTuple):
    """A session with all that it is named, found and sorted by, worked out once so that thousands sort in a frame."""

    session: Session
    log: str
    titles: Mapping[str, str]
    """Of its log's conversations, as logged."""
    source: str
    """Its project or, for a log that names none, its file."""
    time: float
    """Of its latest request or, in a log without times, of the file."""
    search_text: str
    shares: Mapping[str, Sequence[Share]]
    """By grouping. It has a part in each day and each model that it spent on."""

    @property
    def target(self) -> Target:
        return Target(self.log, self.session.main.conversation)

    @property
    def worst(self) -> Target | None:
        worst = self.session.worst
        return Target(self.log, worst.conversation, worst.number) if worst else None

    @property
    def title(self) -> str:
        return self.title_of(self.session.main)

    def title_of(self, member: Summary) -> str:
        return " ".join(self.titles[member.conversation][:_LONGEST_TITLE].split()) or PurePath(self.log).name


class SessionList:
    """Takes the watcher's listings, a log at a time."""

    def __init__(self) -> None:
        self.spending = DailySpending()
        self.count = 0
        self.with_breaks = 0
        self.version = 0
        """Rises with each change."""
        self._by_log: dict[str, list[ListedSession]] = {}
        self._maybe_active: set[str] = set()

    def __iter__(self) -> Iterator[ListedSession]:
        return (listed for of_log in self._by_log.values() for listed in of_log)

    def put(self, log: str, listings: Sequence[Listing]) -> None:
        titles = {listing.summary.conversation: listing.title for listing in listings}
        log_time = max((listing.time for listing in listings), default=0)
        new = [_listed(session, log, titles, log_time) for session in sessions(each.summary for each in listings)]
        old = self._by_log.pop(log, [])
        if new:
            self._by_log[log] = new
            self._maybe_active.add(log)
        self.count += len(new) - len(old)
        self.with_breaks += _with_breaks(new) - _with_breaks(old)
        self.spending.put(log, ((each.group, each.totals) for listed in new for each in listed.shares["day"]))
        self.version += 1

    def find(self, log: str, conversation: str) -> ListedSession | None:
        """The session that a conversation belongs to."""
        for listed in self._by_log.get(log, ()):
            if any(member.conversation == conversation for member in listed.session.members):
                return listed
        return None

    def active(self, now: float) -> list[ListedSession]:
        """Those that have not ended, the most urgent first."""
        candidates = (listed for log in self._maybe_active for listed in self._by_log.get(log, ()))
        active = [listed for listed in candidates if listed.session.state(now) != "ended"]
        # Only a change of its log brings an ended session back.
        self._maybe_active = {listed.log for listed in active}
        return sorted(active, key=lambda listed: _urgency(listed, now))

    def log_of(self, occurrence: Occurrence) -> str | None:
        """Two logs can hold conversations with one id, so the break itself is looked for."""
        for listed in self:
            findings = (finding for member in listed.session.members for finding in member.findings)
            if any(finding.worst == occurrence for finding in findings):
                return listed.log
        return None

    def with_worst_break(self) -> ListedSession | None:
        worst = {weight(listed.session.worst): listed for listed in self if listed.session.worst}
        return worst[max(worst)] if worst else None


def cost_key(totals: Totals) -> tuple[float, int]:
    """Orders by money and then, as for unpriced models, by tokens computed."""
    return totals.total_usd or 0, totals.computed


def _listed(session: Session, log: str, titles: Mapping[str, str], log_time: float) -> ListedSession:
    main = session.main
    source = PurePath(main.project).name or PurePath(log).stem
    time = session.last_time or log_time

    def share(group: str, totals: Totals) -> Share:
        return Share(group, totals, cost_key(totals), (*weight(totals), time))

    shares = {
        "": [share("", session.totals)],
        "day": [share(group.name, group.totals) for group in grouped(session.members, "day")],
        "project": [share(source, session.totals)],
        "model": [share(group.name, group.totals) for group in grouped(session.members, "model")],
    }
    words = (titles[main.conversation], source, main.agent, *(each.group for each in shares["model"]))
    return ListedSession(session, log, titles, source, time, " ".join(words).casefold(), shares)


def _with_breaks(of_log: Sequence[ListedSession]) -> int:
    return sum(listed.session.totals.breaks > 0 for listed in of_log)


def _urgency(listed: ListedSession, now: float) -> tuple[int, float, Target]:
    """Of those that wait, the first to go cold comes first. Those at work hold still, in the order they began."""
    urgency = urgency_of(listed.session, now)
    if urgency == "working":
        return URGENCIES.index(urgency), -(listed.session.main.first_time or 0), listed.target
    left = seconds_warm(listed.session, now)
    return URGENCIES.index(urgency), left if left and left > 0 else float("inf"), listed.target
