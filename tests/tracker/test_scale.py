"""Work and memory on long inputs, shown by counting and never by timing."""

import gc
import random
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest
from msgspec.structs import replace
from orjson import loads

from inspector.logs.log import Log
from inspector.logs.registry import streams_in
from inspector.tracker import DigestMemo, Message, Summariser, Tracker
from inspector.tracker.cache.token_map import TokenMap
from inspector.tracker.prompt.chain import ROOT, STRIDE, Node
from tests.benchmarks import inputs, request_logs, transcripts
from tests.benchmarks.text import Text
from tests.builders import START
from tests.traffic import request

FREE_LONG_CHAINS = """
import threading
from inspector.tracker import DigestMemo, Message
from inspector.tracker.prompt.chain import ROOT
from inspector.tracker.prompt.history import History
from inspector.tracker.cache.token_map import TokenMap

def build():
    history = History().extend([Message((DigestMemo().segment("messages", "user", "text", b"hi"),))] * 100_000)
    token_map = TokenMap(None, 0, 0, True, 4)
    for node in history.chained(ROOT).after(0):
        token_map = token_map.with_count(node.offset, node.depth)
    return history, token_map

threading.stack_size(2 * 2**20)
threading.Thread(target=lambda: print(build()[0].depth)).start()
"""


def summarised(path):
    log = Log(streams_in(str(path)))
    summariser = Summariser(log.tracker)
    for verdict in log.read(final=True):
        summariser.add(verdict)
    return log, summariser.summaries(advise=True)


def steps(work):
    """How many lines of Python it runs."""
    total, before = 0, sys.gettrace()

    def trace(frame, event, argument):
        nonlocal total
        total += 1
        return trace

    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return total


def tracked(lines, count, tracker):
    summariser = Summariser(tracker)
    for record in map(loads, islice(lines, count)):
        summariser.add(tracker.track(record["request"], record["response"], time=record["timestamp"]))
    return summariser


@pytest.mark.parametrize("shape", sorted(inputs.SHAPES.keys() - {"30 MB lines"}))
def test_the_benchmarks_inputs_read_cleanly(tmp_path, shape):
    inputs.write(shape, 0.3, tmp_path)
    log, summaries = summarised(min(tmp_path.rglob("*.jsonl*")))
    assert summaries and not log.problems


def test_a_longer_conversation_with_pauses_costs_no_more_a_request(tmp_path):
    def cost(lines):
        path = tmp_path / f"{lines}.jsonl"
        path.write_bytes(b"".join(islice(transcripts.never_compacted(Text(2)), lines)))
        assert summarised(path)[1][0].advice
        return steps(lambda: summarised(path)) / lines

    assert cost(8000) < 1.1 * cost(2000)


def test_a_pause_in_an_automatic_cache_costs_no_more_in_a_deeper_conversation():
    def cost(depth):
        tracker, messages = Tracker(), [{"role": "user", "content": str(n)} for n in range(depth)]
        request = tracker.track({"model": "gpt-5", "messages": messages}, time=1).request
        return steps(lambda: tracker.observe(replace(request, time=1e6)))

    assert cost(4000) < 1.1 * cost(2000)


def test_continuing_a_stored_response_costs_no_more_each_time():
    def send(n):
        request = {"model": "gpt-5", "input": f"q{n}", "previous_response_id": f"r{n - 1}" if n else None}
        return steps(lambda: tracker.track(request, {"id": f"r{n}", "output": []}))

    tracker = Tracker()
    costs = [send(n) for n in range(200)]
    assert costs[-1] < 1.1 * costs[20]


def test_a_log_of_many_files_tells_its_progress_and_costs_no_more_a_file(tmp_path):
    def cost(count):
        files, told = [], []
        for name, _, lines in islice(transcripts.subagents(Text(1)), count):
            (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"".join(islice(lines, 2)))
            files += streams_in(str(path))
        total = steps(lambda: list(Log(files).read(True, told.append)))
        assert sorted(told) == sorted(Path(file.path).stat().st_size for file in files)
        return total / count

    assert cost(400) < 1.1 * cost(100)


def test_a_sliding_window_leaves_no_chain_behind():
    def nodes():
        return sum(type(each) is Node for each in gc.get_objects())

    gc.collect()
    before = nodes()
    summariser = tracked(request_logs.sliding_window(Text(1), 10, edits=0, tools=1), 200, Tracker())
    assert sum(summary.totals.breaks for summary in summariser.summaries(advise=True)) > 100
    assert nodes() - before < 500


def test_advice_on_a_clock_fetches_no_text_from_the_log():
    fetched = []
    summariser = tracked(request_logs.clock(Text(1)), 40, Tracker(memo=DigestMemo(fetched.append, 200_000)))
    fetched.clear()
    assert summariser.summaries(advise=True)[0].advice and not fetched


def test_a_text_is_fetched_from_its_log_once():
    segment, answers = DigestMemo().segment("system", "system", "text", b"old"), ["old"]
    memo = DigestMemo(lambda segment: answers.pop())
    assert [memo.text(segment), memo.text(segment)] == ["old", "old"]


def test_skipping_finds_what_a_walk_finds():
    rng, memo = random.Random(1), DigestMemo()
    tip = ROOT.extend(
        [memo.segment("messages", "user", "text", b"x" * rng.randrange(50)) for _ in range(3 * STRIDE)], 0
    )
    token_map = TokenMap(None, 0, 0, True, 4)
    for node in tip.after(0):
        token_map = token_map.with_count(node.offset, 7 * node.depth)
    for node in tip.after(0):
        assert tip.up_to(node.depth) is tip.within(node.offset) is tip.within(node.offset + 1) is node
        assert (token_map.at(node.offset), token_map.offset_of(7 * node.depth)) == (7 * node.depth, node.offset)
        assert token_map.truncated(node.offset).tokens == token_map.at_each([node.offset])[0] == 7 * node.depth


def test_long_chains_are_freed_without_overflowing_the_stack():
    done = subprocess.run([sys.executable, "-c", FREE_LONG_CHAINS], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "100000\n")


def test_a_server_keeps_no_chain_of_a_conversation_that_has_gone_cold():
    def nodes():
        gc.collect()
        return sum(type(each) is Node for each in gc.get_objects())

    tracker, before = Tracker(), nodes()
    for number in range(1000):
        tracker.track(request("chat", [f"Question {number}"], tools=()), time=START + 60 * number)

    assert nodes() - before < 300


def test_a_message_that_no_request_repeats_is_forgotten():
    parsed, memo = [], DigestMemo()

    def parse(memo, value):
        parsed.append(value)
        return Message(())

    for number in range(12_000):
        memo.messages(parse, [b"-1", b"%d" % number])
    memo.messages(parse, [b"-1", b"0"])
    assert (parsed.count(-1), parsed.count(0)) == (1, 2)
