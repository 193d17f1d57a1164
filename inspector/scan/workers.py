"""Processes that read logs. Jobs go to one down a pipe; progress and results come back up another.

`multiprocessing` is no use here: it cannot start a process while Textual has replaced `sys.stderr`, and its pools
either hang when a worker is killed or cannot be stopped in the middle of a job.

A worker is started in one of two ways. A new interpreter works everywhere. A fork needs Linux and a single thread, and
saves each worker 0.2 s of imports, or 0.4 s with the price list: a tenth or more of a report on 500 MB.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty, LifoQueue
from threading import Lock
from typing import IO, NamedTuple

from inspector.runtime import batch_mode, free_cycles
from inspector.scan.jobs import Job, LogResult
from inspector.scan.price_store import remember_prices
from inspector.scan.running import OnProgress, run

# Each one holds a log in memory.
_MOST_WORKERS = 8
# The screen and the user's agents go first.
_NICENESS = 10
# So much is read in a tenth of a second, and each message would take a core from a worker.
_BYTES_WITHOUT_PROGRESS = 8 << 20


def cores() -> int:
    return min(len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1, _MOST_WORKERS)


class _Worker(NamedTuple):
    jobs: IO[bytes]
    answers: IO[bytes]
    end: Callable[[], None]

    def close_pipes(self) -> None:
        for pipe in (self.jobs, self.answers):
            with suppress(OSError):
                pipe.close()


class Workers:
    """Any thread may call `run`, and each call under way has a process to itself."""

    def __init__(self, background: bool = False) -> None:
        self._background = background
        self._idle: LifoQueue[_Worker] = LifoQueue()
        self._started: list[_Worker] = []
        self._lock = Lock()
        self._closed = False

    def fork(self, count: int) -> None:
        """Start some as copies of this process. That is only safe while it has one thread."""
        for _ in range(count):
            worker = _fork(self._started)
            self._started.append(worker)
            self._idle.put(worker)

    def run(self, jobs: Sequence[Job], on_progress: OnProgress) -> list[LogResult]:
        """If a process dies, as when memory runs out, its job fails and another process does the rest."""
        results: list[LogResult] = []
        while len(results) < len(jobs):
            worker = None
            try:
                worker = self._take()
                _send(worker.jobs, jobs[len(results) :])
                while len(results) < len(jobs):
                    results.append(_receive(worker, jobs[len(results)], on_progress))
                self._idle.put(worker)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                results.append(jobs[len(results)].failure("the process that was to read it ended"))
                self._end(worker)
        return results

    def rest(self) -> None:
        """End the idle processes, to give their memory back."""
        with suppress(Empty):
            while True:
                self._end(self._idle.get_nowait())

    def close(self) -> None:
        """End every process at once, busy or not."""
        with self._lock:
            self._closed = True
        for worker in list(self._started):
            self._end(worker)

    def _take(self) -> _Worker:
        with suppress(Empty):
            return self._idle.get_nowait()
        with self._lock:
            if self._closed:
                raise EOFError
            self._started.append(_spawn(self._background))
            return self._started[-1]

    def _end(self, worker: _Worker | None) -> None:
        with self._lock:
            if worker is not None and worker in self._started:
                self._started.remove(worker)
                worker.end()
                worker.close_pipes()


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    out, into = os.pipe()
    return os.fdopen(out, "rb"), os.fdopen(into, "wb")


def _fork(others: Sequence[_Worker]) -> _Worker:
    jobs_out, jobs_in = _pipe()
    answers_out, answers_in = _pipe()

    def end() -> None:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

    worker = _Worker(jobs_in, answers_out, end)
    pid = os.fork()
    if pid == 0:
        try:
            # Each worker must see its pipe close when the parent dies, so none may hold the parent's ends open.
            for each in (worker, *others):
                each.close_pipes()
            serve(jobs_out, answers_in)
        finally:
            os._exit(0)
    jobs_out.close()
    answers_in.close()
    return worker


def _spawn(background: bool) -> _Worker:
    from subprocess import DEVNULL, PIPE, Popen

    # The same modules as here, and none from the working folder, which may hold anything.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    program = f"import sys, {__name__} as workers; workers.serve(sys.stdin.buffer, sys.stdout.buffer)"
    process = Popen([sys.executable, "-P", "-c", program], stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
    assert process.stdin is not None and process.stdout is not None
    if background and sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)

    def end() -> None:
        process.kill()
        process.wait()

    return _Worker(process.stdin, process.stdout, end)


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _receive(worker: _Worker, job: Job, on_progress: OnProgress) -> LogResult:
    bytes_left = job.size
    while not isinstance(answer := pickle.load(worker.answers), LogResult):
        bytes_left -= answer
        on_progress(answer)
    on_progress(bytes_left)
    return answer


def serve(jobs: IO[bytes], answers: IO[bytes]) -> None:
    """Work until the parent goes. Ctrl-C is the parent's to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    remember_prices()
    with batch_mode(), suppress(EOFError, BrokenPipeError):
        while True:
            for job in pickle.load(jobs):
                on_progress = partial(_send, answers) if job.size > _BYTES_WITHOUT_PROGRESS else lambda done: None
                _send(answers, run(job, on_progress))
                free_cycles()
