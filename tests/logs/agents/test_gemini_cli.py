import json
from hashlib import sha256

import pytest

from inspector.logs import load_text
from tests.agent_runs import GeminiCli
from tests.agent_runs.agent import PROJECT
from tests.agent_runs.gemini_cli import result_part
from tests.agent_runs.reading import edits_in, events_of, texts_of, usage_due, usage_of, verdicts_in
from tests.agent_runs.story import turn

AGENT = GeminiCli


def as_parts(message):
    """A reply as a resume spells it."""
    if message["type"] != "gemini":
        return message
    calls = [
        {"functionCall": {key: call[key] for key in ("id", "name", "args")}} for call in message.get("toolCalls", ())
    ]
    parts = [{"text": "**Plan**", "thought": True}, {"text": message["content"] + "\n"}, *calls]
    return {"id": message["id"], "type": "gemini", "content": parts}


RESUMES = {
    "patched": lambda messages: {
        "$patch": {"updates": [{"id": each["id"], "content": each["content"]} for each in messages]}
    },
    "restated": lambda messages: {"$set": {"messages": messages}},
}


@pytest.mark.parametrize("resume", RESUMES.values(), ids=RESUMES)
def test_a_resume_is_a_restart_and_no_edit(agent, session, resume):
    agent.append(agent.path(session), {"$set": {"sessionId": session.id}}, resume([*map(as_parts, session.records)]))
    turn(agent, session)
    verdicts = verdicts_in(agent.folder)
    assert (verdicts[-1].edit, events_of(verdicts)) == ("append", [[], [], ["restart"]])
    assert all(load_text(node.segment) for node in verdicts[-1].served.tip.after(0))


def test_a_restated_summary_is_no_new_compaction(agent, session):
    agent.compact(session, "In short.")
    turn(agent, session)
    agent.append(agent.path(session), {"$set": {"messages": session.records}})
    turn(agent, session, "Again.")
    assert edits_in(agent.folder) == ["first", "append", "compaction", "append"]


def test_a_patch_reorders_and_removes(agent, session):
    prompt, call, result, answer = (each["id"] for each in session.records)
    agent.append(agent.path(session), {"$patch": {"removeIds": [call, result], "orderIds": [answer, prompt]}})
    turn(agent, session)
    assert texts_of(verdicts_in(agent.folder)[-1]) == ["It adds up.", "Read the cart.", "Go on."]


def test_tokens_that_come_after_their_reply_make_one_call_without_it(agent, session):
    agent.ask(session, "Go on.")
    reply = agent.add(session, "gemini", content="Late.", model=agent.model)
    agent.append(agent.path(session), reply | {"tokens": {"input": 9000, "cached": 0}})
    verdicts = verdicts_in(agent.folder)
    assert (len(verdicts), verdicts[-1].request.id, texts_of(verdicts[-1])[-1]) == (3, reply["id"], "Go on.")


def test_commands_and_notices_are_not_sent(agent, session):
    agent.add(session, "user", content="/stats")
    agent.add(session, "error", content="Quota exceeded")
    turn(agent, session)
    assert texts_of(verdicts_in(agent.folder)[-1])[-2:] == ["It adds up.", "Go on."]


def test_results_that_are_only_in_their_reply_are_sent_once_before_and_after_an_upgrade(agent):
    agent.log_result = lambda session, tool: None
    session = agent.start("Title")
    agent.ask(session, "Look.")
    agent.reply(session, "Looking.", ("read", {}, "Old form"))
    agent.reply(session, "Again.", ("read", {}, "New form"))
    agent.add(session, "user", content=[result_part(session.tools[-1])])
    agent.reply(session, "Done.")
    verdicts = verdicts_in(agent.folder)
    assert [verdict.edit for verdict in verdicts] == ["first", "append", "append"]
    assert texts_of(verdicts[-1]) == ["Look.", "Looking.", "{}", "Old form", "Again.", "{}", "New form"]


@pytest.mark.parametrize(("shrinks", "edit"), [(True, "compaction"), (False, "append")])
def test_an_empty_notice_alone_is_a_compaction_if_the_prompt_shrinks(agent, session, shrinks, edit):
    agent.add(session, "info", content="")
    if shrinks:
        session.context = ["In short."]
    turn(agent, session)
    assert edits_in(agent.folder)[-1] == edit


def test_a_header_that_holds_the_messages_is_read(agent, session):
    header = json.loads(agent.path(session).read_text().splitlines()[0])
    agent.path(session).write_text(json.dumps(header | {"messages": session.records}))
    assert usage_of(verdicts_in(agent.folder)) == usage_due(agent)


def test_the_agents_summary_is_the_title(agent, session):
    agent.append(agent.path(session), {"$set": {"summary": "Check the cart"}})
    turn(agent, session)
    assert load_text(verdicts_in(agent.folder)[-1].request.thread.title) == "Check the cart"


@pytest.mark.parametrize("name", ["shop", sha256(PROJECT.encode()).hexdigest()])
def test_the_project_is_found_in_the_list_of_projects(agent, session, name):
    folder = (agent.folder / "tmp" / "shop").rename(agent.folder / "tmp" / name)
    (folder / ".project_root").unlink()
    (agent.folder / "projects.json").write_text(json.dumps({"projects": {"/other": "other", PROJECT: "shop"}}))
    assert verdicts_in(agent.folder)[0].request.thread.project == PROJECT


def test_a_failed_compaction_does_not_make_a_prune_one(agent, session):
    agent.add(session, "info", content="")
    agent.prune(session)
    turn(agent, session)
    assert edits_in(agent.folder)[-1] == "rewrite"
