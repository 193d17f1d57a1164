"""Read many logs once: from the index where nothing changed, and otherwise on every core."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from inspector.helper import can_fork
from inspector.price_list import price_list_date
from inspector.runtime import free_cycles
from inspector.scan.index import Index
from inspector.scan.jobs import Job, LogResult
from inspector.scan.repeats import RepeatFinder
from inspector.scan.running import OnProgress, run
from inspector.scan.workers import Workers, cores

# Less than this is read sooner than a process is started.
WORTH_WORKERS = 8 << 20
# A bundle is about 20 ms of work: long beside a message to a worker, and short beside the whole.
_BUNDLE_BYTES = 2 << 20
_BUNDLE_JOBS = 64


def read_all(
    jobs: Sequence[Job], index: Index, on_progress: OnProgress, workers: Workers | None = None
) -> list[LogResult]:
    """The results in the order of their jobs, with each call in just one of them.

    Given `workers`, it reads nothing in this process, and closing them cuts it short.
    """
    results = _read(jobs, index, on_progress, workers)
    finder = RepeatFinder()
    for name, result in results.items():
        finder.put(name, result.calls)
    overlaps = finder.find()
    again = []
    for job in jobs:
        repeats = overlaps.repeats_of(job.name)
        if results[job.name].is_covered_by(repeats):
            results[job.name] = results[job.name].problems_only()
        elif repeats:
            again.append(job._replace(repeats=repeats))
    results |= _read(again, index, lambda size: None, workers)
    return [results[job.name].in_project(overlaps.project_of(job.name)) for job in jobs]


def _read(jobs: Sequence[Job], index: Index, on_progress: OnProgress, workers: Workers | None) -> dict[str, LogResult]:
    results = {job.name: result for job in jobs if (result := job.recall(index)) is not None}
    on_progress(sum(job.size for job in jobs if job.name in results))
    # The largest go first, so that no core idles at the end.
    unread = sorted((job for job in jobs if job.name not in results), key=lambda job: -job.size)
    with ExitStack() as cleanup:
        if workers is not None or _is_worth_workers(unread):
            fresh = _in_workers(unread, on_progress, workers, cleanup)
        else:
            fresh = _here(unread, on_progress)
        for job, result in zip(unread, fresh, strict=True):
            job.store(index, result)
            results[job.name] = result
    return results


def _is_worth_workers(jobs: Sequence[Job]) -> bool:
    return cores() > 1 and len(jobs) > 1 and sum(job.size for job in jobs) > WORTH_WORKERS


def _here(jobs: Sequence[Job], on_progress: OnProgress) -> Iterator[LogResult]:
    for job in jobs:
        yield run(job, on_progress)
        if job is not jobs[-1]:
            free_cycles()


def _in_workers(
    jobs: Sequence[Job], on_progress: OnProgress, workers: Workers | None, cleanup: ExitStack
) -> Iterator[LogResult]:
    from concurrent.futures import ThreadPoolExecutor

    threads = ThreadPoolExecutor(cores())
    cleanup.callback(threads.shutdown, cancel_futures=True)
    bundles = list(_bundles(jobs))
    if workers is None:
        workers = Workers()
        cleanup.callback(workers.close)
        if can_fork():
            # If the price list has to be imported, that is done once, and not once in each copy.
            price_list_date()
            workers.fork(min(cores(), len(bundles)))
    for running in [threads.submit(workers.run, bundle, on_progress) for bundle in bundles]:
        yield from running.result()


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
    if bundle:
        yield bundle
