"""Read one log from start to end, into a result that can cross to another process or go into the index."""

import json
import math
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from inspector.logs import Log
from inspector.logs.base import Problem
from inspector.scan.catalog import Files
from inspector.scan.file_tree import FileTree, Stamp
from inspector.scan.index import Index
from inspector.tracker.cache import Bill, RuleBook
from inspector.tracker.prompt import Source
from inspector.tracker.reports import Summariser, Summary, Violation, row, violations
from inspector.tracker.verdicts import Verdict

Kind = Literal["summaries", "rows", "comparison", "violations"]
OnProgress = Callable[[int], None]
"""Is given the bytes read since it was last called."""

# Tracking a run of requests and then adding them up is faster than taking turns.
_REQUESTS_A_STEP = 128


class Task(NamedTuple):
    """What is wanted of each log."""

    kind: Kind
    overrides: str
    window: int
    since: float | None = None


class LogResult(Struct):
    """Only what the task's kind asks for is filled in."""

    requests: int = 0
    earliest: float = math.inf
    """The time of the first request, even if `since` left it out."""
    problems: list[Problem] = []
    problem_count: int = 0
    summaries: list[Summary] = []
    packed_rows: bytes = b""
    cold: Bill | None = None
    violations: list[tuple[Source | None, Violation]] = []

    @property
    def rows(self) -> bytes:
        """As JSON Lines."""
        return zlib.decompress(self.packed_rows) if self.packed_rows else b""


class Job(NamedTuple):
    task: Task
    files: Files
    labels: tuple[str, ...]
    stamps: tuple[Stamp, ...]
    """From before the reading, so that a file that changes meanwhile is read again next time."""

    @classmethod
    def of(cls, task: Task, files: Files, tree: FileTree) -> "Job":
        listed = files if task.kind == "rows" else ()
        labels = tuple(os.fsencode(tree.label(file.path)).decode(errors="replace") for file in listed)
        return cls(task, files, labels, tuple(tree.files[file.path] for file in files))

    @property
    def size(self) -> int:
        return sum(stamp.size for stamp in self.stamps)

    def recall(self, index: Index) -> LogResult | None:
        outcome = index.get(self.files[0].path, self.task.kind, self._basis, LogResult)
        return outcome if outcome is not None and self._is_whole(outcome) else None

    def store(self, index: Index, outcome: LogResult) -> None:
        # A file that could not be read at all may be readable next time.
        lasting = all(stamp.settled for stamp in self.stamps) and all(problem.line for problem in outcome.problems)
        if lasting and self._is_whole(outcome):
            summaries = [replace(each, title=each.title and each.title.without_text()) for each in outcome.summaries]
            index.put(self.files[0].path, self.task.kind, self._basis, replace(outcome, summaries=summaries))

    def failure(self, reason: str) -> LogResult:
        return LogResult(problems=[Problem(self.files[0].path, 0, reason)], problem_count=1)

    @property
    def _basis(self) -> object:
        return self.task.overrides, self.task.window, self.files, self.labels, self.stamps

    def _is_whole(self, outcome: LogResult) -> bool:
        return self.task.since is None or outcome.earliest >= self.task.since


def why_failed(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory to read it"
    return f"inspector failed on it ({type(error).__name__}: {error})"


def run(job: Job, on_progress: OnProgress) -> LogResult:
    try:
        return _read(job, on_progress)
    except BrokenPipeError:
        raise
    except Exception as error:  # One log never stops the others.
        return job.failure(why_failed(error))


_rule_book = cache(RuleBook)


def _read(job: Job, on_progress: OnProgress) -> LogResult:
    kind, outcome = job.task.kind, LogResult()
    log = Log(job.files, _rule_book(job.task.overrides), job.task.window)
    verdicts = _verdicts(job, log, outcome, on_progress)
    if kind == "rows":
        labels = {file.path: label for file, label in zip(job.files, job.labels, strict=True)}
        rows = _rows(verdicts, labels)
        outcome.packed_rows, outcome.requests = zlib.compress(rows, 1), rows.count(b"\n")
    else:
        summariser = Summariser(log.tracker)
        for verdict in verdicts:
            summariser.add(verdict)
            if kind == "violations":
                outcome.violations += [(verdict.request.source, each) for each in violations(verdict, log.tracker.memo)]
        outcome.summaries = summariser.summaries(advise=kind == "summaries")
        outcome.requests = sum(summary.totals.requests for summary in outcome.summaries)
        outcome.cold = summariser.from_cold() if kind == "comparison" else None
    outcome.problems, outcome.problem_count = log.problems, log.problem_count
    return outcome


def _verdicts(job: Job, log: Log, outcome: LogResult, on_progress: OnProgress) -> Iterator[Verdict]:
    since, left = job.task.since, job.size

    def advance(size: int) -> None:
        nonlocal left
        # A packed file gives more bytes than its size.
        if size := min(size, left):
            left -= size
            on_progress(size)

    verdicts = log.read(True, advance)
    while step := list(islice(verdicts, _REQUESTS_A_STEP)):
        for verdict in step:
            time = verdict.served.request.time
            if time is not None and time < outcome.earliest:
                outcome.earliest = time
            if since is None or time is None or time >= since:
                yield verdict
    advance(left)


def _rows(verdicts: Iterable[Verdict], labels: dict[str, str]) -> bytes:
    """A replacement takes the place of the pending verdict's row."""
    lines: dict[tuple[str, int], bytes] = {}
    for verdict in verdicts:
        source = verdict.served.request.source
        label = labels[source.path] if source else None
        lines[verdict.conversation, verdict.number] = msgspec.json.encode(row(verdict, label))
    return b"\n".join([*(line if line.isascii() else _escaped(line) for line in lines.values()), b""])


def _escaped(line: bytes) -> bytes:
    """The same JSON in ASCII, since terminals act on some other characters."""
    return re.sub(r"[^\0-~]+", lambda found: json.dumps(found[0])[1:-1], line.decode()).encode()
