"""The agents of `tests.agent_runs`: `report` on their logs, and what one more call costs in a large database."""

import tempfile
import time
from pathlib import Path

from inspector.logs import Log, streams_in
from tests.agent_runs import SAMPLED, Cline, OpenCode
from tests.benchmarks.figure import Figure
from tests.benchmarks.processes import Bench
from tests.benchmarks.text import Text

# Of the size asked for: each agent's logs, and the one large database.
_SHARE = 0.1
_LARGE_SHARE = 4
_COMPACTS_AT_TOKENS = 160_000


def write_session(agent, text, calls):
    session = agent.start(text.exactly(30))
    for number in range(calls):
        if number % 8 == 0:
            agent.ask(session, text.about(200))
        tool = ("read", {"path": text.name()}, text.about(3000)) if number % 8 < 7 else None
        agent.reply(session, text.about(200), tool)
        if agent.calls[-1].prompt > _COMPACTS_AT_TOKENS:
            agent.compact(session, text.about(6000, 0.1))
    return session


def write(agent, text, megabytes):
    """Sessions of about 60 calls, and a few of ten times that."""
    agent.saves_each_step = False
    while _megabytes(agent.folder) < megabytes:
        if agent.database is not None:
            agent.database.execute("BEGIN")
        session = write_session(agent, text, int(60 * text.random.lognormvariate(0, 1)) + 1)
        if agent.database is not None:
            agent.database.execute("COMMIT")
        if isinstance(agent, Cline):
            agent.save(session)
        agent.sessions.clear()
    return session


def _megabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file() and "-wal" not in path.name) / 1e6


def _report(kind, megabytes, rounds):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), rounds)
        with kind(bench.logs) as agent:
            write(agent, Text(1), megabytes)
        return bench.first("report"), bench.megabytes


def readers(megabytes, rounds):
    for kind in SAMPLED.values():
        run, size = _report(kind, megabytes * _SHARE, 1)
        small, _ = _report(kind, size / 10, 1)
        work = f"`report`, {kind.name}, {size:.0f} MB"
        yield Figure(work, size / run.seconds, "MB/s", run.seconds, run.megabytes, run.seconds / small.seconds)


def large_database(megabytes, rounds):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), 1)
        with OpenCode(bench.logs) as agent:
            session, path = write(agent, Text(1), megabytes * _LARGE_SHARE), str(agent.database_path)
            streams = streams_in(path)
            first = bench.first("report")
            work = f"`report`, an OpenCode database of {bench.megabytes:.0f} MB and {len(streams):,} sessions"
            yield Figure(work, bench.megabytes / first.seconds, "MB/s", *first)
            again = bench.after(lambda: agent.reply(session, "More."), "report")
            yield Figure("Again, one session having grown", again.seconds / first.seconds, "of the first", *again)
            log = Log([stream for stream in streams if stream.part == session.id])
            list(log.read())
            milliseconds = min(_one_more_call(agent, session, log) for _ in range(5))
            yield Figure("Listing the sessions after a commit, and tracking the new call", milliseconds, "ms")


def _one_more_call(agent, session, log):
    agent.reply(session, "More.")
    began = time.perf_counter()
    streams_in(str(agent.database_path))
    assert not log.outdated()
    assert len(list(log.read())) == 1
    return (time.perf_counter() - began) * 1000
