"""What is wanted of a log, and what comes of it. Both can cross to another process, and go into the index."""

import math
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

from msgspec import DecodeError, Struct, msgpack
from msgspec.structs import replace

from inspector.logs import FORMATS
from inspector.logs.base import Problem, Shows
from inspector.logs.containers import zstd
from inspector.scan.catalog import Catalog
from inspector.scan.contents import StreamState
from inspector.scan.grouping import Streams
from inspector.scan.index import UNSTORABLE, Index, Slot
from inspector.scan.repeats import Call, Calls
from inspector.tracker.cache import Bill
from inspector.tracker.prompt import Source
from inspector.tracker.reports import Summary, Violation
from inspector.tracker.simulation import Results, SourceCost

Kind = Literal["summaries", "rows", "comparison", "violations", "simulation", "sources"]

# All at once would take a megabyte of memory for each thousand.
_PACKED_TOGETHER = 500
_decode_summaries = msgpack.Decoder(list[Summary]).decode


class Task(NamedTuple):
    """What is wanted of each log."""

    kind: Kind
    overrides: str
    window: int
    since: float | None = None
    policies: tuple[str, ...] = ()
    """For a simulation. With none, it is the default sweep."""
    beside_followed: bool = False
    """Its calls are compared with those of logs that the screen follows, whose keys are the standard ones."""


class LogResult(Struct):
    """What one log comes to. Of the fields after `calls`, only those that the task's kind asks for are filled in."""

    requests: int = 0
    earliest: float = math.inf
    """The time of the first request, even if `since` left it out."""
    problems: list[Problem] = []
    problem_count: int = 0
    calls: Calls | None = None
    summaries: list[Summary] = []
    packed_rows: bytes = b""
    cold: Bill | None = None
    violations: list[tuple[Source | None, Violation]] = []
    simulation: Results | None = None
    sources: list[SourceCost] = []

    @property
    def rows(self) -> bytes:
        """As JSON Lines."""
        return zstd.decompress(self.packed_rows) if self.packed_rows else b""

    def is_covered_by(self, repeats: frozenset[Call]) -> bool:
        """Whether all of its calls count in other logs, which spares reading it again."""
        return bool(repeats) and self.calls is not None and repeats.issuperset(self.calls.unpack())

    def in_project(self, project: str) -> "LogResult":
        """With this project, if there is one, for the conversations that name none."""
        if not project:
            return self
        return replace(self, summaries=[replace(each, project=each.project or project) for each in self.summaries])

    def problems_only(self) -> "LogResult":
        return LogResult(problems=self.problems, problem_count=self.problem_count)


class _Stored(Struct):
    """A result in the index. A server's thousands of summaries repeat their words, so they are packed."""

    rest: LogResult
    packed_summaries: list[bytes]

    @classmethod
    def of(cls, result: LogResult) -> "_Stored":
        packed = []
        for start in range(0, len(result.summaries), _PACKED_TOGETHER):
            some = [summary.without_text() for summary in result.summaries[start : start + _PACKED_TOGETHER]]
            packed.append(zstd.compress(msgpack.encode(some), 1))
        return cls(replace(result, summaries=[]), packed)

    def unpacked(self) -> LogResult:
        summaries = [summary for some in self.packed_summaries for summary in _decode_summaries(zstd.decompress(some))]
        return replace(self.rest, summaries=summaries)


class Job(NamedTuple):
    """One task on one log."""

    task: Task
    streams: Streams
    labels: tuple[str, ...]
    """The name of each stream in the rows."""
    states: tuple[StreamState, ...]
    """From before the reading, so that a stream that changes meanwhile is read again next time."""
    repeats: frozenset[Call] = frozenset()
    """The calls that count in another log. They are tracked, and left out of the result."""

    @classmethod
    def of(cls, task: Task, streams: Streams, catalog: Catalog) -> "Job":
        labelled = streams if task.kind == "rows" else ()
        labels = (catalog.tree.label(stream.path) + stream.id.removeprefix(stream.path) for stream in labelled)
        as_text = tuple(os.fsencode(label).decode(errors="replace") for label in labels)
        return cls(task, streams, as_text, tuple(catalog.states(streams)))

    @property
    def name(self) -> str:
        return self.streams[0].id

    @property
    def size(self) -> int:
        return sum(state.size for state in self.states)

    @property
    def is_hashed_quickly(self) -> bool:
        """Only where no key is shown. A transcript's keys are not compared with those of other logs either."""
        return self.task.kind != "rows" and not self._needs_keys_of_followed

    @property
    def _needs_keys_of_followed(self) -> bool:
        return self.task.beside_followed and FORMATS[self.streams[0].format].shows > Shows.HISTORY

    def recall(self, index: Index) -> LogResult | None:
        stored = index.get(self._slot, self._basis, _Stored)
        if stored is not None and self._is_whole(stored.rest):
            with suppress(DecodeError):
                return stored.unpacked()
        return None

    def store(self, index: Index, result: LogResult) -> None:
        # A file that could not be read at all may be readable next time.
        was_readable = all(problem.line for problem in result.problems)
        if was_readable and all(state.settled for state in self.states) and self._is_whole(result):
            with suppress(*UNSTORABLE):
                index.put(self._slot, self._basis, _Stored.of(result))

    def failure(self, reason: str) -> LogResult:
        return LogResult(problems=[Problem(self.name, 0, reason)], problem_count=1)

    @property
    def _slot(self) -> Slot:
        """Trying a policy does not push the sweep out of the index, nor a second reading the first."""
        kind: str = self.task.kind
        if self.task.policies:
            kind += " of chosen policies"
        if self._needs_keys_of_followed:
            kind += " with standard keys"
        if self.repeats:
            kind += " without repeats"
        return Slot(self.streams[0].path, self.streams[0].part, kind)

    @property
    def _basis(self) -> object:
        versions = [state.version for state in self.states]
        task = self.task._replace(since=None, beside_followed=False)
        return task, self.streams, self.labels, versions, sorted(map(repr, self.repeats))

    def _is_whole(self, result: LogResult) -> bool:
        return self.task.since is None or result.earliest >= self.task.since


def jobs_for(task: Task, logs: Iterable[Streams], catalog: Catalog) -> list[Job]:
    """A log that has not changed since `task.since` gets no job, as it cannot hold a later request."""
    jobs = [Job.of(task, streams, catalog) for streams in logs]
    if task.since is None or task.since > time.time():
        return jobs
    return [job for job in jobs if any(state.changed >= task.since for state in job.states)]
