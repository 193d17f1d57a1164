"""Whether calls in two logs are one call.

An id alone proves nothing, since gateways and mocks repeat theirs. A copy agrees with its original on all of a call.
Another source of the call agrees on its id or its token counts, at about the same time.
"""

import re
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import NamedTuple

from inspector.logs.base import Shows
from inspector.scan.repeats.calls import Call, Calls

# One source may date a call from its first attempt and another from its end. SDKs give up after ten minutes.
FARTHEST_SECONDS = 900
# With no id in common, the counts are the evidence, and another session could come to the same ones later.
_SAME_COUNTS_SECONDS = 120
# A failure has no counts either.
_SAME_FAILURE_SECONDS = 5
# Two recorders in a row see a request start this close together.
_TWO_RECORDERS_SECONDS = 0.25
# A provider's id changes often between digits and letters of either case. One that a mock counts up, or that was
# redacted, such as `chatcmpl-REDACTED_10`, has only a few such runs.
_RUNS = re.compile(r"[a-z]+|[A-Z]+|[0-9]+")
_FEWEST_RANDOM_RUNS = 7
# A mock gives thousands of calls the same id and counts. Looking at only a few of them keeps the work linear.
_MOST_CANDIDATES = 8


class _Log:
    def __init__(self, about: Calls, calls: list[Call]) -> None:
        self.about = about
        self.calls = calls
        self.distinct = frozenset(self.calls)
        self._uses = Counter(call.id for call in self.calls)

    def unique_id(self, call: Call) -> str | None:
        return call.id if self._uses[call.id] == 1 else None

    def count_during(self, other: "_Log") -> int:
        start, end = other.about.start, other.about.end
        return sum(call.time is None or start <= call.time <= end for call in self.distinct)


class _Candidate(NamedTuple):
    call: Call
    log: Calls
    taken_by: set[str]
    """The formats in which it has been found again. It stands for one call in each."""


class CallMatcher:
    """Is given logs one by one, and says which calls of each were in an earlier one."""

    def __init__(self) -> None:
        self.projects: dict[Calls, set[str]] = {}
        """For each log, those of the later logs that had some of its calls."""
        self._logs: set[Calls] = set()
        self._holders: defaultdict[Call, list[_Log]] = defaultdict(list)
        self._by_id: defaultdict[Hashable, list[_Candidate]] = defaultdict(list)
        self._by_prompt: defaultdict[Hashable, list[_Candidate]] = defaultdict(list)

    def add(self, about: Calls, calls: list[Call]) -> frozenset[Call]:
        log = _Log(about, calls)
        # Even without times or ids, a log that is just like another, down to its size, is a copy.
        if about in self._logs and about.shows > Shows.HISTORY:
            return log.distinct
        self._logs.add(about)
        found = self._copied(log)
        found.update(call for call in calls if call not in found and self._take_from_another_source(call, log))
        for call in calls:
            if _can_be_told_apart(call) and len(holders := self._holders[call]) < _MOST_CANDIDATES:
                holders.append(log)
        if about.shows > Shows.HISTORY:
            own = [call for call in calls if call not in found]
            for call in (*own, *_cold_pairs(own)):
                self._offer(_Candidate(call, about, set()), log.unique_id(call))
        return frozenset(found)

    def _copied(self, log: _Log) -> set[Call]:
        found: set[Call] = set()
        for other in {holder for call in log.calls for holder in self._holders.get(call, ())}:
            common = log.distinct & other.distinct
            # Two runs of a test with a fixed clock begin alike and then differ, which a copy never does.
            if log.about.shows is Shows.HISTORY or len(common) >= min(log.count_during(other), other.count_during(log)):
                found |= common
        return found

    def _offer(self, candidate: _Candidate, unique_id: str | None) -> None:
        if unique_id is not None:
            insort(self._by_id[unique_id], candidate, key=_time)
        insort(self._by_prompt[candidate.call.prompt], candidate, key=_time)

    def _take_from_another_source(self, call: Call, log: _Log) -> bool:
        for candidate in self._candidates(call, log):
            if log.about.format not in candidate.taken_by and not _contradicts(call, log.about, candidate):
                candidate.taken_by.add(log.about.format)
                if log.about.project:
                    self.projects.setdefault(candidate.log, set()).add(log.about.project)
                return True
        return False

    def _candidates(self, call: Call, log: _Log) -> Iterator[_Candidate]:
        """The likeliest first."""
        for each in _nearest(self._by_id.get(log.unique_id(call)), call):
            fits = _fits_a_second_recorder if each.log.format == log.about.format else _fits_by_id
            if fits(call, each.call):
                yield each
        for each in _nearest(self._by_prompt.get(call.prompt), call):
            if each.log.format != log.about.format and _fits_by_counts(call, each.call):
                yield each


def _time(candidate: _Candidate) -> float:
    return candidate.call.time or 0


def _nearest(candidates: list[_Candidate] | None, call: Call) -> list[_Candidate]:
    if not candidates:
        return []
    time = call.time or 0
    middle = bisect_left(candidates, time, key=_time)
    around = candidates[max(middle - _MOST_CANDIDATES, 0) : middle + _MOST_CANDIDATES]
    return sorted(around, key=lambda each: abs(_time(each) - time))


def _can_be_told_apart(call: Call) -> bool:
    """Otherwise a copy looks just like the same request sent again."""
    return _has_random_id(call) if call.time is None else call.id is not None or call.key is not None


def _contradicts(call: Call, log: Calls, candidate: _Candidate) -> bool:
    both_as_sent = log.shows is candidate.log.shows is Shows.REQUESTS
    return call.failed != candidate.call.failed or (both_as_sent and call.key != candidate.call.key)


def _within(seconds: float, one: Call, other: Call) -> bool:
    return one.time is not None and other.time is not None and abs(one.time - other.time) <= seconds


def _has_random_id(call: Call) -> bool:
    return len(_RUNS.findall(call.id or "")) >= _FEWEST_RANDOM_RUNS


def _fits_a_second_recorder(one: Call, other: Call) -> bool:
    return _has_random_id(one) and _within(_TWO_RECORDERS_SECONDS, one, other)


def _fits_by_id(one: Call, other: Call) -> bool:
    in_time = None in (one.time, other.time) or _within(FARTHEST_SECONDS, one, other)
    same_counts = None in (one.read, other.read) or (one.prompt, one.read) == (other.prompt, other.read)
    return in_time and (same_counts or _has_random_id(one))


def _form(call_id: str) -> tuple[str, int]:
    """Its prefix, such as `msg` or `req`, and its length."""
    return call_id[:3], len(call_id)


def _cold_pairs(calls: list[Call]) -> Iterator[Call]:
    """An agent may make a summary in two calls that read nothing, and log only their sum."""
    for one, other in pairwise(calls):
        if one.prompt and other.prompt and not one.read and not other.read:
            yield Call(None, other.time, one.prompt + other.prompt, 0, failed=False, key=b"")


def _fits_by_counts(one: Call, other: Call) -> bool:
    """Some agents log ids of their own making. Two ids of one form are both the provider's, and name two calls."""
    if one.id and other.id and one.id != other.id and _form(one.id) == _form(other.id):
        return False
    if not one.prompt:
        return one.failed and _within(_SAME_FAILURE_SECONDS, one, other)
    return (None in (one.read, other.read) or one.read == other.read) and _within(_SAME_COUNTS_SECONDS, one, other)
