"""Read many logs once: from the index where nothing changed, and otherwise on every core."""

import sys
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from inspector.runtime import free_cycles
from inspector.scan.index import Index
from inspector.scan.jobs import Job, LogResult, OnProgress, run
from inspector.scan.workers import Workers, cores

# Less than this is read sooner than a process is started.
WORTH_WORKERS = 8 << 20
_BUNDLE_BYTES = 2 << 20
_BUNDLE_JOBS = 64
# Rows are large, so workers stay only this many bundles each ahead of whoever takes them.
_ROWS_AHEAD = 8


def read(jobs: Sequence[Job], index: Index, on_progress: OnProgress) -> Generator[LogResult, None, None]:
    """The outcomes in the order of their jobs. Closing the generator ends any process that it started."""
    known = [job.recall(index) for job in jobs]
    on_progress(sum(job.size for job, outcome in zip(jobs, known, strict=True) if outcome is not None))
    unread = [job for job, outcome in zip(jobs, known, strict=True) if outcome is None]
    in_parallel = cores() > 1 and len(unread) > 1 and sum(job.size for job in unread) > WORTH_WORKERS
    with closing((_in_workers if in_parallel else _here)(unread, on_progress)) as fresh:
        for job, outcome in zip(jobs, known, strict=True):
            if outcome is None:
                job.store(index, outcome := next(fresh))
            yield outcome


def _here(jobs: Sequence[Job], on_progress: OnProgress) -> Generator[LogResult, None, None]:
    for job in jobs:
        yield run(job, on_progress)
        free_cycles()


def _in_workers(jobs: Sequence[Job], on_progress: OnProgress) -> Generator[LogResult, None, None]:
    from concurrent.futures import Future, ThreadPoolExecutor

    bundles, workers = list(_bundles(jobs)), Workers()
    count = min(cores(), len(bundles))
    ahead = count * _ROWS_AHEAD if jobs[0].task.kind == "rows" else len(bundles)
    threads = ThreadPoolExecutor(count)
    try:
        if sys.platform == "linux" and threading.active_count() == 1:
            _load_prices()
            workers.fork(count)
        running: deque[Future[list[LogResult]]] = deque()
        for bundle in bundles:
            running.append(threads.submit(workers.run, bundle, on_progress))
            if len(running) > ahead:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        workers.close()
        threads.shutdown()


def _bundles(jobs: Sequence[Job]) -> Iterator[list[Job]]:
    """Small logs travel together, so that a worker spends its time reading and not waiting."""
    bundle: list[Job] = []
    size = 0
    for job in jobs:
        if bundle and (size + job.size > _BUNDLE_BYTES or len(bundle) == _BUNDLE_JOBS):
            yield bundle
            bundle, size = [], 0
        bundle.append(job)
        size += job.size
    yield bundle


def _load_prices() -> None:
    """Once here, and not once in each copy."""
    from genai_prices.data_snapshot import get_snapshot

    get_snapshot()
