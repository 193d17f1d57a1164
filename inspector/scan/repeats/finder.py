"""Which calls of a log are also in another that shows more of them, and so count there."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from inspector.logs.base import Shows
from inspector.scan.repeats.calls import Call, Calls
from inspector.scan.repeats.matching import FARTHEST_SECONDS, CallMatcher

Repeats = dict[str, frozenset[Call]]
"""By the name of their log."""


class RepeatFinder:
    """Can be asked again as logs grow, and then compares only the groups of logs in which one has changed."""

    def __init__(self) -> None:
        self._known: dict[frozenset[tuple[str, Calls]], Repeats] = {}

    def find(self, logs: Mapping[str, Calls]) -> Repeats:
        known, self._known = self._known, {}
        repeats: Repeats = {}
        for names in _groups(logs):
            group = frozenset((name, logs[name]) for name in names)
            found = self._known[group] = known[group] if group in known else _repeats_among(dict(group))
            for name, calls in found.items():
                repeats[name] = repeats.get(name, frozenset()) | calls
        return repeats


def _groups(logs: Mapping[str, Calls]) -> Iterator[list[str]]:
    """The logs that may share calls. Among transcripts alone, as most people have, there are usually none."""
    transcripts_by_opening = defaultdict(list)
    transcripts, recordings = [], []
    for name, calls in logs.items():
        if calls.shows is Shows.HISTORY:
            transcripts.append(name)
            # One that was copied, or migrated to another format, opens with the same call.
            if calls.first.id is not None:
                transcripts_by_opening[calls.first].append(name)
        else:
            recordings.append(name)
    yield from (names for names in transcripts_by_opening.values() if len(names) > 1)

    periods = _periods(logs, recordings)
    starts, ends = [period.start for period in periods], [period.end for period in periods]
    for name in transcripts if periods else ():
        calls = logs[name]
        for period in periods[bisect_left(ends, calls.start) : bisect_right(starts, calls.end)]:
            period.names.append(name)
    yield from (period.names for period in periods if len(period.names) > 1)


class _Period(NamedTuple):
    start: float
    end: float
    names: list[str]


def _periods(logs: Mapping[str, Calls], names: list[str]) -> list[_Period]:
    """The stretches of time that these logs cover, in order and apart from one another."""
    periods: list[_Period] = []
    for name in sorted(names, key=lambda name: logs[name].start):
        start, end = logs[name].start - FARTHEST_SECONDS, logs[name].end + FARTHEST_SECONDS
        if periods and start <= periods[-1].end:
            periods[-1] = periods[-1]._replace(end=max(end, periods[-1].end))
            periods[-1].names.append(name)
        else:
            periods.append(_Period(start, end, [name]))
    return periods


def _repeats_among(logs: Mapping[str, Calls]) -> Repeats:
    """Each log is set against those that show more. Of two copies, the longer counts, and then the shorter name."""
    best_first = sorted(logs, key=lambda name: (-logs[name].shows, -logs[name].count, len(name), name))
    matcher = CallMatcher()
    return {name: found for name in best_first if (found := matcher.add(logs[name]))}
