"""Time a command as a whole process on generated logs, and the yardstick beside it."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.inputs import write

YARDSTICK = """
import gzip, pathlib, sys, orjson
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl*"):
    for line in (gzip.open if path.suffix == ".gz" else open)(path, "rb"):
        try:
            orjson.loads(line)
        except ValueError:
            pass
"""
# A child's peak memory starts from its parent's, so a small process in between starts it and takes the figures.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
to_nowhere = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=to_nowhere), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - started, used.ru_maxrss)
"""
_MEGABYTE_OF_RSS = 1e6 if sys.platform == "darwin" else 1e3


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """Of the largest process."""


class Bench:
    """Gives the fastest of several runs, since whatever else a machine does only ever adds time."""

    def __init__(self, folder, rounds):
        self.logs, self.home, self._rounds = folder / "logs", folder / "home", rounds

    @property
    def megabytes(self):
        return sum(path.stat().st_size for path in self.logs.rglob("*") if path.is_file()) / 1e6

    def first(self, *arguments):
        """A command with an empty home folder, and so with no index."""
        return self.after(lambda: shutil.rmtree(self.home, ignore_errors=True), *arguments)

    def after(self, change, *arguments):
        runs = []
        for _ in range(self._rounds):
            change()
            runs.append(self._run("-m", "inspector", *arguments))
        return min(runs)

    def grow_one_file(self):
        files = sorted(self.logs.rglob("*.jsonl"), key=lambda path: path.stat().st_size)
        with files[len(files) // 2].open("ab") as file:
            file.write(b'{"type":"mode","mode":"normal"}\n')

    def yardstick(self):
        return min(self._run("-c", YARDSTICK) for _ in range(self._rounds)).seconds

    def _run(self, *arguments):
        command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *arguments, self.logs]
        environment = {"HOME": str(self.home), "LANG": "C.UTF-8"}
        status, seconds, peak = subprocess.run(command, env=environment, stdout=subprocess.PIPE).stdout.split()
        # `check` fails on these logs, as it should.
        assert int(status) == ("check" in arguments), arguments
        return Run(float(seconds), int(peak) / _MEGABYTE_OF_RSS)


@contextmanager
def generated(shape, megabytes, rounds=1):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), rounds)
        write(shape, megabytes, bench.logs)
        yield bench
