"""Replays of one session, timed in this process."""

import tempfile
import timeit
from itertools import islice
from pathlib import Path

from inspector.logs import Log, streams_in
from inspector.tracker import Policy, Simulator, policy_table
from inspector.tracker.simulation import cost_by_source, replayed_verdicts
from tests.benchmarks.figure import Figure
from tests.benchmarks.text import Text
from tests.benchmarks.transcripts import never_compacted

REQUESTS = 1000
LINES_A_REQUEST = 8
POLICIES = ("compact=40k,summary=4k", "prune=10,batch=2k", "window=40k,batch=10k", "prune=10", "window=40k")


def simulation(megabytes, rounds):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "session.jsonl")
        path.write_bytes(b"".join(islice(never_compacted(Text(1)), REQUESTS * LINES_A_REQUEST)))
        log = Log(streams_in(str(path)))
        verdicts = list(islice(log.read(final=True), REQUESTS))
    assert len(verdicts) == REQUESTS

    def timed(work, call):
        """Each time on a new simulator, which has no results to reuse."""
        simulators = [Simulator(log.tracker, verdicts) for _ in range(3)]
        seconds = min(timeit.repeat(lambda: call(simulators.pop()), number=1, repeat=len(simulators)))
        return Figure(f"{work}, {REQUESTS:,} requests", seconds * 1000, "ms")

    def redraw(simulator, policy):
        return policy_table(simulator.results([policy])), simulator.curve(policy, verdicts[0].conversation)

    yield timed("The default sweep", Simulator.results)
    for text in POLICIES:
        yield timed(f"`{text}` and its chart", lambda simulator, text=text: redraw(simulator, Policy.parse(text)))
    yield timed("A replay as verdicts", lambda _: replayed_verdicts(log.tracker, verdicts, POLICIES[1]))
    yield timed("Cost by source", lambda _: cost_by_source(log.tracker, verdicts))
