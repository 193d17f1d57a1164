"""The logs below some paths, their results, and what could not be read."""

from collections.abc import Iterable
from pathlib import Path

from inspector.cli.shared.output import short_path, tell
from inspector.cli.shared.progress import Progress
from inspector.logs import looks_like_a_log
from inspector.logs.base import Problem
from inspector.scan import Catalog, Index, LogResult, Streams, Task, jobs_for, read_all
from inspector.tracker.text import counted

# What fits on a screen.
_PROBLEMS_SHOWN = 20
# How often the progress bar hears of the search for logs.
_STEP_SECONDS = 0.1


class Reading:
    """One command's reading of logs. `problems` and `requests` grow with each call of `outcomes`."""

    def __init__(self, catalog: Catalog, index: Index, progress: Progress) -> None:
        self._index = index
        self.progress = progress
        self.catalog = catalog
        self.catalog.scan()
        progress.begin("Finding logs", self.catalog.backlog)
        while self.catalog.backlog:
            progress.advance(self.catalog.identify(_STEP_SECONDS))
        self.problems = self.catalog.problems
        self.problem_count = len(self.problems)
        self.requests = 0

    @property
    def logs(self) -> list[Streams]:
        return list(self.catalog.logs.values())

    @property
    def refused(self) -> bool:
        """Whether a path that was named could not be read at all."""
        return any(not problem.line and problem.path in self.catalog.tree.roots for problem in self.problems)

    def empty_roots(self) -> list[str]:
        """The folders given that hold no log."""
        files = {stream.path for streams in self.logs for stream in streams}
        folders = {str(folder) for path in files for folder in Path(path).parents}
        return [root for root in self.catalog.tree.roots if root in self.catalog.tree.folders and root not in folders]

    def doubt_lookalikes(self) -> None:
        """Count as a problem each file that was passed over, though it may have been meant as a log."""
        known = {problem.path for problem in self.problems}
        for path, instead in self.catalog.passed_over.items():
            if path not in known and looks_like_a_log(path):
                self.problems.append(Problem(path, 0, instead))
                self.problem_count += 1

    def outcomes(self, logs: Iterable[Streams], task: Task) -> list[LogResult]:
        """In the order of their logs. A call that several of them hold is in just one result."""
        jobs = jobs_for(task, logs, self.catalog)
        self.progress.begin(f"Reading {counted(len(jobs), 'log')}", sum(job.size for job in jobs))
        results = read_all(jobs, self._index, self.progress.advance)
        self.progress.clear()
        for result in results:
            self.problems += result.problems
            self.problem_count += result.problem_count
            self.requests += result.requests
        return results

    def tell_problems(self) -> None:
        self.progress.clear()
        # A whole file that is missing from the figures matters more than a line.
        listed = sorted(self.problems, key=lambda problem: (problem.line > 0, problem))[:_PROBLEMS_SHOWN]
        for problem in listed:
            tell(_describe(problem))
        if more := self.problem_count - len(listed):
            tell(f"and {more:,} more that could not be read")


def _describe(problem: Problem) -> str:
    if problem.line:
        return f"{short_path(problem.path)}:{problem.line}: line skipped: {problem.reason}"
    return f"{short_path(problem.path)}: not read: {problem.reason}"
