"""Conversations rolled up into sessions, and spend by day, project, model or session."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any, Literal

from msgspec import Struct

from inspector.tracker.prompt import Activity
from inspector.tracker.reports.findings import Occurrence, weight
from inspector.tracker.reports.summary import Latest, Summary
from inspector.tracker.reports.totals import Totals
from inspector.tracker.simulation import SourceCost, merged_sources

Grouping = Literal["day", "project", "model", "session"]
UNKNOWN = "unknown"

# Where the log does not say what a session is doing, one that called this recently is taken to be at work.
_WORKING_SECONDS = 60
# A call or a tool that has taken longer than this was most likely cut off with its agent.
_LONGEST_STEP_SECONDS = 900
# No agent's cache outlives an hour's wait, so nothing is then left to come back for.
_ENDED_SECONDS = 3600


class Session(Struct, frozen=True):
    """A conversation with its subagents and side calls."""

    members: list[Summary]
    """The main conversation first."""
    totals: Totals
    last_time: float | None

    @classmethod
    def of(cls, members: list[Summary]) -> "Session":
        times = (member.last_time for member in members if member.last_time is not None)
        totals = members[0].totals if len(members) == 1 else Totals.sum(member.totals for member in members)
        return cls(members, totals, max(times, default=None))

    @property
    def main(self) -> Summary:
        return self.members[0]

    @property
    def latest(self) -> Latest:
        return self.main.latest

    @property
    def worst(self) -> Occurrence | None:
        return max(filter(None, (member.worst for member in self.members)), key=weight, default=None)

    def state(self, now: float) -> Activity:
        activity = self.main.activity
        if self.last_time is None or activity == "ended":
            return "ended"
        idle = now - self.last_time
        is_busy = activity == "working" or any(member.latest.pending for member in self.members)
        if (is_busy and idle < _LONGEST_STEP_SECONDS) or (activity is None and idle < _WORKING_SECONDS):
            return "working"
        is_warm = (self.latest.expires_at or 0) > now
        return "waiting" if is_warm or idle < _ENDED_SECONDS else "ended"


def sessions(summaries: Iterable[Summary]) -> list[Session]:
    """The newest first. A conversation whose parent is not among them is a session of its own."""
    summaries = list(summaries)
    by_id = {summary.conversation: summary for summary in summaries}
    members: dict[int, list[Summary]] = {}
    for summary in summaries:
        main = _main_of(summary, by_id)
        # Two logs can hold conversations with one id, so the object tells them apart.
        listed = members.setdefault(id(main), [main])
        if summary is not main:
            listed.append(summary)
    return sorted(map(Session.of, members.values()), key=lambda session: session.last_time or 0, reverse=True)


def _main_of(summary: Summary, by_id: dict[str, Summary]) -> Summary:
    main, seen = summary, {summary.conversation}
    while main.parent in by_id:
        if main.parent in seen:
            # Only a damaged log has parents that go round in a circle.
            return summary
        seen.add(main.parent)
        main = by_id[main.parent]
    return main


class Group(Struct, frozen=True):
    """One row of `report --by`."""

    name: str
    totals: Totals
    session: Session | None = None

    def json_row(self) -> dict[str, Any]:
        """It holds no prompt text, so a session goes by its id and not its title."""
        totals = self.totals
        dollars = {"cost_usd": totals.cost_usd, "lost_usd": totals.lost_usd, "output_usd": totals.output_usd}
        row = {
            "group": self.name,
            "requests": totals.requests,
            "prompt": totals.prompt,
            "read": totals.read,
            **{name: None if value is None else round(value, 8) for name, value in dollars.items()},
            "seconds": totals.seconds or None,
        }
        if self.session is not None:
            row |= {"agent": self.session.main.agent or None, "project": self.session.main.project or None}
        return row


def source_groups(costs: Iterable[SourceCost]) -> list[Group]:
    """Of any number of logs, the costliest first."""
    return [Group(cost.source, _source_totals(cost)) for cost in merged_sources(costs)]


def _source_totals(cost: SourceCost) -> Totals:
    return Totals(
        requests=cost.requests,
        unpriced=cost.requests if cost.usd is None else 0,
        prompt=cost.carried,
        read=cost.carried - cost.computed,
        priced_usd=cost.usd or 0,
        priced_lost_usd=cost.lost_usd,
        priced_output_usd=cost.output_usd,
    )


def grouped(summaries: Sequence[Summary], by: Grouping) -> list[Group]:
    """Days come in order, and other groups by cost."""
    if by == "session":
        groups = [Group(session.main.conversation, session.totals, session) for session in sessions(summaries)]
    else:
        parts: defaultdict[str, list[Totals]] = defaultdict(list)
        for name, totals in _named_totals(summaries, by):
            parts[name or UNKNOWN].append(totals)
        groups = [Group(name, Totals.sum(totals)) for name, totals in sorted(parts.items())]
    if by != "day":
        groups.sort(key=lambda group: (group.totals.priced_usd, group.totals.computed), reverse=True)
    return groups


def _named_totals(summaries: Sequence[Summary], by: Grouping) -> Iterator[tuple[str, Totals]]:
    if by == "project":
        yield from ((session.main.project, session.totals) for session in sessions(summaries))
        return
    for period in (period for summary in summaries for period in summary.periods):
        if by == "model":
            yield period.model, period.totals
        else:
            yield "" if period.start is None else str(date.fromtimestamp(period.start)), period.totals
