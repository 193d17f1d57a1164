"""Taking plain appends in runs may save time, and may never change an answer."""

import random
from copy import copy
from functools import partial

import pytest
from msgspec import to_builtins
from msgspec.structs import replace

from inspector.tracker import MessageBuilder, Simulator, Summariser, Tracker, Verdict
from inspector.tracker.prompt import NOT_LOGGED, AgentEvent, History, Request, Thread, Usage
from inspector.tracker.reports import row
from inspector.tracker.verdicts import Appends
from tests.builders import START, prose

HEAD = 20_000
UPSETS = [
    "turn",
    "pause",
    "expiry",
    "rewind",
    "repeat",
    "prune",
    "compaction",
    "model",
    "failure",
    "event",
    "shrink",
    "lag",
    "lifetime",
    "clock",
    "summed",
]


class Agent:
    """A conversation as a transcript shows it: tool calls one after another, with an upset now and then."""

    def __init__(self, name, memo, rng, model):
        self.thread, self.memo, self.rng, self.model = Thread(name, "Claude Code", version="2.1.150"), memo, rng, model
        self.time, self.is_long, self.cached, self.earlier = START, False, 0, []
        self.history, self.prompt = History().add(self.message("user", "Begin")), HEAD

    def message(self, role, content):
        return MessageBuilder(self.memo, role).content(content).done()

    def fork(self, name):
        other = copy(self)
        other.thread, other.earlier = replace(self.thread, id=name, forked_from=self.thread.id), []
        return other

    def grow(self, ends_turn):
        call, size = f"toolu_{self.rng.getrandbits(40)}", self.rng.choice([50, 900, 9000])
        thinking = {"type": "thinking", "thinking": prose(call, 40), "signature": call}
        use = {"type": "tool_use", "id": call, "name": "Read", "input": {"path": call}}
        result = {"type": "tool_result", "tool_use_id": call, "content": prose(call, size)}
        self.earlier.append((self.history, self.prompt))
        self.history = self.history.add(self.message("assistant", [thinking, "Done" if ends_turn else use]))
        self.history = self.history.add(self.message("user", prose(call, size) if ends_turn else [result]))
        self.prompt += size + 120

    def request(self, upset=None):
        rng, fields = self.rng, {}
        self.time += {"pause": 280, "expiry": 4000, "clock": -40}.get(upset, rng.randint(1, 90))
        if upset in ("rewind", "repeat") and len(self.earlier) > 3:
            ahead = self.earlier[-2]
            self.history, self.prompt = self.earlier[-3]
            self.cached = self.prompt
            if upset == "repeat":
                self.history, self.prompt = ahead
        elif upset == "compaction":
            self.history, self.prompt = History().add(self.message("user", prose(self.time, 2000))), HEAD + 2000
            self.cached, self.earlier, fields = HEAD - 500, [], {"recorded_edit": "compaction"}
        elif upset == "prune" and len(messages := self.history.messages()) > 6:
            self.history, self.cached = History().extend([*messages[:3], *messages[5:]]), HEAD - 500
        if upset != "repeat":
            self.grow(ends_turn=upset in ("turn", "shrink"))
        if upset == "shrink":
            self.prompt = max(self.prompt - 3000, HEAD)
        elif upset == "model":
            self.model, self.cached = rng.choice(["claude-sonnet-4-5", "claude-opus-4-6"]), 0
        elif upset == "lifetime":
            self.is_long = not self.is_long
        elif upset == "event":
            fields = {"events": (AgentEvent("restart"),)}
        read = 0 if upset == "expiry" else min(self.cached - (900 if upset == "lag" else 0), self.prompt)
        write = self.prompt - max(read, 0)
        usage = Usage(self.prompt + rng.choice([3, 400]), max(read, 0), write, write if self.is_long else 0)
        usage = replace(usage, summed=upset == "summed", output=rng.choice([None, 120, 700]))
        if upset == "failure":
            usage, fields = None, {"status": 529}
        else:
            self.cached = self.prompt
        sent = NOT_LOGGED, self.history, self.model, self.time, usage
        return Request(*sent, thread=self.thread, markers_logged=False, **fields)


def session(seed, memo, upsets=0.15):
    rng = random.Random(seed)
    model = rng.choice(["claude-sonnet-4-5", "claude-opus-4-6", "claude-unheard-of"])
    agents = [Agent(name, memo, rng, model) for name in ("main", "other")]
    switches = 0.04 if seed % 2 else 0.6
    for number in range(160):
        if seed % 4 == 2 and rng.random() < 0.05:
            agents.append(agents[-1].fork(f"fork {number}"))
        if rng.random() < switches:
            rng.shuffle(agents)
        yield agents[0].request(rng.choice(UPSETS) if rng.random() < upsets else None)


def rounded(value):
    if isinstance(value, dict):
        return {name: rounded(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(rounded, value))
    return pytest.approx(value) if isinstance(value, float) else value


def answers(seed, way, session=session):
    tracker = Tracker()
    requests = session(seed, tracker.memo)
    ways = {"model": partial(map, tracker.observe), "each": tracker.observe_each, "runs": tracker.observe_in_runs}
    judged = list(ways[way](requests))
    summariser = Summariser(tracker)
    for each in judged:
        summariser.add(each)
    summaries = summariser.summaries(advise=True)
    results = Simulator(tracker, judged, keeps_text=False).results(["prune=3", "compact=60k", "lifetime=1h"])
    verdicts = {
        (each.conversation, each.number): (row(each, None), each.head, each.idle, each.parent, each.growth)
        for each in judged
        if isinstance(each, Verdict)
    }
    return verdicts, to_builtins([summaries, results.billed, results.logged, [each.cost for each in results.trials]])


@pytest.mark.parametrize("seed", range(40))
def test_runs_change_no_answer(seed):
    every_verdict, sums = answers(seed, "model")
    verdicts, sums_in_runs = answers(seed, "runs")
    assert len(verdicts) < len(every_verdict)
    assert verdicts == {name: every_verdict[name] for name in verdicts}
    assert sums_in_runs == rounded(sums)
    each_verdict, sums_of_each = answers(seed, "each")
    assert (list(each_verdict.items()), sums_of_each) == (list(every_verdict.items()), sums)


def test_a_healthy_session_needs_few_verdicts():
    tracker = Tracker()
    judged = list(tracker.observe_in_runs(session(1, tracker.memo, upsets=0)))
    assert sum(len(each.served) for each in judged if isinstance(each, Appends)) > 130


def test_agents_that_take_turns_do_not_end_one_anothers_runs():
    tracker = Tracker()
    judged = list(tracker.observe_in_runs(session(0, tracker.memo, upsets=0)))
    assert len(judged) < 20


def test_a_crowd_of_subagents_changes_no_answer_of_the_one_that_works_on():
    def crowded(seed, memo):
        rng = random.Random(seed)
        main = Agent("main", memo, rng, "claude-opus-4-6")
        for number in range(150):
            if number % 70 < 3:
                yield main.request("lag" if number == 141 else None)
            other = Agent(f"agent {number}", memo, rng, main.model)
            other.time = main.time + 400
            yield from (other.request(), other.request())

    assert answers(1, "runs", session=crowded)[1] == rounded(answers(1, "model", session=crowded)[1])


def test_no_run_holds_a_request_from_before_a_given_time():
    tracker, since = Tracker(), START + 1500
    judged = tracker.observe_in_runs(session(1, tracker.memo, upsets=0), since)
    times = [served.request.time for each in judged if isinstance(each, Appends) for served in each.served]
    assert since <= min(times) < since + 200
