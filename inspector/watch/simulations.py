"""Replays of every log under policies, in worker processes, while the screen goes on."""

import time
from collections.abc import Sequence
from threading import Thread

from inspector.scan import Index, Job, Workers, read_all, why_failed
from inspector.tracker.simulation import Results
from inspector.watch.events import Degraded, Post, Simulated, Simulating

_PROGRESS_SECONDS = 0.1


class Simulation:
    """One run over these jobs, which begins at once. It reads each log as it is now, or takes it from the index."""

    def __init__(self, policies: tuple[str, ...], jobs: Sequence[Job], index: Index, post: Post) -> None:
        self._policies = policies
        self._jobs = jobs
        self._index = index
        self._post = post
        self._workers = Workers(background=True)
        self._done = 0
        self._total = sum(job.size for job in jobs)
        self._next_progress = 0.0
        self._is_cancelled = False
        Thread(target=self._run, name="simulation", daemon=True).start()

    def cancel(self) -> None:
        """Ends its processes. Nothing is posted afterwards."""
        self._is_cancelled = True
        self._workers.close()

    def _run(self) -> None:
        try:
            results = read_all(self._jobs, self._index, self._advance, self._workers)
            self._index.save()
        except Exception as error:
            self._tell(Degraded(f"The replay has stopped: {why_failed(error)}"))
            results = []
        finally:
            self._workers.close()
        # A log that could not be read at all is missing from the figures, which must not pass for complete.
        for problem in (problem for result in results for problem in result.problems if not problem.line):
            self._tell(Degraded(f"The replay leaves out {problem.path}: {problem.reason}"))
        merged = sum((result.simulation for result in results if result.simulation), Results())
        self._tell(Simulated(self._policies, merged))

    def _advance(self, size: int) -> None:
        self._done += size
        if (now := time.monotonic()) >= self._next_progress:
            self._next_progress = now + _PROGRESS_SECONDS
            self._tell(Simulating(self._policies, self._done, self._total))

    def _tell(self, event: Simulating | Simulated | Degraded) -> None:
        if not self._is_cancelled:
            self._post(event)
