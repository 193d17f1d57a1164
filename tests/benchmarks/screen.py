"""The live screen as a user meets it: a whole process on a 120x36 pseudo-terminal, timed until text appears on it."""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks.figure import Figure
from tests.builders import body, line, said, tool, tool_turn, usage

REQUESTS = 100_000
SEGMENTS = 5_000
SESSIONS = 5_000
POLICY_REQUESTS = 1_000
ROUNDS = 60
IDLE_SECONDS = 10
BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self): yield Static("inspector ")
Bare().run()
"""


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor, self.process = descriptor, process

    def read(self, seconds):
        return os.read(self.descriptor, 1 << 20) if select.select([self.descriptor], [], [], seconds)[0] else b""

    def until(self, text, seconds=60):
        """Milliseconds until the text is drawn."""
        started, seen = time.perf_counter(), b""
        while text.encode() not in seen:
            assert time.perf_counter() - started < seconds, f"{text!r} never appeared"
            seen = seen[-100:] + self.read(1)
        return (time.perf_counter() - started) * 1000

    def drain(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self.read(left)

    def press(self, key, text):
        os.write(self.descriptor, key.encode())
        elapsed = self.until(text)
        self.drain(0.05)
        return elapsed

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def terminal(home, *arguments):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 36, 120, 0, 0))
    environment = {"HOME": str(home), "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, **streams) as process:
        os.close(theirs)
        try:
            yield Terminal(ours, process)
        finally:
            process.kill()
            os.close(ours)


def watching(home, path):
    return terminal(home, "-m", "inspector", path)


def p95(times):
    return statistics.quantiles(times, n=20)[-1]


def short_request(number):
    request = body(said(["open", "reply", f"step{number}"], 5), tools=[tool("read", tokens=5)], system="Be brief.")
    return line(request, usage(4000 * (number % 50 > 0), 20 + 4000 * (number % 50 == 0)), at=number)


def long_request(number):
    names = [f"message{n}" for n in range(SEGMENTS + 2 * number + 1)]
    # Every tenth request changes a message in the middle, and so gives half of the chain new keys.
    names[SEGMENTS // 2] = f"changed{number // 10}"
    return line(body(said(names, 5)), at=number)


def steps_down(screen):
    screen.press("g", "#1 ")
    return p95([screen.press("j", f"#{number} ") for number in range(2, ROUNDS)])


def start_up(home, folder):
    bare, first, opened = [], [], []
    for _ in range(5):
        with terminal(home, "-c", BARE_APP) as screen:
            bare.append(screen.until("inspector "))
        with watching(home, folder) as screen:
            first.append(screen.until("inspector "))
            opened.append(screen.until("cache boundary"))
    bare_ms, first_ms, opened_ms = map(statistics.median, (bare, first, opened))
    yield Figure(f"First frame, with {SESSIONS:,} logs", first_ms / bare_ms, "times a bare Textual app's")
    yield Figure("The newest session, after the first frame", opened_ms, "ms")


def many_sessions(home):
    folder = home / "many"
    for number in range(SESSIONS):
        path = folder / f"{number % 100}" / f"{number}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        histories = (said([f"task{number}", "reply", "more"][:length], 5) for length in (1, 3))
        requests = (body(each, tools=[], system="Be brief.") for each in histories)
        path.write_bytes(
            b"".join(line(each, usage(0, 4000 + number), at=(number - SESSIONS) * 600) for each in requests)
        )
    yield from start_up(home, folder)
    with watching(home, folder) as screen:
        screen.until("reading")
        screen.until("● live")
        screen.drain(3)
        before = screen.cpu_seconds()
        screen.drain(IDLE_SECONDS)
        yield Figure("Idle", (screen.cpu_seconds() - before) / IDLE_SECONDS * 100, "% of a core")
        screen.press("c", "by attention")
        moves = [screen.press("j", "▌") for _ in range(ROUNDS)]
        yield Figure(f"A move in the overview of {SESSIONS:,} sessions", p95(moves), "ms")
        orders = [screen.press("o", f"by {name}") for name in ("cost", "loss", "context", "attention") * 6]
        yield Figure("Another order of them", p95(orders), "ms")
        groups = [screen.press("v", name) for name in ("by day", "by project", "by model", "by attention") * 6]
        yield Figure("Another grouping of them", p95(groups), "ms")


def many_requests(home):
    path = home / "requests.jsonl"
    path.write_bytes(b"".join(map(short_request, range(REQUESTS))))
    with watching(home, path) as screen:
        screen.until("breaks")
        screen.drain(1)
        yield Figure(f"A key while {REQUESTS:,} requests are read", steps_down(screen), "ms")
        os.write(screen.descriptor, b"G")
        screen.until(f"#{REQUESTS} ")
        screen.drain(1)
        yield Figure("A key once they are", steps_down(screen), "ms")


def many_segments(home):
    path = home / "segments.jsonl"
    path.write_bytes(b"".join(map(long_request, range(ROUNDS))))
    with watching(home, path) as screen, path.open("ab", buffering=0) as log:
        screen.until(f"#{ROUNDS} ")
        screen.drain(1)
        appends = []
        for number in range(ROUNDS, 2 * ROUNDS):
            log.write(long_request(number))
            appends.append(screen.until(f"#{number + 1} "))
            screen.drain(0.1)
        yield Figure(f"From an appended request of {SEGMENTS:,} segments to the screen", p95(appends), "ms")
        yield Figure("A key among such requests", steps_down(screen), "ms")


def long_session(home):
    path, history = home / "long.jsonl", said(["task"], 5)
    with path.open("wb") as log:
        for number in range(POLICY_REQUESTS):
            log.write(
                line(body(history), usage(number and 4000 + 600 * number, 600 if number else 4600, 0), at=10 * number)
            )
            history += tool_turn(f"step{number}", 5)
    with watching(home, path) as screen:
        screen.until(f"#{POLICY_REQUESTS} ")
        screen.drain(1)
        yield Figure(
            f"The cost browser of a session of {POLICY_REQUESTS:,} requests", screen.press("m", "result:"), "ms"
        )
        screen.press("\r", "›")
        yield Figure("A move among its results", p95([screen.press("j", "carried by") for _ in range(ROUNDS)]), "ms")
        screen.press("m", "Requests")
        yield Figure("Its sweep of policies", screen.press("p", "as logged"), "ms")
        screen.press("/", "Find")
        screen.press("compact=200k\r", "Compact when")
        screen.press("\x1b", "threshold")
        screen.drain(0.5)
        # The chart's title is the last to be drawn.
        steps = [screen.press(key, "Δ edit") for key in "hhhllllllll"]
        yield Figure("A changed threshold, until its figures and chart are drawn", max(steps), "ms")


def screen(megabytes, rounds):
    with tempfile.TemporaryDirectory() as folder:
        for measure in (many_sessions, many_requests, many_segments, long_session):
            yield from measure(Path(folder))
