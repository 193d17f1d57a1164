import pytest

from inspector.logs import load_text
from tests.agent_runs import QwenCode
from tests.agent_runs.gemini_cli import result_part
from tests.agent_runs.reading import edits_in, usage_due, usage_of, verdicts_in
from tests.agent_runs.story import turn

AGENT = QwenCode


def test_an_error_is_a_failed_call(agent, session):
    error = {"event.name": "qwen-code.api_error", "status_code": 429, "prompt_id": "x########2"}
    agent.add(session, "system", subtype="ui_telemetry", systemPayload={"uiEvent": error})
    assert [verdict.request.status for verdict in verdicts_in(agent.folder)] == [None, None, 429]


def test_a_reply_without_telemetry_is_a_call_with_its_records_id(agent, session):
    agent.report = lambda *arguments: None
    turn(agent, session)
    last = verdicts_in(agent.folder)[-1]
    assert (last.edit, last.request.id, last.served.prompt) == (
        "append",
        session.records[-1]["uuid"],
        agent.calls[-1].prompt,
    )


def test_a_subagent_without_a_file_still_has_its_calls(agent, session):
    helper = agent.start("Remember", parent=session)
    turn(agent, helper)
    turn(agent, helper, "More.")
    agent.path(helper).unlink()
    verdicts = verdicts_in(agent.folder)
    assert (usage_of(verdicts), [each.edit for each in verdicts[2:]]) == (usage_due(agent), ["first", "append"])


def test_a_compression_that_keeps_the_opening_is_a_prune(agent, session):
    history = [record["message"] for record in session.records if "message" in record]
    history[2] = {"role": "user", "parts": [result_part(session.tools[0], "[cleared]")]}
    agent.add(session, "system", subtype="chat_compression", systemPayload={"compressedHistory": history})
    turn(agent, session)
    assert edits_in(agent.folder)[-1] == "rewrite"


def test_a_rewind_to_before_a_compaction_is_no_compaction(agent, session):
    turn(agent, session, "Undone.")
    agent.compact(session, "In short.")
    agent.undo(session)
    turn(agent, session)
    assert edits_in(agent.folder)[-1] == "rewind"


def test_an_automatic_summary_is_a_side_call(agent, session):
    agent.tick()
    call = agent.calls[-1]._replace(id="summary", start=agent.now)
    agent.report(session, call, f"{session.id}########2", response_text="<state_snapshot>x</state_snapshot>")
    assert verdicts_in(agent.folder)[-1].request.thread.parent


@pytest.mark.parametrize(("output", "total"), [(44, 51), (51, 51)], ids=["apart", "included"])
def test_reasoning_counts_once_as_output(agent, session, output, total):
    call = agent.calls[-1]._replace(start=agent.tick(), output=output)
    agent.report(session, call, "x########2", thoughts_token_count=7, total_token_count=call.prompt + total)
    assert verdicts_in(agent.folder)[-1].request.usage.output == 51


def test_a_fork_of_a_fork_leaves_each_call_with_the_session_that_made_it(agent, session):
    fork = agent.fork(session)
    turn(agent, fork)
    second = agent.fork(fork)
    turn(agent, second, "Further.")
    agent.path(second).rename(agent.path(second).with_name("0 sorts first.jsonl"))
    threads = [verdict.request.thread for verdict in verdicts_in(agent.folder)]
    names = [f"qwen {each.id}" for each in (session, fork, second)]
    assert [(each.id, each.forked_from) for each in threads[1:]] == [*zip(names, [None, *names], strict=False)]


def test_the_users_title_replaces_the_first_prompt(agent, session):
    agent.add(session, "system", subtype="custom_title", systemPayload={"customTitle": "Cart"})
    turn(agent, session)
    assert load_text(verdicts_in(agent.folder)[-1].request.thread.title) == "Cart"


@pytest.mark.parametrize(
    ("text", "share"),
    [("<analysis>The user asked for...[truncated]", 1), ('{"next_speaker": "user"}', 0.2)],
    ids=["cut summary", "next speaker"],
)
def test_a_side_call_with_the_turns_prompt_id_is_no_break(agent, session, text, share):
    last = agent.calls[-1]
    call = last._replace(id="side", start=agent.tick(), prompt=int(last.prompt * share), read=0)
    agent.report(session, call, f"{session.id}########1", response_text=text)
    turn(agent, session)
    side, after = verdicts_in(agent.folder)[2:]
    assert (bool(side.request.thread.parent), side.cause, after.edit) == (True, None, "append")
