"""Summaries of the logs that are not followed: from the index, or else from worker processes."""

from collections.abc import Callable, Iterator
from queue import SimpleQueue

from inspector.scan import Index, Job, LogResult, Workers, cores, jobs
from inspector.watch.ttl_cache import TTLCache

# A log that keeps growing is read again no more often than this. Its old summary stands in meanwhile.
STALE_SECONDS = 2.0
# Until this much has been read, reading it here is quicker than starting a process.
WORTH_WORKERS = 1 << 20


class SummaryCache:
    def __init__(self, index: Index, wake: Callable[[], None]) -> None:
        self._index, self._wake, self._workers = index, wake, Workers(background=True)
        self._cache: TTLCache[str, tuple[Job, LogResult]] = TTLCache(
            STALE_SECONDS, self._load, threads=cores(), on_load=self._loaded
        )
        self._jobs: dict[str, Job] = {}
        self._arrived: SimpleQueue[str] = SimpleQueue()
        self._stale: set[str] = set()
        self._read_here = 0
        self._under_way: dict[str, int] = {}
        self.missing: dict[str, int] = {}
        """The size of each log that has no summary yet."""

    @property
    def bytes_left(self) -> int:
        read = sum(min(done, self.missing.get(name, 0)) for name, done in self._under_way.copy().items())
        return max(sum(self.missing.values()) - read, len(self.missing))

    def put(self, name: str, job: Job, outcome: LogResult | None = None) -> None:
        """Say what a log consists of now, and what it comes to if that is known."""
        self._jobs[name], held = job, self._cache.peek(name)
        if outcome is not None:
            self._cache.set(name, (job, outcome))
        elif held is not None and held[0].size < job.size:
            self._stale.add(name)
        elif name not in self.missing:
            self._cache.invalidate(name)
            self.missing[name] = job.size
            self._cache.load(name)

    def remove(self, name: str) -> None:
        self._cache.invalidate(name)
        self._stale.discard(name)
        self._jobs.pop(name, None)
        self.missing.pop(name, None)

    def arrivals(self) -> Iterator[tuple[str, LogResult]]:
        """What was loaded since the last call."""
        for name in self._stale:
            self._cache.get(name)
        for _ in range(count := self._arrived.qsize()):
            if (held := self._cache.peek(name := self._arrived.get())) is not None:
                self.missing.pop(name, None)
                (self._stale.discard if held[0] == self._jobs[name] else self._stale.add)(name)
                yield name, held[1]
        if count and not self.missing and not self._stale:
            self._index.save()
            self._workers.rest()

    def close(self) -> None:
        self._cache.close()
        self._workers.close()

    def _load(self, name: str) -> tuple[Job, LogResult]:
        job = self._jobs[name]

        def advance(done: int) -> None:
            self._under_way[name] = self._under_way.get(name, 0) + done

        if (outcome := job.recall(self._index)) is None:
            self._read_here += job.size
            is_small = self._read_here < WORTH_WORKERS
            outcome = jobs.run(job, advance) if is_small else self._workers.run([job], advance)[0]
            job.store(self._index, outcome)
            self._under_way.pop(name, None)
        return job, outcome

    def _loaded(self, name: str) -> None:
        self._arrived.put(name)
        if self._arrived.qsize() >= len(self.missing):
            self._wake()
