import pytest

from tests.agent_runs import AGENTS
from tests.agent_runs.reading import usage_due, usage_of, verdicts_in
from tests.agent_runs.story import turn


@pytest.fixture(params=AGENTS.values(), ids=list(AGENTS))
def agent(request, tmp_path):
    with request.param(tmp_path) as agent:
        yield agent


def later_edits(agent):
    """Of the main conversations' calls after the first turn. Every call must count once."""
    verdicts = verdicts_in(agent.folder)
    assert usage_of(verdicts) == usage_due(agent)
    return [verdict.edit for verdict in verdicts[2:] if not verdict.request.thread.parent]


def test_each_of_several_forks_follows_its_own_origin(agent, session):
    first = agent.fork(session)
    turn(agent, first, "In the fork.")
    turn(agent, session, "In the origin.")
    turn(agent, agent.fork(session), "In its second fork.")
    turn(agent, agent.fork(first), "In the fork's fork.")
    assert later_edits(agent) == ["append"] * 4


def test_a_fork_of_an_unused_fork_follows_the_origin(agent, session):
    turn(agent, agent.fork(agent.fork(session)))
    assert later_edits(agent) == ["append"]


def test_a_fork_right_after_a_compaction_shows_it(agent, session):
    agent.compact(session, "In short.")
    turn(agent, agent.fork(session))
    assert later_edits(agent) == ["compaction"]


@pytest.mark.parametrize("compacts_again", [False, True])
def test_a_fork_does_not_repeat_an_earlier_compaction(agent, session, compacts_again):
    agent.compact(session, "In short.")
    turn(agent, session)
    fork = agent.fork(session)
    turn(agent, fork, "In the fork.")
    if compacts_again:
        agent.compact(fork, "Shorter.")
    turn(agent, fork, "Again.")
    assert later_edits(agent) == ["compaction", "append", "compaction" if compacts_again else "append"]
