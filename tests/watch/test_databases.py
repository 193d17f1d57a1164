"""Each session of a database is a log of its own, in the index and on the screen."""

import json
import sqlite3
from contextlib import closing

import pytest

from inspector.scan import batch
from inspector.scan.index import index_path
from inspector.watch import Listed
from inspector.watch.file_events import POLL_SECONDS
from tests.agent_runs import OpenCode
from tests.watch.logs import run


def turn(agent, session):
    agent.ask(session, "And then?")
    agent.reply(session, "Then this.")


@pytest.fixture
def agent(tmp_path):
    with OpenCode(tmp_path) as agent:
        for title in ("One", "Two", "Three"):
            turn(agent, agent.start(title))
        yield agent


def test_a_change_in_one_session_costs_a_report_that_session(capsys, agent, monkeypatch):
    run(capsys, "report", agent.folder, "--json")
    read, names = batch.run, []
    monkeypatch.setattr(batch, "run", lambda job, *more: names.append(job.streams[0].part) or read(job, *more))
    turn(agent, agent.sessions[1])
    rows = [json.loads(line) for line in run(capsys, "report", agent.folder, "--json")[1].splitlines()]
    assert names == [agent.sessions[1].id] and len(rows) == 4
    assert {row["file"] for row in rows} == {f"opencode.db#{each.id}" for each in agent.sessions}


def test_the_index_forgets_a_deleted_session(capsys, agent):
    run(capsys, "report", agent.folder)
    agent.database.execute("DELETE FROM session WHERE id = ?", (agent.sessions[0].id,))
    run(capsys, "report", agent.folder)
    with closing(sqlite3.connect(index_path())) as index:
        assert {part for (part,) in index.execute("SELECT part FROM results")} == {s.id for s in agent.sessions[1:]}


@pytest.mark.parametrize("named", ["folder", "database_path"])
def test_a_commit_to_the_write_ahead_log_updates_only_its_session(agent, step, named):
    screen = step.start(getattr(agent, named))
    step.until(lambda: screen.counts == [1, 1, 1] and screen.progress.done == screen.progress.total)
    before, seen = agent.database_path.stat().st_mtime_ns, len(screen.events)
    turn(agent, agent.sessions[0])
    step.until(lambda: screen.counts == [2, 1, 1])
    changed = {name for event in screen.events[seen:] if isinstance(event, Listed) for name in event.changed}
    assert agent.database_path.stat().st_mtime_ns == before
    assert f"{agent.database_path}#{agent.sessions[1].id}" not in changed | step.loop._logs.followed.keys()
    assert step.loop._changes.seconds_to_wait == POLL_SECONDS


def test_a_database_that_is_named_before_it_exists_is_found(tmp_path, watch):
    screen = watch(tmp_path / "opencode.db")
    screen.lists()
    with OpenCode(tmp_path) as agent:
        turn(agent, agent.start("One"))
        screen.lists(1)


def test_an_agents_own_database_with_no_session_is_a_problem_only_if_it_is_named(capsys, home):
    with OpenCode(home / OpenCode.home_folder) as agent:
        assert "not read" not in run(capsys, "report", "--all")[2]
        assert "not read" in run(capsys, "report", agent.database_path)[2]
