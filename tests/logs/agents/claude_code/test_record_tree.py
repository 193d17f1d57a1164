import pytest

from inspector.logs.agents.claude_code.segments import CLEARED
from tests.claude_code import START, Transcript, context, edits, read, text, usage


def swapped(transcript, first):
    rows = transcript.rows
    rows[first], rows[first + 1] = rows[first + 1], rows[first]
    return transcript


def two_turns():
    return Transcript().turn(1).turn(2)


def two_calls():
    return Transcript().user("q1").use("t1", "m1").result("t1").use("t2", "m2").result("t2")


KEPT = {"anchorUuid": "summary", "uuids": ["q2", "a2"]}
SPAN = {"anchorUuid": "summary", "headUuid": "q2", "tailUuid": "a2"}
REPLACED = [{"kind": "tool-result", "toolUseId": "t1", "replacement": "short"}]

CASES = {
    "a reply split over lines": (
        Transcript().turn(1).reply("more", message={"id": "a1"}).turn(2),
        "first append",
        "q1|a1|more|q2",
    ),
    "parallel results, each under its own call": (
        Transcript().user("q1").use("t1", "m").use("t2", "m").result("t2", "t2").result("t1", "t1").reply("a"),
        "first append",
        "q1|t1|t2|out t2|out t1",
    ),
    "a result between the lines of its reply": (
        Transcript().user("q1").use("t1", "m").result("t1").use("t2", "m").result("t2").reply("a"),
        "first append",
        "q1|t1|t2|out t1|out t2",
    ),
    "a result written before its call": (
        swapped(Transcript().user("q1").use("t1", "m").result("t1").reply("a"), 1),
        "first append",
        "q1|t1|out t1",
    ),
    "a prompt written before the reply it follows": (swapped(two_turns(), 1), "first append", "q1|a1|q2"),
    "a missing parent": (Transcript().turn(1).turn(2, "lost"), "first append", "q1|a1|q2"),
    "a call's missing parent": (Transcript().turn(1).reply("a2", "lost"), "first append", "q1|a1"),
    "parents in a circle": (Transcript().turn(1).user("x", "y").user("y").reply("a2"), "first append", "q1|a1|x|y"),
    "a stop hook under an older record": (
        two_turns().row("progress", "hook", "q1").turn(3),
        "first append append",
        "q1|a1|q2|a2|q3",
    ),
    "an error written late": (
        two_turns().row("system", "error", "q2", subtype="api_error").turn(3),
        "first append append",
        "q1|a1|q2|a2|q3",
    ),
    "links that skip a call whose prompt was read whole": (
        two_turns().user("q3", "a1").reply("a3", message={"usage": usage(20_070, 9)}),
        "first append append",
        "q1|a1|q2|a2|q3",
    ),
    "unsent and unknown records": (
        Transcript()
        .turn(1)
        .row("system", "took", subtype="turn_duration")
        .row("hologram", "new", message="of another type", attachment=7)
        .note("summary", summary="no compaction")
        .row("attachment", "snapshot", attachment={"type": "prompt_snapshot", "systemPrompt": ["x"]})
        .turn(2),
        "first append",
        "q1|a1|q2",
    ),
    "attachments": (
        Transcript()
        .user("q1")
        .row("attachment", "old", attachment={"type": "plan_mode"})
        .row("attachment", "new", attachment={"type": "date"}, rendered=[{"content": "today"}])
        .reply("a1"),
        "first",
        'q1|{"type":"plan_mode"}|today',
    ),
    "a synthetic reply": (
        Transcript().turn(1).reply("notice", message={"model": "<synthetic>"}).turn(2),
        "first append",
        "q1|a1|q2",
    ),
    "usage only on a later line": (
        Transcript().user("q1").reply("a", message={"usage": usage(0, 0) | {"input_tokens": 0}}).use("t", "a"),
        "first",
        "q1",
    ),
    "a retry": (Transcript().turn(1).reply("again", "q1"), "first retry", "q1"),
    "a rewind": (two_turns().turn(3, "a1"), "first append rewind", "q1|a1|q3"),
    "a prompt taken back before any call": (
        Transcript().turn(1).user("oops").turn(2, "a1"),
        "first append",
        "q1|a1|q2",
    ),
    "a second root": (two_turns().turn(3, None), "first append first", "q3"),
    "a compaction": (two_turns().compact().turn(3).turn(4), "first append compaction append", "summary|q3|a3|q4"),
    "a summary with no boundary": (
        two_turns().user("summary", None, isCompactSummary=True).turn(3),
        "first append compaction",
        "summary|q3",
    ),
    "preserved messages": (
        two_turns().compact(preservedMessages=KEPT).turn(3),
        "first append compaction",
        "summary|q2|a2|q3",
    ),
    "a preserved segment": (
        two_turns().compact(preservedSegment=SPAN).turn(3),
        "first append compaction",
        "summary|q2|a2|q3",
    ),
    "a path through the preserved tail": (
        two_turns().compact(preservedSegment=SPAN).turn(3, "a2"),
        "first append compaction",
        "summary|q2|a2|q3",
    ),
    "messages preserved before the summary": (
        two_turns().compact(preservedMessages={"anchorUuid": "boundary", "uuids": ["q1", "a1"]}).turn(3),
        "first append compaction",
        "q1|a1|summary|q3",
    ),
    "a microcompaction": (
        two_calls()
        .reply("a")
        .row("system", "micro", subtype="microcompact_boundary", microcompactMetadata={"compactedToolIds": ["t1"]})
        .turn(2)
        .turn(3),
        "first append append rewrite append",
        f"q1|t1|{CLEARED}|t2|out t2|a|q2|a2|q3",
    ),
    "a microcompaction of nothing in the file": (
        two_calls()
        .row("system", "micro", subtype="microcompact_boundary", microcompactMetadata={"compactedToolIds": ["t9"]})
        .reply("a"),
        "first append rewrite",
        "q1|t1|out t1|t2|out t2",
    ),
    "a replacement, which outlasts a rewind": (
        two_calls().reply("a").note("content-replacement", replacements=REPLACED).turn(2).turn(3, "a"),
        "first append append rewrite rewind",
        "q1|t1|short|t2|out t2|a|q3",
    ),
}


@pytest.mark.parametrize(("transcript", "kinds", "last"), CASES.values(), ids=CASES)
def test_contexts_and_edits(tmp_path, transcript, kinds, last):
    log, verdicts = read(transcript.write(tmp_path))
    assert (edits(verdicts), "|".join(context(verdicts[-1])), log.problems) == (kinds, last, [])


def test_rows_written_again_change_nothing(tmp_path):
    transcript = two_turns()
    transcript.rows += transcript.rows[:2]
    _, verdicts = read(transcript.row("progress", "hook").turn(3).write(tmp_path))
    assert edits(verdicts) == "first append append"


def test_positions_count_messages_and_not_rows(tmp_path):
    transcript = Transcript().user("q1").use("t1", "m").use("t2", "m").result("t1").result("t2").reply("a1")
    _, verdicts = read(transcript.turn(2).turn(3, "a1").write(tmp_path))
    assert str(verdicts[-1].edits[0].at) == "messages[4]"


def test_a_long_run_of_held_rows_is_placed(tmp_path):
    transcript = Transcript().turn(1).user("0", "lost")
    for number in range(1, 1500):
        transcript.user(str(number))
    _, verdicts = read(transcript.reply("a2").write(tmp_path))
    assert context(verdicts[-1]) == ["q1", "a1", *map(str, range(1500))]


def test_a_call_starts_when_its_prompt_was_written(tmp_path):
    transcript = Transcript().user("q1").row("attachment", "queued", attachment={"type": "x"}, timestamp=START - 999)
    transcript.clock += 600
    _, (verdict,) = read(transcript.reply("a1").write(tmp_path))
    assert verdict.request.time == START + 1


def test_what_a_reply_reports(tmp_path):
    counts = usage(100, 2000) | {"cache_creation": {"ephemeral_1h_input_tokens": 1500}, "speed": "fast"}
    miss = {"cache_miss_reason": {"type": "tools_changed", "cache_missed_input_tokens": 7}}
    transcript = Transcript().user("q1").reply("a1", message={"usage": counts, "diagnostics": miss}, effort="high")
    request = read(transcript.write(tmp_path))[1][0].request
    assert (request.usage.prompt, request.usage.read, request.usage.long_write) == (2103, 100, 1500)
    assert request.diagnosis == ("tools_changed", 7)
    assert request.settings == (("effort", "high"), ("speed", "fast"))
    assert not request.markers_logged and not request.head.logged


@pytest.mark.parametrize(
    ("extra", "summed"),
    [
        ({"iterations": [{"type": "message"}], "server_tool_use": {"web_search_requests": 0}}, False),
        ({"iterations": [{"type": "message"}] * 2}, True),
        ({"server_tool_use": {"web_search_requests": 1}}, True),
    ],
)
def test_usage_that_adds_up_passes(tmp_path, extra, summed):
    _, (verdict,) = read(Transcript().user("q1").reply("a1", message={"usage": usage(1, 2) | extra}).write(tmp_path))
    assert verdict.request.usage.summed is summed


@pytest.mark.parametrize(
    ("words", "fields", "typed"),
    [
        ("Fix the cart", {}, True),
        ("<div> is broken", {}, True),
        ("Skill text", {"isMeta": True}, False),
        ("What came before", {"isCompactSummary": True}, False),
        ("<task-notification>done", {}, False),
        ("<local-command-stdout>ok", {}, False),
        ("[Request interrupted by user]", {}, False),
    ],
)
def test_only_what_was_typed_is_a_prompt(tmp_path, words, fields, typed):
    _, (verdict,) = read(Transcript().user(words, **fields).reply("a1").write(tmp_path))
    assert verdict.request.history.message.segments[0].is_prompt is typed


def test_null_fields_and_unknown_blocks_read_as_clean(tmp_path):
    nulls = dict.fromkeys(("timestamp", "cwd", "version", "isSidechain", "isMeta", "effort"))
    counts = usage(5000, None) | dict.fromkeys(("cache_creation", "iterations", "server_tool_use"))
    transcript = Transcript().user("q1", **nulls).reply("a1", block={"type": "hologram"}, message={"usage": counts})
    log, verdicts = read(transcript.user("q2").reply("a2", message={"id": None}, requestId="r2").write(tmp_path))
    assert ([each.request.id for each in verdicts], edits(verdicts), log.problems) == (["a1", "r2"], "first append", [])


@pytest.mark.parametrize(
    "damage", [{"usage": usage("many", 1)}, {"usage": usage(-1, 1)}, {"content": 7}, {"content": [text(7)]}]
)
def test_a_damaged_reply_is_reported_and_invents_no_edit(tmp_path, damage):
    log, verdicts = read(Transcript().turn(1).user("q2").reply("a2", message=damage).turn(3).write(tmp_path))
    assert ([problem.line for problem in log.problems], edits(verdicts)) == ([4], "first append")
