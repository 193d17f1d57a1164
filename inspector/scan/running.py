"""Carry out one job: read a log from start to end, and add its verdicts up as the task asks."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import TypeVar

from msgspec.json import encode

from inspector.logs import Log
from inspector.logs.containers import zstd
from inspector.scan.jobs import Job, Kind, LogResult
from inspector.scan.repeats import CallList, is_counted
from inspector.tracker.cache import RuleBook
from inspector.tracker.prompt import quick_hash, standard_hash
from inspector.tracker.reports import ColdRun, Summariser, Summary, row, violations
from inspector.tracker.simulation import Simulator, SourceCosts
from inspector.tracker.verdicts import Appends, Verdict, conversation_id

OnProgress = Callable[[int], None]
"""Is given the bytes read since it was last called."""

_Item = TypeVar("_Item")

_ITEMS_A_STEP = 128
_NOT_PLAIN_ASCII = re.compile(r"[^\0-~]+")

_rule_book = cache(RuleBook)


def why_failed(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory to read it"
    return f"inspector failed on it ({type(error).__name__}: {error})"


def run(job: Job, on_progress: OnProgress) -> LogResult:
    try:
        return _Reading(job, on_progress).result()
    except BrokenPipeError:
        raise
    except Exception as error:  # One log never stops the others.
        return job.failure(why_failed(error))


class _Reading:
    def __init__(self, job: Job, on_progress: OnProgress) -> None:
        self.job = job
        hash = quick_hash if job.is_hashed_quickly else standard_hash
        self.log = Log(job.streams, _rule_book(job.task.overrides), job.task.window, hash=hash)
        self._on_progress = on_progress
        self._bytes_left = job.size
        self._calls = CallList(job.streams[0])
        self._earliest = float("inf")

    def result(self) -> LogResult:
        result = _ADD_UP[self.job.task.kind](self)
        self._advance(self._bytes_left)
        result.requests += sum(summary.totals.requests for summary in result.summaries)
        result.earliest = self._earliest
        result.problems = self.log.problems
        result.problem_count = self.log.problem_count
        result.calls = self._calls.packed(self.log.bytes_read)
        return result

    def verdicts(self) -> Iterator[Verdict]:
        """One for each request that counts."""
        return filter(self._counts, _in_steps(self.log.read(final=True, on_read=self._advance)))

    def verdicts_and_appends(self) -> Iterator[Verdict | Appends]:
        """The same requests at less cost, with plain appends in runs wherever all of those count."""
        if self.job.repeats:
            yield from self.verdicts()
            return
        requests = self.log.requests(final=True, on_read=self._advance)
        for each in _in_steps(self.log.tracker.observe_in_runs(requests, self.job.task.since)):
            if isinstance(each, Appends):
                self._calls.add_answered(each.served)
                yield each
            elif self._counts(each):
                yield each

    def _counts(self, verdict: Verdict) -> bool:
        time, since = verdict.served.request.time, self.job.task.since
        if time is not None:
            if time < self._earliest:
                self._earliest = time
            if since is not None and time < since:
                return False
        return is_counted(verdict, self._calls.add(verdict.served), self.job.repeats)

    def _advance(self, size: int) -> None:
        # A packed file gives more bytes than its size.
        if size := min(size, self._bytes_left):
            self._bytes_left -= size
            self._on_progress(size)


def _in_steps(judged: Iterator[_Item]) -> Iterator[_Item]:
    """Tracking some requests and then adding them up is faster than taking turns."""
    while step := list(islice(judged, _ITEMS_A_STEP)):
        yield from step


def _summaries(reading: _Reading) -> LogResult:
    summariser = Summariser(reading.log.tracker)
    for each in reading.verdicts_and_appends():
        summariser.add(each)
    return LogResult(summaries=with_activity(summariser.summaries(advise=True), reading.log))


def with_activity(summaries: list[Summary], log: Log) -> list[Summary]:
    """Add what the agent's records say after its last call: what it is doing, and its latest title."""
    sessions = {conversation_id(thread.id): (thread, activity) for thread, activity in log.sessions()}
    for summary in summaries:
        if summary.conversation in sessions:
            thread, summary.activity = sessions[summary.conversation]
            summary.title = thread.title or summary.title
    return summaries


def _comparison(reading: _Reading) -> LogResult:
    summariser = Summariser(reading.log.tracker, advise=False)
    cold = ColdRun(reading.log.tracker)
    for verdict in reading.verdicts():
        summariser.add(verdict)
        cold.add(verdict)
    return LogResult(summaries=summariser.summaries(), cold=cold.result())


def _simulation(reading: _Reading) -> LogResult:
    simulator = Simulator(reading.log.tracker, reading.verdicts_and_appends(), keeps_text=False)
    results = simulator.results(reading.job.task.policies or None)
    return LogResult(requests=results.billed.requests, simulation=results)


def _sources(reading: _Reading) -> LogResult:
    costs = SourceCosts(reading.log.tracker)
    requests = 0
    for verdict in reading.verdicts():
        costs.add(verdict)
        requests += not verdict.request.pending
    return LogResult(requests=requests, sources=costs.result())


def _violations(reading: _Reading) -> LogResult:
    summariser = Summariser(reading.log.tracker, advise=False)
    found = []
    for each in reading.verdicts_and_appends():
        summariser.add(each)
        if isinstance(each, Verdict):
            found += [(each.request.source, violation) for violation in violations(each, reading.log.tracker.memo)]
    return LogResult(summaries=summariser.summaries(), violations=found)


def _rows(reading: _Reading) -> LogResult:
    job = reading.job
    labels = {stream.id: label for stream, label in zip(job.streams, job.labels, strict=True)}
    lines = json_lines(reading.verdicts(), labels)
    return LogResult(requests=lines.count(b"\n"), packed_rows=zstd.compress(lines, 1))


def json_lines(verdicts: Iterable[Verdict], labels: dict[str, str]) -> bytes:
    """One row a request. A replacement takes the place of the pending verdict's row."""
    lines: dict[tuple[str, int], bytes] = {}
    for verdict in verdicts:
        source = verdict.served.request.source
        label = labels[source.path] if source else None
        # Each result of orjson would keep a buffer of many times its size.
        line = encode(row(verdict, label))
        lines[verdict.conversation, verdict.number] = line if line.isascii() else _escaped(line)
    return b"\n".join((*lines.values(), b""))


def _escaped(line: bytes) -> bytes:
    """The same JSON in ASCII, since terminals act on some other characters."""
    return _NOT_PLAIN_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], line.decode()).encode()


_ADD_UP: dict[Kind, Callable[[_Reading], LogResult]] = {
    "summaries": _summaries,
    "comparison": _comparison,
    "violations": _violations,
    "rows": _rows,
    "simulation": _simulation,
    "sources": _sources,
}
