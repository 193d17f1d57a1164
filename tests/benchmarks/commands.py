"""`report` and `check` as whole processes, against a process that only decodes every line."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.figure import Figure

MOST_MEGABYTES = 150
MOST_FOR_TEN_TIMES = 11
YARDSTICK = """
import gzip, pathlib, sys, orjson
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl*"):
    for line in (gzip.open if path.suffix == ".gz" else open)(path, "rb"):
        try:
            orjson.loads(line)
        except ValueError:
            pass
"""
# Each with its share of the size asked for. At 500 MB, there are 50,000 side calls.
HARD_SHAPES = {
    "chat request log": 1,
    "escaped": 1,
    "many edits": 1,
    "clock": 1,
    "chat clock": 1,
    "sliding window": 1,
    "lone surrogates": 1,
    "30 MB lines": 1,
    "gzipped": 1,
    "side calls": 0.081,
    "one transcript": 1,
    "subagents": 1,
}


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """Of the largest process."""


class Bench:
    """Gives the fastest of several runs, since whatever else a machine does only ever adds time."""

    def __init__(self, folder, rounds):
        self.logs, self._home, self._rounds = folder / "logs", folder / "home", rounds

    def first(self, *arguments):
        """A command with no index."""
        return min(self._inspector(arguments, lambda: shutil.rmtree(self._home, True)) for _ in range(self._rounds))

    def after_growth(self):
        files = sorted(self.logs.rglob("*.jsonl"), key=lambda path: path.stat().st_size)

        def grow():
            with files[len(files) // 2].open("ab") as file:
                file.write(b'{"type":"mode","mode":"normal"}\n')

        return min(self._inspector(["report"], grow) for _ in range(self._rounds))

    def yardstick(self):
        return min(self._run("-c", YARDSTICK) for _ in range(self._rounds)).seconds

    def _inspector(self, arguments, prepare):
        prepare()
        return self._run("-m", "inspector", *arguments)

    def _run(self, *arguments):
        command, environment = [sys.executable, *arguments, self.logs], {"HOME": str(self._home), "LANG": "C.UTF-8"}
        started = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            _, status, used = os.wait4(process.pid, 0)
        # `check` fails on these logs, as it should.
        assert os.waitstatus_to_exitcode(status) == ("check" in arguments), command
        return Run(time.perf_counter() - started, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


@contextmanager
def generated(shape, megabytes, rounds):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), rounds)
        # In another process, because a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, "-m", "tests.benchmarks.inputs", shape, str(megabytes), bench.logs], check=True)
        yield bench


def _against(yardstick, work, run, target=None, most_megabytes=None):
    return Figure(work, run.seconds / yardstick, "yardsticks", target, *run, most_megabytes)


def _growth(shape, megabytes, rounds, whole):
    with generated(shape, megabytes / 10, rounds) as bench:
        ratio = whole.seconds / bench.first("report").seconds
    return Figure("  against a tenth of the input", ratio, "times", MOST_FOR_TEN_TIMES)


def _ordinary(shape, target, megabytes, rounds):
    with generated(shape, megabytes, rounds) as bench:
        yardstick, first = bench.yardstick(), bench.first("report")
        yield _against(yardstick, f"report, {shape}", first, target, MOST_MEGABYTES)
        if shape == "transcripts":
            yield _against(yardstick, "  again, one file having grown", bench.after_growth(), 0.4)
        rows = bench.first("report", "--json")
        yield Figure("  with --json", rows.seconds / first.seconds, "times", 1.5, *rows)
        if shape == "request log":
            yield _against(yardstick, "  check", bench.first("check"))
    yield _growth(shape, megabytes, rounds, first)


def _hard(shape, megabytes, rounds):
    with generated(shape, megabytes, rounds) as bench:
        first = bench.first("report")
        yield _against(bench.yardstick(), f"report, {shape}", first)
    yield _growth(shape, megabytes, rounds, first)


def reports(megabytes, rounds):
    yield from _ordinary("request log", 1.0, megabytes, rounds)
    yield from _ordinary("transcripts", 1.6, megabytes, rounds)
    yield from _hard("one conversation", megabytes, 1)


def shapes(megabytes, rounds):
    for shape, share in HARD_SHAPES.items():
        yield from _hard(shape, megabytes * share, 1)
