"""One story, written by each of the agents that `tests.agent_runs` stands in for."""

import json

import pytest

from inspector.logs import default_folders, load_text
from inspector.tracker.reports import row
from tests.agent_runs import AGENTS, SAMPLED
from tests.agent_runs.agent import PROJECT
from tests.agent_runs.reading import activities_in, files_in, logs_in, usage_due, usage_of, verdicts_in
from tests.agent_runs.story import steps, tell
from tests.make_samples import FOLDER
from tests.sample_shop import PROMPTS
from tests.watch.logs import run


@pytest.fixture(params=AGENTS.values(), ids=AGENTS)
def agent(request, home):
    with request.param(home / request.param.home_folder) as agent:
        yield agent


@pytest.fixture
def verdicts(agent):
    tell(agent)
    return verdicts_in(agent.folder)


def rows_of(verdicts):
    return [row(verdict) | {"file": None} for verdict in verdicts]


def test_each_call_is_found_once_with_its_usage(agent, verdicts):
    assert usage_of(verdicts) == usage_due(agent)
    assert {verdict.request.model for verdict in verdicts} == {agent.model}
    assert {(each.request.thread.agent, each.request.thread.project) for each in verdicts} == {(agent.name, PROJECT)}


def test_the_undo_the_prune_and_the_compaction_are_named(agent, verdicts):
    main = [verdict for verdict in verdicts if verdict.conversation == verdicts[0].conversation]
    undo = ["append", "rewind"] if agent.keeps_undone_calls else ["append"]
    prune = "rewrite" if agent.prunes else "append"
    assert [verdict.edit for verdict in main] == ["first", "append", "append", *undo, prune, "compaction"]
    assert [verdict.cause for verdict in main if verdict.edit == "append" and verdict.cause] == []


def test_a_subagent_and_a_summariser_belong_to_their_session(agent, verdicts):
    children = [verdict for verdict in verdicts if verdict.request.thread.parent]
    assert {verdict.request.thread.parent for verdict in children} == {verdicts[0].request.thread.id}
    assert [verdict.edit for verdict in children] == ["first", "append", "first"][: 2 + agent.logs_summariser]
    assert load_text(children[0].request.thread.title) == "Find coupons"


def test_a_fork_follows_its_origin(verdicts):
    origin, fork = verdicts[0].request.thread, verdicts[-1].request.thread
    assert (fork.forked_from, fork.parent) == (origin.id, None)
    assert fork.id != origin.id
    assert [(verdict.edit, verdict.cause) for verdict in verdicts[-2:]] == [("append", None)] * 2


def test_the_title_and_every_text_can_be_fetched_again(verdicts):
    assert load_text(verdicts[0].request.thread.title) == PROMPTS["bug"]
    segments = {node.segment for verdict in verdicts for node in verdict.served.tip.after(0)}
    lost = [each.preview for each in segments if load_text(each) is None]
    assert [text for text in lost if "not logged" not in text and "no longer in the log" not in text] == []


def test_a_session_works_until_its_reply_calls_no_tool(agent):
    session = agent.start("Title")
    agent.ask(session, "Look.")
    agent.reply(session, "Looking.", ("read", {}, "Some text"))
    assert activities_in(agent.folder) == ["working"]
    agent.reply(session, "Done.")
    assert activities_in(agent.folder) == ["waiting"]


def test_following_step_by_step_ends_as_reading_at_once(agent):
    followed, seen = None, []
    for _ in steps(agent):
        (fresh,) = logs_in(agent.folder)
        if followed is None or followed.outdated() or len(fresh.streams) != len(followed.streams):
            followed, seen = fresh, []
        seen += followed.read()
        assert usage_of(seen) == usage_due(agent)
    assert rows_of(seen) == rows_of(verdicts_in(agent.folder))


def test_an_ordinary_turn_is_read_on_and_not_anew(agent):
    session = agent.start("Title")
    agent.ask(session, "Begin.")
    agent.reply(session, "Begun.")
    (log,) = logs_in(agent.folder)
    list(log.read())
    for step, calls in (
        (lambda: agent.ask(session, "Look."), 0),
        (lambda: agent.reply(session, "Looking.", ("read", {}, "Some text")), 1),
        (lambda: agent.reply(session, "Done."), 1),
    ):
        step()
        assert (log.outdated(), len(list(log.read()))) == (False, calls)


def test_it_is_found_with_no_path(capsys, agent):
    tell(agent)
    status, out, err = run(capsys, "report", "--all", "--json")
    prompts = sorted(json.loads(line)["prompt"] for line in out.splitlines())
    assert (status, err, prompts) == (0, "", sorted(call.prompt for call in agent.calls))


@pytest.mark.parametrize(
    ("name", "variable", "value", "folder"),
    [
        ("opencode", "XDG_DATA_HOME", "data", "data/opencode"),
        ("opencode", "OPENCODE_DB", "work/opencode.db", "work"),
        ("kilo", "KILO_DB", "work/kilo.db", "work"),
        ("gemini-cli", "GEMINI_CLI_HOME", "work", "work/.gemini"),
        ("gemini-cli", "UNRELATED", "", ".cache/.gemini"),
        ("openclaw", "OPENCLAW_STATE_DIR", "work", "work"),
        ("openclaw", "OPENCLAW_HOME", "work", "work/.openclaw"),
        ("openclaw", "UNRELATED", "", ".openclaw-work"),
        ("openclaw", "UNRELATED", "", ".clawdbot"),
        ("copilot-cli", "COPILOT_HOME", "work", "work"),
        ("qwen-code", "QWEN_HOME", "work", "work"),
        ("qwen-code", "QWEN_RUNTIME_DIR", "work", "work"),
        ("cline", "CLINE_DIR", "work", "work/data/sessions"),
        ("cline", "CLINE_DATA_DIR", "work", "work/sessions"),
        ("cline", "CLINE_SESSION_DATA_DIR", "work", "work"),
    ],
)
def test_it_is_found_where_a_variable_or_a_profile_moves_it(capsys, monkeypatch, home, name, variable, value, folder):
    monkeypatch.setenv(variable, str(home / value))
    with AGENTS[name](home / folder) as agent:
        tell(agent)
    assert len(run(capsys, "report", "--all", "--json")[1].splitlines()) == len(agent.calls)


@pytest.mark.parametrize(
    "secret",
    [
        ".local/share/opencode/auth.json",
        ".gemini/oauth_creds.json",
        ".openclaw/agents/main/agent/auth-profiles.json",
        ".copilot/config.json",
        ".qwen/oauth_creds.json",
        ".cline/data/settings/providers.json",
    ],
)
def test_no_folder_with_credentials_is_looked_through(home, secret):
    (home / secret).parent.mkdir(parents=True)
    assert [folder for folder in default_folders() if (home / secret).is_relative_to(folder)] == []


@pytest.mark.parametrize("name", SAMPLED)
def test_a_sample_is_what_its_script_writes(tmp_path, name):
    with SAMPLED[name](tmp_path) as agent:
        tell(agent)
    written, kept = ([path.relative_to(each) for path in files_in(each)] for each in (tmp_path, FOLDER / name))
    assert written == kept, "run python -m tests.agent_runs"
    assert rows_of(verdicts_in(tmp_path)) == rows_of(verdicts_in(FOLDER / name)), "run python -m tests.agent_runs"
