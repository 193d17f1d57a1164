"""Summaries of the logs that are not followed: from the index, or else from worker processes."""

from collections.abc import Callable, Iterator
from queue import SimpleQueue

from inspector.scan import Index, Job, LogResult, Workers, cores, run
from inspector.scan.repeats import Call
from inspector.watch.ttl_cache import TTLCache

# A log that keeps changing is read again no more often than this. Its old summary stands in meanwhile.
STALE_SECONDS = 2.0
# Until this much has been read, reading it here is quicker than starting a process.
WORTH_WORKERS = 1 << 20


class SummaryCache:
    """Is told what each log consists of, and loads its result on other threads. `wake` is called when some are in."""

    def __init__(self, index: Index, wake: Callable[[], None]) -> None:
        self._index = index
        self._wake = wake
        self._workers = Workers(background=True)
        self._cache: TTLCache[str, tuple[Job, LogResult]] = TTLCache(
            STALE_SECONDS, self._load, threads=cores(), on_load=self._loaded
        )
        self._jobs: dict[str, Job] = {}
        self._missing: set[str] = set()
        self._stale: set[str] = set()
        self._arrived: SimpleQueue[str] = SimpleQueue()
        self._bytes_read_here = 0
        self.bytes_done: dict[str, int] = {}
        """Of each log that is being read."""

    def put(self, job: Job) -> None:
        name = job.name
        self._jobs[name] = job
        held = self._cache.peek(name)
        if held is not None and held[0].size < job.size:
            self._stale.add(name)
        elif name not in self._missing:
            self._cache.invalidate(name)
            self._missing.add(name)
            self._cache.load(name)

    def is_awaited(self, name: str) -> bool:
        """Whether a log is being read, or will be, and has no result to show meanwhile."""
        return name in self._missing

    def leave_out(self, name: str, repeats: frozenset[Call]) -> None:
        """Have a log added up again, without the calls that count in another."""
        if self._jobs[name].repeats != repeats:
            self.put(self._jobs[name]._replace(repeats=repeats))

    def remove(self, name: str) -> None:
        self._cache.invalidate(name)
        self._jobs.pop(name, None)
        self._missing.discard(name)
        self._stale.discard(name)

    def arrivals(self) -> Iterator[tuple[Job, LogResult]]:
        """What was loaded since the last call."""
        for name in self._stale:
            self._cache.get(name)
        count = self._arrived.qsize()
        for _ in range(count):
            name = self._arrived.get()
            if (held := self._cache.peek(name)) is not None:
                self._missing.discard(name)
                if held[0] == self._jobs[name]:
                    self._stale.discard(name)
                else:
                    self._stale.add(name)
                yield held
        if count and not self._missing and not self._stale:
            self._index.save()
            self._workers.rest()

    def close(self) -> None:
        self._cache.close()
        self._workers.close()

    def _load(self, name: str) -> tuple[Job, LogResult]:
        job = self._jobs[name]

        def advance(size: int) -> None:
            self.bytes_done[name] = self.bytes_done.get(name, 0) + size

        result = job.recall(self._index)
        if result is None:
            self._bytes_read_here += job.size
            is_small = self._bytes_read_here < WORTH_WORKERS
            result = run(job, advance) if is_small else self._workers.run([job], advance)[0]
            job.store(self._index, result)
            self.bytes_done.pop(name, None)
        return job, result

    def _loaded(self, name: str) -> None:
        self._arrived.put(name)
        if self._arrived.qsize() >= len(self._missing):
            self._wake()
