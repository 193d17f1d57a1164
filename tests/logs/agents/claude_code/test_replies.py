import pytest

from inspector.logs import Log
from tests.claude_code import FORK, MODEL, Transcript, context, edits, read, settled, streams, usage, use


def line(transcript, uuid, counts, call="m", block=None, request=None, **message):
    return transcript.reply(uuid, block=block, message={"id": call, "usage": counts} | message, requestId=request)


def output(tokens):
    return usage(20_000, 50) | {"output_tokens": tokens}


def relayed(transcript, calls, start=20_000):
    """Every reply has one id, two lines and a tool call."""
    for number in range(calls):
        counts, call = usage(start + number * 100, 100), f"{transcript.last}.t"
        line(transcript, f"{call}ext", counts, "relay")
        line(transcript, call, counts, "relay", use(call)).result(call)
    return transcript


@pytest.mark.parametrize("outputs", [(1, 1, 90), (90, 1), (90, 90)])
def test_a_reply_has_its_largest_output(tmp_path, outputs):
    transcript = Transcript().user("q1")
    for number, tokens in enumerate(outputs):
        line(transcript, f"line {number}", output(tokens))
    _, (verdict,) = read(transcript.write(tmp_path))
    assert (verdict.request.usage.output, verdict.request.source.line) == (90, 2)


@pytest.mark.parametrize("request_id", ["r", None])
def test_where_lines_disagree_the_last_holds(tmp_path, request_id):
    transcript = line(Transcript().turn(1).user("q2"), "begun", output(500), request=request_id)
    line(transcript, "ended", usage(0, 20_100) | {"output_tokens": 9}, request=request_id, model="claude-opus-4-8")
    _, (_, verdict) = read(transcript.write(tmp_path))
    request = verdict.request
    assert (request.model, request.usage.read, request.usage.output, verdict.cause) == (
        "claude-opus-4-8",
        0,
        9,
        "model",
    )


def test_a_last_line_without_usage_takes_nothing_away(tmp_path):
    transcript = line(line(Transcript().user("q1"), "a", output(5)), "b", {"input_tokens": 0})
    _, (verdict,) = read(transcript.write(tmp_path))
    assert verdict.request.usage.read == 20_000


def test_one_id_for_every_reply_is_not_one_call(tmp_path):
    _, verdicts = read(relayed(Transcript().user("q1"), 3).write(tmp_path))
    assert edits(verdicts) == "first append append"
    assert len(context(verdicts[-1])) == 7


def test_one_id_across_a_subagent_and_a_fork(tmp_path):
    main = relayed(Transcript().user("q1"), 2)
    helper = relayed(Transcript(at=20, agentId="helper", isSidechain=True).user("task"), 2)
    fork = relayed(main.fork().user("q2"), 1, start=20_200)
    _, verdicts = read(*(each.write(tmp_path) for each in (main, helper, fork)))
    threads = [verdict.request.thread.id.rpartition("/")[2] for verdict in verdicts]
    assert (len(threads), threads.count("helper"), threads.count(FORK)) == (5, 2, 1)


def test_a_subagents_copy_under_a_new_uuid_counts_once(tmp_path):
    main = line(Transcript().user("q1"), "a1", output(5), request="r")
    helper = line(Transcript(at=20, agentId="helper", isSidechain=True).user("again"), "copy", output(5), request="r")
    _, verdicts = read(main.write(tmp_path), helper.turn(2).write(tmp_path))
    assert [verdict.request.id for verdict in verdicts] == ["m", "a2"]


def test_an_unfinished_reply_is_pending_until_its_last_line(tmp_path):
    transcript = Transcript().user("q1").reply("a1", message={"stop_reason": "end_turn"}).user("q2")
    log = Log(streams(line(transcript, "begun", output(1)).write(tmp_path)))
    verdicts = list(log.read())
    assert [verdict.request.pending for verdict in verdicts] == [False, True]
    line(transcript, "ended", output(90), stop_reason="end_turn").write(tmp_path)
    last = settled([*verdicts, *log.read()])[1].request
    assert (last.pending, last.usage.output, log.outdated()) == (False, 90, False)


def test_an_interrupted_reply_is_not_left_pending(tmp_path):
    transcript = Transcript().user("q1").reply("a1", message={"stop_reason": "end_turn"}).turn(2)
    log = Log(streams(transcript.user("[Request interrupted by user]").write(tmp_path)))
    assert [verdict.request.pending for verdict in log.read()] == [False, False]


@pytest.mark.parametrize(("tokens", "outdated"), [(1, False), (90, True)])
def test_a_line_that_changes_a_call_already_given_outdates_the_log(tmp_path, tokens, outdated):
    transcript = line(Transcript().user("q1"), "begun", output(1))
    log = Log(streams(transcript.write(tmp_path)))
    assert [verdict.request.model for verdict in log.read()] == [MODEL]
    line(transcript, "ended", output(tokens)).write(tmp_path)
    assert (list(log.read()), log.outdated()) == ([], outdated)


def test_one_request_id_for_every_reply_is_not_one_call(tmp_path):
    transcript = relayed(Transcript().user("q1"), 3)
    for row in transcript.rows:
        row["requestId"] = "relay"
    assert edits(read(transcript.write(tmp_path))[1]) == "first append append"


@pytest.mark.parametrize("last", [{"stop_reason": "tool_use"}, {"model": "claude-opus-4-8"}])
def test_a_last_line_after_a_result_still_holds(tmp_path, last):
    transcript = line(Transcript().user("q1"), "t1", {"input_tokens": 19_000}, block=use("t1")).result("t1")
    _, (verdict,) = read(line(transcript, "t2", output(90), block=use("t2"), **last).write(tmp_path))
    assert verdict.request.usage.read == 20_000
