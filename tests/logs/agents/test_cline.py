import pytest

from inspector.logs import NotALog, streams_in
from inspector.logs.containers import Refused
from tests.agent_runs import Cline
from tests.agent_runs.reading import edits_in, events_of, logs_in, texts_of, verdicts_in
from tests.agent_runs.story import turn

AGENT = Cline


def test_an_error_that_is_only_shown_is_neither_sent_nor_counted_by_a_compaction(agent, session):
    agent.compact(session, "In short.")
    session.records.insert(1, {"role": "assistant", "content": "Overloaded", "metadata": {"displayOnly": True}})
    turn(agent, session)
    verdicts = verdicts_in(agent.folder)
    assert ([each.edit for each in verdicts], texts_of(verdicts[-1])[0]) == (
        ["first", "append", "compaction"],
        "In short.",
    )


def test_a_compaction_of_messages_that_were_replaced_is_ignored(agent, session):
    turn(agent, session, "Undone.")
    context = list(session.context)
    agent.compact(session, "In short.")
    session.context = context
    agent.undo(session)
    turn(agent, session)
    turn(agent, session, "Again.")
    assert edits_in(agent.folder) == ["first", "append", "append", "append"]


def test_a_compaction_whose_document_was_replaced_is_told_by_the_prompt(agent, session):
    agent.reply(session, "Reading.", ("read", {}, "long " * 9000))
    agent.reply(session, "Read.")
    for summary in ("First.", "Second."):
        agent.compact(session, summary)
        turn(agent, session)
        turn(agent, session, "Again.")
    assert edits_in(agent.folder)[4:] == ["compaction", "append"] * 2


def test_a_change_of_mode_is_an_event(agent, session):
    agent.tick()
    agent.log_prompt(session, "Plan it.", mode="plan")
    agent.reply(session, "A plan.")
    assert events_of(verdicts_in(agent.folder)) == [[], [], ["mode_changed"]]


def test_results_after_the_one_marker_are_unmarked(agent):
    session = agent.start("Title")
    agent.ask(session, "Read it all.")
    for name in "abc":
        agent.reply(session, "Reading.", ("read", {}, name * 20_000))
    first, *later = (record["metrics"] for record in session.records if "metrics" in record)
    for metrics in later:
        metrics |= {"cacheReadTokens": first["inputTokens"], "cacheWriteTokens": 0}
    agent.save(session)
    assert [verdict.cause for verdict in verdicts_in(agent.folder)] == [None, None, "unmarked"]


def test_a_half_written_document_is_waited_for(agent, session):
    (log,) = logs_in(agent.folder)
    list(log.read())
    agent.path(session).write_text(agent.path(session).read_text()[:900])
    assert (log.outdated(), list(log.read())) == (False, [])
    turn(agent, session)
    assert (log.outdated(), len(list(log.read())), log.problems) == (False, 1, [])


def test_another_programs_document_is_not_parsed(tmp_path):
    (tmp_path / "other.json").write_text('{"version": 1, "started_at": 0, "origin": {}, "messages": [{"role": "us')
    with pytest.raises(NotALog) as reason:
        streams_in(str(tmp_path / "other.json"))
    assert not isinstance(reason.value, Refused)
