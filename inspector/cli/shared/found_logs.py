"""The logs below some paths, their results, and what could not be read."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from inspector.cli.shared.output import short_path, tell
from inspector.cli.shared.progress import Progress
from inspector.logs.base import Problem
from inspector.logs.containers import BUFFER, LINE_LIMIT, open_log, records_of
from inspector.scan import Catalog, Files, FileTree, Index, Job, LogResult, Task, batch
from inspector.tracker.text import counted

_PROBLEMS_SHOWN = 20
_STEP_SECONDS = 0.1
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.gz|\.zst)?$", re.IGNORECASE)
_REQUEST_FIELD = re.compile(rb'"(messages|input|contents|message|payload)\\?"\s*:')
_CALL_FIELD = re.compile(rb'"(request|model|sessionId)\\?"\s*:')


class Reading:
    """One command's reading of logs. `problems` and `requests` grow as results are taken from `outcomes`."""

    def __init__(self, paths: Sequence[Path], index: Index, progress: Progress, cleanup: ExitStack) -> None:
        self._index, self._cleanup = index, cleanup
        self.progress = progress
        self.catalog = Catalog(FileTree(paths), index)
        self.catalog.scan()
        progress.begin("Finding logs", len(self.catalog.backlog))
        while self.catalog.backlog:
            progress.advance(len(self.catalog.identify(_STEP_SECONDS)))
        self.problems = self.catalog.problems
        self.problem_count = len(self.problems)
        self.requests = 0

    @property
    def logs(self) -> list[Files]:
        return list(self.catalog.logs.values())

    @property
    def refused(self) -> bool:
        """Whether a path that was named could not be read at all."""
        return any(not problem.line and problem.path in self.catalog.tree.roots for problem in self.problems)

    def empty_roots(self) -> list[str]:
        """The folders given that hold no log."""
        folders = {str(folder) for path in self.catalog.files for folder in Path(path).parents}
        return [root for root in self.catalog.tree.roots if root in self.catalog.tree.folders and root not in folders]

    def doubt_lookalikes(self) -> None:
        """Count as a problem each file that was passed over, though it may have been meant as a log."""
        for path in self.catalog.passed_over.keys() - {problem.path for problem in self.problems}:
            if _looks_like_a_log(path):
                self.problems.append(Problem(path, 0, self.catalog.passed_over[path]))
                self.problem_count += 1

    def outcomes(self, logs: Iterable[Files], task: Task) -> Iterator[LogResult]:
        """Rows come in the order of their logs. Otherwise the largest goes first, so that no core idles at the end."""
        jobs = [Job.of(task, files, self.catalog.tree) for files in logs]
        if task.since is not None and task.since <= time.time():
            # A file cannot hold a request that was made after its last change.
            oldest_ns = task.since * 1e9
            jobs = [job for job in jobs if any(max(s.modified_ns, s.changed_ns) >= oldest_ns for s in job.stamps)]
        if task.kind != "rows":
            jobs.sort(key=lambda job: -job.size)
        self.progress.begin(f"Reading {counted(len(jobs), 'log')}", sum(job.size for job in jobs))
        for outcome in self._cleanup.enter_context(closing(batch.read(jobs, self._index, self.progress.advance))):
            self.problems += outcome.problems
            self.problem_count += outcome.problem_count
            self.requests += outcome.requests
            yield outcome

    def tell_problems(self) -> None:
        self.progress.clear()
        # A whole file that is missing from the figures matters more than a line.
        listed = sorted(self.problems, key=lambda problem: (problem.line > 0, problem))[:_PROBLEMS_SHOWN]
        for problem in listed:
            tell(_describe(problem))
        if more := self.problem_count - len(listed):
            tell(f"and {more:,} more that could not be read")


def _looks_like_a_log(path: str) -> bool:
    """JSON Lines that stayed empty or are garbled, or any JSON with requests in a form that is not read."""
    if (name := _JSON_NAME.search(path)) is None:
        return False
    with open_log(path) as file:
        first = next((line for line in iter(lambda: file.readline(LINE_LIMIT), b"") if line.strip()), b"")
        # Without its NUL bytes, UTF-16 reads as ASCII.
        opening = (first[:BUFFER] + file.read(BUFFER)).replace(b"\0", b"")
    garbled = name[1].lower() != "json" and not records_of(first)
    return garbled or bool(_REQUEST_FIELD.search(opening) and _CALL_FIELD.search(opening))


def _describe(problem: Problem) -> str:
    if problem.line:
        return f"{short_path(problem.path)}:{problem.line}: line skipped: {problem.reason}"
    return f"{short_path(problem.path)}: not read: {problem.reason}"
