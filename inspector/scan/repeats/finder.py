"""Which calls of a log are also in another that shows more of them, and so count there."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from inspector.logs.base import Shows
from inspector.scan.repeats.calls import Call, Calls
from inspector.scan.repeats.matching import FARTHEST_SECONDS, CallMatcher


class Overlaps(NamedTuple):
    """What follows for each log, by its name, from the calls that it shares."""

    repeats: dict[str, frozenset[Call]]
    """Its calls that count in another log."""
    projects: dict[str, frozenset[str]]
    """The projects of the transcripts whose calls count in it."""

    def repeats_of(self, name: str) -> frozenset[Call]:
        return self.repeats.get(name, frozenset())

    def project_of(self, name: str) -> str:
        """A recording names no project, but its agent's transcripts do. Empty unless they all name the same."""
        projects = self.projects.get(name, frozenset())
        return min(projects) if len(projects) == 1 else ""

    def changed_since(self, before: "Overlaps") -> set[str]:
        changed = (self.repeats.items() ^ before.repeats.items()) | (self.projects.items() ^ before.projects.items())
        return {name for name, _ in changed}


class _Period(NamedTuple):
    """A stretch of time, and the logs that may share calls within it."""

    start: float
    end: float
    names: list[str]


class RepeatFinder:
    """Can be asked again as logs grow, and then compares only the groups of logs in which one has changed."""

    def __init__(self) -> None:
        self._logs: dict[str, Calls] = {}
        self._known: dict[frozenset[tuple[str, Calls]], Overlaps] = {}
        self._found: Overlaps | None = None
        self._grouped: set[str] = set()
        self._recorded_until = -math.inf

    def put(self, name: str, calls: Calls | None) -> None:
        """None for a log that is gone, or has no calls."""
        before = self._logs.pop(name, None)
        if calls is not None:
            self._logs[name] = calls
        if before != calls and (name in self._grouped or not self._grew_alone(before, calls)):
            self._found = None

    def find(self) -> Overlaps:
        if self._found is None:
            self._found = self._compare()
        return self._found

    def _grew_alone(self, before: Calls | None, now: Calls | None) -> bool:
        """The usual change: a transcript has gone on, later than any recording."""
        if before is None or now is None or now.shows is not Shows.HISTORY:
            return False
        return (before.first, before.start) == (now.first, now.start) and before.end > self._recorded_until

    def _compare(self) -> Overlaps:
        logs = self._logs
        known, self._known = self._known, {}
        self._grouped.clear()
        ends = (calls.end + FARTHEST_SECONDS for calls in logs.values() if calls.shows > Shows.HISTORY)
        self._recorded_until = max(ends, default=-math.inf)
        # A long session may overlap many recordings.
        unpack = cache(Calls.unpack)
        merged = Overlaps({}, {})
        for period in _groups(logs):
            self._grouped.update(period.names)
            group = frozenset((name, logs[name]) for name in period.names)
            found = self._known[group] = known.get(group) or _overlaps_in(period, logs, unpack)
            for name, calls in found.repeats.items():
                merged.repeats[name] = merged.repeats_of(name) | calls
            merged.projects.update(found.projects)
        return merged


def _groups(logs: Mapping[str, Calls]) -> Iterator[_Period]:
    """Among transcripts alone, as most people have, there are usually none."""
    transcripts = [name for name, calls in logs.items() if calls.shows is Shows.HISTORY]
    # One that was copied, or migrated to another format, opens with the same call.
    by_opening = defaultdict(list)
    for name in transcripts:
        if logs[name].first.id is not None:
            by_opening[logs[name].first].append(name)
    yield from (_Period(-math.inf, math.inf, names) for names in by_opening.values() if len(names) > 1)

    periods = _periods(logs, logs.keys() - transcripts)
    starts = [period.start for period in periods]
    ends = [period.end for period in periods]
    for name in transcripts if periods else ():
        calls = logs[name]
        for period in periods[bisect_left(ends, calls.start) : bisect_right(starts, calls.end)]:
            period.names.append(name)
    yield from (period for period in periods if len(period.names) > 1)


def _periods(logs: Mapping[str, Calls], names: Iterable[str]) -> list[_Period]:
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


def _overlaps_in(period: _Period, logs: Mapping[str, Calls], unpack: Callable[[Calls], list[Call]]) -> Overlaps:
    """Each log is set against those that show more. Of two copies, the longer counts, and then the shorter name."""
    start, end, names = period
    if _have_nothing_in_common([logs[name] for name in names], unpack):
        return Overlaps({}, {})
    matcher = CallMatcher()
    repeats = {}
    for name in sorted(names, key=lambda name: (-logs[name].shows, -logs[name].count, len(name), name)):
        calls = [call for call in unpack(logs[name]) if call.time is None or start <= call.time <= end]
        if found := matcher.add(logs[name], calls):
            repeats[name] = found
    projects = {name: frozenset(matcher.projects[logs[name]]) for name in names if logs[name] in matcher.projects}
    return Overlaps(repeats, projects)


def _have_nothing_in_common(logs: list[Calls], unpack: Callable[[Calls], list[Call]]) -> bool:
    """A quick answer for logs of one format, such as a server's. To share a call, they must share its id and key."""
    if len({log.format for log in logs}) > 1:
        return False
    marks = [{(call.id, call.key) for call in unpack(log)} for log in logs]
    return sum(map(len, marks)) == len(set().union(*marks))
