import pytest

from tests.agent_runs import OpenCode2
from tests.agent_runs.reading import edits_in, logs_in, texts_of, verdicts_in
from tests.agent_runs.story import turn

AGENT = OpenCode2


def add(agent, session, kind, **fields):
    return agent.add(session, kind, {"time": {"created": agent.tick(), "completed": agent.now}} | fields)


@pytest.mark.parametrize(
    ("kind", "fields", "sent"),
    [
        ("system", {"text": "Instructions changed."}, ["Instructions changed."]),
        ("synthetic", {"text": "Carry on."}, ["Carry on."]),
        ("shell", {"command": "ls", "output": {"output": "cart.py"}}, ["ls cart.py"]),
        ("shell", {"command": "ls", "metadata": {"background": True}}, []),
        ("model-switched", {"model": {"id": "other"}}, []),
        ("novel", {"text": 7}, []),
        ("compaction", {"status": "failed", "error": {"type": "aborted"}}, []),
    ],
)
def test_other_rows_are_appended_or_not_sent(agent, session, kind, fields, sent):
    add(agent, session, kind, **fields)
    turn(agent, session)
    last = verdicts_in(agent.folder)[-1]
    assert (last.edit, texts_of(last)[5:]) == ("append", [*sent, "Go on."])


def test_blocks_are_read_from_their_own_table_where_it_has_them(agent, session):
    agent.insert("session_part", message_id=session.records[-1][0], ordinal=0, data={"type": "text", "text": "Apart."})
    turn(agent, session)
    assert texts_of(verdicts_in(agent.folder)[-1])[-2:] == ["Apart.", "Go on."]


@pytest.mark.parametrize(
    ("error", "statuses"), [({"type": "provider", "status": 529}, [529]), ({"type": "aborted"}, [])]
)
def test_a_refused_call_is_listed_and_an_aborted_one_is_not(agent, session, error, statuses):
    add(agent, session, "assistant", error=error)
    assert [verdict.request.status for verdict in verdicts_in(agent.folder)[2:]] == statuses


def test_a_running_compaction_is_waited_for(agent, session):
    (log,) = logs_in(agent.folder)
    row_id = add(agent, session, "compaction", status="running", summary="In")
    list(log.read())
    finished = {"status": "completed", "summary": "In short.", "metadata": {"keepID": session.records[0][0]}}
    agent.save("session_message", row_id, {"time": {"created": agent.tick()}} | finished)
    turn(agent, session)
    assert (log.outdated(), [verdict.edit for verdict in log.read()]) == (False, ["compaction"])


def test_a_fork_from_an_earlier_turn_is_a_rewind_of_its_origin(agent, session):
    turn(agent, session, "Left behind.")
    del session.records[session.turn[1] :]
    turn(agent, agent.fork(session))
    assert edits_in(agent.folder) == ["first", "append", "append", "rewind"]
