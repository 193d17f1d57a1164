import pytest

from inspector.logs import load_text
from tests.agent_runs import OpenCode, OpenCode2
from tests.agent_runs.reading import (
    activities_in,
    edits_in,
    events_of,
    logs_in,
    texts_of,
    usage_due,
    usage_of,
    verdicts_in,
)
from tests.agent_runs.story import turn

AGENT = OpenCode
REFUSAL = {"name": "APIError", "data": {"statusCode": 429}}
ABORT = {"name": "MessageAbortedError", "data": {}}


def end_with(agent, session, error, parts=()):
    start = agent.tick()
    message_id, message = agent.begin_reply(session, start, parts, error=error)
    agent.save_message(session, message_id, message | {"time": {"created": start, "completed": agent.tick()}})


def test_a_reply_is_waited_for_and_one_that_a_crash_left_is_passed(agent, session):
    (log,) = logs_in(agent.folder)
    assert len(list(log.read())) == 2
    agent.ask(session, "Go on.")
    agent.begin_reply(session, agent.tick())
    assert (list(log.read()), [activity for _, activity in log.sessions()]) == ([], ["working"])
    turn(agent, session, "Again.")
    assert (log.outdated(), [verdict.edit for verdict in log.read()]) == (False, ["append"])


def test_what_a_turn_changed_on_disk_outdates_nothing(agent, session):
    (log,) = logs_in(agent.folder)
    list(log.read())
    agent.tick()
    prompt_id, prompt, _ = session.records[0]
    agent.save_message(session, prompt_id, prompt | {"summary": {"diffs": [{"file": "cart.py"}]}})
    assert (log.outdated(), len(verdicts_in(agent.folder))) == (False, 2)


def test_a_refused_call_is_listed_and_its_reply_is_never_sent(agent, session):
    agent.ask(session, "Go on.")
    end_with(agent, session, REFUSAL, [{"type": "text", "text": "Half a"}])
    assert activities_in(agent.folder) == ["waiting"]
    turn(agent, session, "Again.")
    *_, refused, last = verdicts_in(agent.folder)
    assert (refused.request.status, last.edit, texts_of(last)[-2:]) == (429, "append", ["Go on.", "Again."])


@pytest.mark.parametrize(
    ("kind", "sent"), [("text", ["Go on.", "Half a", "Again."]), ("reasoning", ["Go on.", "Again."])]
)
def test_an_aborted_reply_is_no_call_and_is_sent_if_it_said_something(agent, session, kind, sent):
    agent.ask(session, "Go on.")
    end_with(agent, session, ABORT, [{"type": kind, "text": "Half a"}])
    turn(agent, session, "Again.")
    verdicts = verdicts_in(agent.folder)
    assert (len(verdicts), texts_of(verdicts[-1])[-len(sent) :]) == (3, sent)


def test_a_compaction_sends_its_summary_before_the_turns_that_it_keeps(agent, session):
    turn(agent, session, "Kept.")
    call = agent.calls[-1]._replace(start=agent.tick())
    agent.log_compaction(session, call, "In short.", tail_start=session.records[-2][0])
    turn(agent, session, "Next.")
    assert texts_of(verdicts_in(agent.folder)[-1]) == [
        *("What did we do so far?", "In short.", "Kept.", "Done: Kept.", "Next."),
    ]


def test_undoing_a_compaction_brings_the_history_back(agent, session):
    kept = len(session.records)
    agent.compact(session, "In short.")
    turn(agent, session)
    agent.tick()
    agent.log_undo(session, session.records[kept:])
    turn(agent, session, "Instead.")
    last = verdicts_in(agent.folder)[-1]
    assert (last.edit, texts_of(last)[0], texts_of(last)[-2:]) == (
        "rewind",
        "Read the cart.",
        ["It adds up.", "Instead."],
    )


def test_one_undo_within_another_keeps_every_call(agent, session):
    turn(agent, session, "Outer.")
    outer = session.turn
    turn(agent, session, "Inner.")
    agent.undo(session)
    turn(agent, session, "Second.")
    session.turn = outer
    agent.undo(session)
    turn(agent, session, "Last.")
    verdicts = verdicts_in(agent.folder)
    assert usage_of(verdicts) == usage_due(agent)
    assert [texts_of(verdict)[5:] for verdict in verdicts[-2:]] == [["Outer.", "Done: Outer.", "Second."], ["Last."]]


def test_without_the_event_tables_an_undone_call_is_not_seen(agent, session):
    turn(agent, session, "Undone.")
    agent.undo(session)
    turn(agent, session)
    agent.database.executescript("DROP TABLE event; DROP TABLE event_sequence")
    assert edits_in(agent.folder) == ["first", "append", "append"]


def test_a_fork_whose_origin_is_gone_has_all_its_calls(agent, session):
    turn(agent, agent.fork(session))
    agent.database.execute("DELETE FROM session WHERE id = ?", (session.id,))
    assert usage_of(verdicts_in(agent.folder)) == usage_due(agent)


def test_a_change_of_agent_is_an_event(agent, session):
    agent.ask(session, "Plan.")
    agent.log_reply(
        session, agent.calls[-1]._replace(start=agent.tick()), "A plan.", None, agent="plan", variant="high"
    )
    verdicts = verdicts_in(agent.folder)
    assert (events_of(verdicts), verdicts[-1].request.settings) == ([[], [], ["mode_changed"]], (("effort", "high"),))


def test_the_first_prompt_is_the_title_until_there_is_one(agent):
    turn(agent, agent.start("New session - 2026-12-01T09:00:00.000Z"), "Fix the cart.")
    assert load_text(verdicts_in(agent.folder)[0].request.thread.title) == "Fix the cart."


def test_zero_writes_are_unknown_from_a_model_that_never_reports_any(agent):
    session = agent.start("Title")
    turn(agent, session)
    agent.database.execute("UPDATE message SET data = json_set(data, '$.tokens.cache.write', 0, '$.tokens.input', 900)")
    assert verdicts_in(agent.folder)[0].request.usage.write is None


def test_a_session_in_the_tables_of_both_versions_is_read_once(agent, session):
    turn(agent, agent.start("Only in version 1"))
    with OpenCode2(agent.folder) as upgraded:
        upgraded.now, upgraded.session_id = agent.now, lambda: session.id
        turn(upgraded, upgraded.start("Title"))
    assert [verdict.request.thread.agent for verdict in verdicts_in(agent.folder)] == ["OpenCode", "OpenCode 2"]
