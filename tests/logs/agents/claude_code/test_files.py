import json
import random
from pathlib import Path

import pytest

from inspector.logs import Log, load_text, streams_in
from inspector.logs.agents.claude_code import FORMAT
from inspector.logs.agents.claude_code.tree import record_tree
from tests.claude_code import FORK, SESSION, START, Transcript, context, edits, read, settled, text

SAMPLE = sorted((Path(__file__).parents[4] / "sample_sessions" / "claude-code").rglob("*.jsonl"))
ENVELOPE = {"type": "user", "uuid": "u", "parentUuid": None, "sessionId": "s"}


def subagent(name="helper", at=10):
    return Transcript(at=at, agentId=name, isSidechain=True)


def joined(*paths):
    first, second = (set(streams_in(str(path))[0].header.names) for path in paths)
    return bool(first & second)


def outline(verdicts):
    ordered = sorted(verdicts, key=lambda verdict: (verdict.conversation, verdict.number))
    return [(each.request.id, each.conversation, each.edit, each.served.tip.key, each.lost_tokens) for each in ordered]


@pytest.mark.parametrize(
    ("record", "recognised"),
    [
        (ENVELOPE | {"message": {"role": "user", "content": "hi"}}, True),
        (ENVELOPE | {"type": "attachment", "attachment": {"type": "date"}}, True),
        (ENVELOPE | {"message": {"role": "user", "parts": [{"text": "hi"}]}}, False),
        ({"type": "user", "uuid": "u", "session_id": "s", "message": {"content": "hi"}}, False),
        ({"type": "mode", "sessionId": "s"}, False),
    ],
)
def test_recognition(record, recognised):
    assert FORMAT.recognises(record) is recognised


def test_a_subagent_is_its_own_conversation_under_its_parent(tmp_path):
    paths = Transcript().turn(1).write(tmp_path), subagent().turn(8).turn(9).write(tmp_path)
    _, verdicts = read(*paths)
    threads = [(each.request.thread.id, each.request.thread.parent) for each in verdicts]
    assert threads == [(SESSION, None), *[(f"{SESSION}/helper", SESSION)] * 2]
    assert edits(verdicts) == "first first append"
    assert joined(*paths) and [streams_in(str(path))[0].header.subagent for path in paths] == [False, True]


def test_subagents_inside_the_main_file_are_told_apart_by_root(tmp_path):
    transcript = Transcript().turn(1)
    transcript.common["isSidechain"] = True
    transcript.user("x", None).user("y", None).reply("x1", "x").reply("y1", "y").turn(8, "x1").turn(9, "y1")
    transcript.common["isSidechain"] = False
    _, verdicts = read(transcript.turn(2, "a1").write(tmp_path))
    assert edits(verdicts) == "first first first append append append"
    assert len({verdict.conversation for verdict in verdicts}) == 3


def test_a_forked_subagent_starts_from_its_parents_context(tmp_path):
    parent = Transcript().user("q1").use("t1", "m").result("t1")
    child = subagent().note("fork-context-ref", parentLastUuid="t1").turn(9)
    _, verdicts = read(parent.write(tmp_path), child.write(tmp_path))
    assert (edits(verdicts), context(verdicts[-1])) == ("first append", ["q1", "t1", "q9"])


def test_a_fork_counts_no_call_twice_and_follows_its_parent(tmp_path):
    parent = Transcript().turn(1).turn(2)
    paths = parent.fork().turn(3).write(tmp_path), parent.write(tmp_path)
    _, verdicts = read(*paths)
    assert [(each.request.id, each.request.thread.id) for each in verdicts] == [
        ("a1", SESSION),
        ("a2", SESSION),
        ("a3", FORK),
    ]
    assert joined(*paths) and edits(verdicts) == "first append append"


def test_a_fork_after_a_compaction_finds_its_parent(tmp_path):
    parent = Transcript().turn(1).compact(preservedMessages={"anchorUuid": "summary", "uuids": ["a1"]}).turn(2)
    fork, stranger = parent.fork(2).turn(3), Transcript("11111111-0000-4000-8000-000000000003").turn(7)
    paths = fork.write(tmp_path), parent.write(tmp_path)
    _, verdicts = read(*paths)
    assert (edits(verdicts), context(verdicts[-1])) == ("first compaction append", ["summary", "a1", "q2", "a2", "q3"])
    assert joined(*paths) and not joined(stranger.write(tmp_path), paths[0])


def test_a_later_compaction_of_the_parent_leaves_a_fork_alone(tmp_path):
    parent = Transcript().turn(1)
    fork = parent.fork().turn(2)
    parent.clock += 60
    parent.compact(preservedMessages={"anchorUuid": "summary", "uuids": ["a1"]}).turn(3)
    _, verdicts = read(parent.write(tmp_path), fork.write(tmp_path))
    assert (edits(verdicts), context(verdicts[1])) == ("first append compaction", ["q1", "a1", "q2"])


def test_a_copy_without_usage_does_not_hide_the_call(tmp_path):
    parent = Transcript().turn(1)
    copy = Transcript(FORK, at=-5).user("q1").reply("a1", message={"usage": {"input_tokens": 0}})
    _, verdicts = read(copy.write(tmp_path), parent.write(tmp_path))
    assert [(verdict.request.id, context(verdict)) for verdict in verdicts] == [("a1", ["q1"])]


def test_the_sample_has_a_subagent_an_idle_break_and_a_compaction():
    log, verdicts = read(*SAMPLE)
    assert [(each.edit, each.cause) for each in verdicts if each.cause] == [("append", "expired")]
    assert edits(verdicts).count("compaction") == 1 and edits(verdicts).count("first") == 2
    assert not log.problems
    assert all(load_text(node.segment) for each in verdicts for node in each.served.tip.after(0))


def test_line_by_line_equals_a_whole_read(tmp_path):
    copies, lines = [tmp_path / path.name for path in SAMPLE], []
    for path, copy in zip(SAMPLE, copies, strict=True):
        first, *rest = path.read_bytes().splitlines(keepends=True)
        copy.write_bytes(first)
        lines += [(json.loads(line)["timestamp"], copy, line) for line in rest]
    log, verdicts = Log([streams_in(str(copy))[0] for copy in copies]), []
    for _, copy, line in sorted(lines, key=lambda each: each[0]):
        for half in (line[:40], line[40:]):
            with copy.open("ab") as file:
                file.write(half)
            verdicts += log.read()
    assert outline(settled(verdicts)) == outline(read(*SAMPLE)[1])


@pytest.mark.parametrize("seed", range(20))
def test_losing_any_rows_invents_no_edit(tmp_path, seed):
    rng, transcript = random.Random(seed), Transcript().turn(0)
    for turn in range(1, 12):
        calls = [f"t{turn}.{number}" for number in range(rng.randint(1, 3))]
        transcript.user(f"q{turn}").reply(f"m{turn}", block=text("Looking."))
        for call in calls:
            transcript.use(call, f"m{turn}")
        for call in rng.sample(calls, len(calls)):
            transcript.row("progress", f"running {call}", call).result(call, call)
        transcript.reply(f"a{turn}").row("progress", f"stop {turn}", rng.choice([f"a{turn}", f"q{turn}"]))
    transcript.rows[2:] = [row for row in transcript.rows[2:] if rng.random() > 0.15]
    _, verdicts = read(transcript.write(tmp_path))
    assert {verdict.edit for verdict in verdicts[1:]} <= {"append", "retry"}


def test_forgetting_old_records_changes_no_result(tmp_path, monkeypatch):
    main = Transcript().turn(0).user("q1").use("t1", "m").use("t2", "m")
    helper = subagent("a1f", at=main.clock - START)
    for number in range(100, 130):
        helper.turn(number)
    main.rows += helper.rows
    main.clock = helper.clock
    main.result("t1", "t1").result("t2", "t2").reply("a1")
    fork = main.fork(0, 2).turn(2)
    paths = main.turn(3).write(tmp_path), fork.write(tmp_path)
    whole = outline(read(*paths)[1])
    monkeypatch.setattr(record_tree, "RECORDS_KEPT", 8)
    assert outline(read(*paths)[1]) == whole


@pytest.mark.parametrize(("name", "known"), [("a1f", True), ("aside_question-1f", False)])
def test_a_subagent_is_read_late_unless_it_may_open_with_a_copy(tmp_path, name, known):
    (stream,) = streams_in(str(subagent(name).turn(1).write(tmp_path)))
    assert bool(stream.header.start) is known
