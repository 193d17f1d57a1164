import pytest

from inspector.logs import load_text
from tests.claude_code import Transcript, edits, read, text, use

LOADED = {"type": "tool_result", "tool_use_id": "t", "content": [{"type": "tool_reference", "tool_name": "Later"}]}
TOOL_HOOK = {"type": "hook_additional_context", "hookEvent": "PostToolUse", "hookName": "PostToolUse:Edit"}
THINKS = {"thinkingMetadata": {"level": "high"}}


def opened():
    return Transcript().turn(1)


def attach(transcript, **attachment):
    return transcript.row("attachment", f"attachment {len(transcript.rows)}", attachment=attachment)


def load(transcript, name):
    return transcript.use(name, f"asks {name}").row("user", f"loads {name}", message={"content": [LOADED]})


def call(name, **arguments):
    return use(name) | {"name": name, "input": arguments}


def command(name, arguments=""):
    return f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>"


def snapshot(transcript, system, description=None):
    tools = description and [{"name": "Read", "schema": {"name": "Read", "description": description}}]
    return attach(transcript, type="prompt_snapshot", systemPrompt=[system], tools=tools)


EVENTS = {
    "nothing": (opened().turn(2), []),
    "a resume hook": (attach(opened(), type="hook_success", hookName="SessionStart:resume").turn(2), ["restart"]),
    "its progress": (opened().row("progress", "p", data={"hookName": "SessionStart:resume"}).turn(2), ["restart"]),
    "another hook": (attach(opened(), type="hook_success", hookName="SessionStart:startup").turn(2), []),
    "a resume's reply": (
        opened().reply("No response requested.", message={"model": "<synthetic>"}).turn(2),
        ["restart"],
    ),
    "an upgrade": (opened().user("q2").reply("a2", version="2.1.151"), ["restart"]),
    "a first tool load": (load(opened(), "t").reply("a2"), ["first_tool_load"]),
    "a second": (load(load(opened(), "t"), "u").reply("a2"), []),
    "a hook's text, in its turn": (attach(opened(), **TOOL_HOOK).reply("a2"), []),
    "and after it": (attach(opened(), **TOOL_HOOK).reply("a2").turn(3), ["hook_context"]),
    "a prompt hook's text": (attach(opened(), **TOOL_HOOK | {"hookEvent": "UserPromptSubmit"}).turn(2), []),
    "thinking switched": (opened().user("q2", **THINKS).reply("a2"), ["thinking_toggle"]),
    "thinking kept": (Transcript().user("q1", **THINKS).reply("a1").user("q2", **THINKS).reply("a2"), []),
    "a notification": (opened().user("<task-notification>done").reply("a2"), ["task_notification"]),
    "the desktop app": (opened().user("q2", entrypoint="claude-desktop").reply("a2"), ["desktop_prompt"]),
    "tools withdrawn": (attach(opened(), type="deferred_tools_delta", removedNames=["x"]).turn(2), ["tools_removed"]),
    "an error": (opened().row("system", "e", subtype="api_error").turn(2), ["api_error"]),
    "CLAUDE.md edited": (
        opened().reply("e", block=call("Edit", file_path="/shop/CLAUDE.md")).turn(2),
        ["instructions_edited"],
    ),
    "CLAUDE.md read": (opened().reply("e", block=call("Read", file_path="/shop/CLAUDE.md")).turn(2), []),
}


@pytest.mark.parametrize(("transcript", "names"), EVENTS.values(), ids=EVENTS)
def test_the_events_before_the_last_call(tmp_path, transcript, names):
    request = read(transcript.write(tmp_path))[1][-1].request
    assert [event.name for event in request.events] == names
    assert request.thread.version == transcript.rows[-1]["version"]


ACTIVITIES = {
    "a reply": (opened(), "waiting"),
    "a prompt": (opened().user("q2"), "working"),
    "a tool call": (opened().use("t", "m"), "working"),
    "its result": (opened().use("t", "m").result("t"), "working"),
    "text before a tool call": (opened().reply("Looking.", message={"stop_reason": "tool_use"}), "working"),
    "a question": (opened().reply("ask", block=call("AskUserQuestion")), "waiting"),
    "an interrupt": (opened().use("t", "m").user("[Request interrupted by user]"), "waiting"),
    "a local command": (opened().user(command("/model")).user("<local-command-stdout>Set"), "waiting"),
    "an error": (opened().user("q2").reply("API Error", message={"model": "<synthetic>"}), "waiting"),
    "an exit": (opened().user(command("/exit")).user("<local-command-stdout>Bye"), "ended"),
    "a resume": (opened().user(command("/exit")).user("q2"), "working"),
}


@pytest.mark.parametrize(("transcript", "activity"), ACTIVITIES.values(), ids=ACTIVITIES)
def test_what_a_session_is_doing(tmp_path, transcript, activity):
    log, _ = read(transcript.write(tmp_path))
    assert [each for _, each in log.sessions()] == [activity]


TITLES = {
    "a prompt": (Transcript().user("Caveat", isMeta=True).turn(1).turn(2), "q1"),
    "a command": (Transcript().user(command("/review", "12")).user("Do", isMeta=True).reply("a").turn(2), "/review 12"),
    "a local command": (Transcript().user(command("/clear")).user("<local-command-stdout>").turn(1), "q1"),
    "one whose output is a notice": (
        Transcript().user(command("/clear")).row("system", "out", subtype="local_command").turn(1),
        "q1",
    ),
    "the agent's, written last": (opened().note("ai-title", aiTitle="Old").note("ai-title", aiTitle="New"), "New"),
    "the user's": (opened().note("custom-title", customTitle="Mine").note("ai-title", aiTitle="Generated"), "Mine"),
    "an old summary": (Transcript().note("summary", summary="Cart", leafUuid="a1").turn(1), "Cart"),
    "another session's": (Transcript().note("summary", summary="Cart", leafUuid="elsewhere").turn(1), "q1"),
}


@pytest.mark.parametrize(("transcript", "title"), TITLES.values(), ids=TITLES)
def test_titles(tmp_path, transcript, title):
    ((thread, _),) = read(transcript.write(tmp_path))[0].sessions()
    assert (thread.agent, thread.project, load_text(thread.title)) == ("Claude Code", "/shop", title)


def test_a_snapshot_gives_the_head_and_shows_its_changes(tmp_path):
    transcript = snapshot(Transcript().user("q1"), "Be brief.").reply("a1")
    snapshot(transcript, "Be brief.", "Reads.").turn(2)
    snapshot(transcript, "Be thorough.", "Reads.").turn(3)
    _, verdicts = read(snapshot(transcript, "Be thorough.", "Reads a file.").turn(4).write(tmp_path))
    assert edits(verdicts) == "first append system tools"
    assert [load_text(each) for each in verdicts[-1].request.head.segments("system")] == ["Be thorough."]


def test_a_fork_has_the_snapshot_that_it_copies(tmp_path):
    parent = snapshot(Transcript(), "Be brief.", "Reads.").turn(1)
    _, (first, forked) = read(parent.write(tmp_path), parent.fork().turn(2).write(tmp_path))
    assert forked.request.head is first.request.head and first.request.head.logged


def test_an_attachment_is_known_by_its_kind(tmp_path):
    transcript = attach(Transcript().user("q1"), type="plan_mode")
    transcript.row("attachment", "new", attachment={"type": "date"}, rendered=[{"content": [text("today")]}])
    _, (verdict,) = read(transcript.reply("a1").write(tmp_path))
    assert [node.segment.name for node in verdict.served.tip.after(0)] == ["", "plan_mode", "date"]
