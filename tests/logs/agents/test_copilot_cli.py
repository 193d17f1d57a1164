from tests.agent_runs import CopilotCli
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
from tests.agent_runs.story import tell, turn

AGENT = CopilotCli


def test_an_earlier_release_has_its_counts_from_the_database(agent):
    agent.logs_usage_events = False
    tell(agent)
    assert usage_of(verdicts_in(agent.folder)) == usage_due(agent)


def test_without_either_a_call_has_no_usage_until_its_row_comes(agent, session):
    agent.logs_usage_events = False
    turn(agent, session)
    agent.database.executescript("""
        CREATE TEMP TABLE late AS SELECT * FROM assistant_usage_events WHERE id = 3;
        DELETE FROM assistant_usage_events WHERE id = 3""")
    (log,) = logs_in(agent.folder)
    assert [verdict.request.usage is None for verdict in log.read()] == [False, False, True]
    agent.database.execute("INSERT INTO assistant_usage_events SELECT * FROM late")
    assert (list(log.read()), log.outdated()) == ([], True)


def test_without_the_database_a_rewound_call_is_not_seen(agent, session):
    turn(agent, session, "Undone.")
    agent.undo(session)
    turn(agent, session)
    assert edits_in(agent.folder / "session-state") == ["first", "append", "append"]


def test_a_rewound_subagent_and_compaction_are_still_paid_for(agent, session):
    agent.ask(session, "Undone.")
    agent.reply(session, "Asking a helper.")
    turn(agent, agent.start("Helper", parent=session))
    agent.compact(session, "In short.")
    agent.reply(session, "After the summary.")
    agent.undo(session)
    turn(agent, session)
    verdicts = verdicts_in(agent.folder)
    assert (usage_of(verdicts), verdicts[-1].edit) == (usage_due(agent), "rewind")


def test_messages_that_come_during_a_compaction_are_kept(agent, session):
    agent.add(session, "session.compaction_start")
    turn(agent, session, "Meanwhile.")
    agent.add(session, "session.compaction_complete", success=True, summaryContent="In short.")
    turn(agent, session)
    last = verdicts_in(agent.folder)[-1]
    own_words = [text for text in texts_of(last)[1:] if not text.startswith("<current")]
    assert (last.edit, own_words) == ("compaction", ["In short.", "Meanwhile.", "Done: Meanwhile.", "Go on."])


def test_a_failed_compaction_changes_nothing(agent, session):
    agent.add(session, "session.compaction_complete", success=False, error="Overloaded")
    turn(agent, session)
    assert edits_in(agent.folder) == ["first", "append", "append"]


def test_a_changed_system_prompt_is_an_edit_and_a_repeated_one_is_not(agent, session):
    for content in ("You are a coding agent in a terminal.", "You are a coding agent."):
        agent.add(session, "system.message", role="system", content=content)
        turn(agent, session)
    assert edits_in(agent.folder)[2:] == ["append", "system"]


def test_a_restart_and_other_tools_are_events(agent, session):
    for tool_tokens in (900, 950):
        agent.add(session, "session.shutdown")
        assert activities_in(agent.folder) == ["ended"]
        agent.add(session, "session.resume")
        call = agent.calls[-1]._replace(start=agent.tick(), output=tool_tokens)
        agent.log_reply(session, call, "Back.", None, toolTokenCount=tool_tokens)
    assert events_of(verdicts_in(agent.folder))[2:] == [["restart"], ["restart", "tools_changed"]]


def test_a_call_for_another_purpose_is_a_side_call(agent, session):
    usage = {"inputTokens": 300, "interactionType": "conversation-sampling"}
    agent.add(session, "session.usage_record", usage=usage)
    assert verdicts_in(agent.folder)[-1].request.thread.parent


def test_an_error_with_a_status_is_a_failed_call(agent, session):
    agent.tick()
    agent.add(session, "session.error", statusCode=429)
    agent.add(session, "session.error", message="No such file")
    assert [verdict.request.status for verdict in verdicts_in(agent.folder)] == [None, None, 429]


def test_a_cleared_context_starts_a_conversation(agent, session):
    agent.add(session, "session.context_cleared")
    turn(agent, session)
    turn(agent, session, "Again.")
    assert edits_in(agent.folder) == ["first", "append"] * 2


def test_a_database_without_usage_is_no_problem(agent, session):
    agent.database.execute("DROP TABLE assistant_usage_events")
    assert usage_of(verdicts_in(agent.folder)) == usage_due(agent)
