"""A conversation's requests in runs, one for each column of a chart."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from inspector.tracker.verdicts import Verdict

Item = TypeVar("Item")


class Period(NamedTuple):
    """A run of requests. Its amounts are sums, so that one costly request is not averaged away."""

    time: float | None
    number: int
    """These two are of its first request."""
    peak_prompt: int
    computed: int
    cost_usd: float
    lost_tokens: int
    breaks: int


def in_runs(items: Sequence[Item], columns: int) -> list[Sequence[Item]]:
    """At most that many runs, as equal as they can be."""
    columns = max(min(columns, len(items)), 1)
    starts = [len(items) * column // columns for column in range(columns + 1)]
    return [items[start:end] for start, end in pairwise(starts) if end > start]


def over_time(verdicts: Sequence[Verdict], columns: int) -> list[Period]:
    answered = [verdict for verdict in verdicts if verdict.request.answered]
    return [
        Period(
            time=run[0].request.time,
            number=run[0].number,
            peak_prompt=max(verdict.served.prompt for verdict in run),
            computed=sum(verdict.served.prompt - verdict.served.read for verdict in run),
            cost_usd=sum(verdict.cost_usd or 0 for verdict in run),
            lost_tokens=sum(verdict.bar.lost for verdict in run),
            breaks=sum(verdict.counts_as_break for verdict in run),
        )
        for run in in_runs(answered, columns)
    ]
