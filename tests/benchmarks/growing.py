"""The live screen while eight long sessions are all at work."""

import os
import tempfile
import time
from pathlib import Path

from tests.benchmarks.figure import Figure
from tests.benchmarks.screen import watching
from tests.benchmarks.text import Text
from tests.benchmarks.transcripts import one_session

SESSIONS = 8
MEGABYTES_EACH = 18
# A busy agent's pace: a reply, a tool's result and so on, one call every two or three seconds.
LINES_A_SECOND_EACH = 2
# Time to read the logs, and to work out their advice.
WARM_UP_SECONDS = 15
MEASURED_SECONDS = 20


def _cpu_seconds(pid):
    """With that of its workers, also those that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    running = (child for task in Path(f"/proc/{pid}/task").iterdir() for child in _children(task))
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(map(_cpu_seconds, running))


def _children(task):
    return (task / "children").read_text().split()


def _megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1e3


def _work(screen, sessions, seconds):
    for _ in range(seconds * LINES_A_SECOND_EACH):
        for path, lines in sessions.items():
            with path.open("ab") as file:
                file.write(next(lines))
            screen.drain(1 / LINES_A_SECOND_EACH / SESSIONS)


def growing(megabytes, rounds):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "logs").mkdir()
        sessions = {home / "logs" / f"{seed}.jsonl": one_session(Text(seed)) for seed in range(SESSIONS)}
        for path, lines in sessions.items():
            with path.open("wb") as file:
                while file.tell() < MEGABYTES_EACH * 1e6:
                    file.write(next(lines))
        with watching(home, home / "logs") as screen:
            pid = screen.process.pid
            screen.until("$")
            _work(screen, sessions, WARM_UP_SECONDS)
            began, before = time.perf_counter(), _cpu_seconds(pid)
            _work(screen, sessions, MEASURED_SECONDS)
            share = (_cpu_seconds(pid) - before) / (time.perf_counter() - began)
            work = f"Eight transcripts of {MEGABYTES_EACH} MB, each growing by {LINES_A_SECOND_EACH} lines a second"
            yield Figure(work, share * 100, "% of a core", megabytes=_megabytes(pid))
