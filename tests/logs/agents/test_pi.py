import json
from pathlib import Path

import pytest

from inspector.logs import Log, load_text, streams_in
from inspector.logs.agents.pi import FORMAT
from tests.builders import START

SAMPLES = Path(__file__).parents[3] / "sample_sessions"
ZERO = {"input": 0, "cacheRead": 0, "cacheWrite": 0}
USED = {"input": 3, "cacheRead": 0, "cacheWrite": 2000}
TITLE = {"type": "title", "v": 1, "title": "Coupons", "pad": " "}


def entry(kind, name=None, /, **fields):
    return {"type": kind, "id": name, **fields}


def message(role, name=None, content=None, **fields):
    return entry("message", name, message={"role": role, "content": content or name, **fields})


def reply(name, calls="", **fields):
    blocks = [{"type": "text", "text": name}]
    blocks += [{"type": "toolCall", "id": call, "name": "read", "arguments": call} for call in calls]
    model = {"api": "anthropic-messages", "provider": "anthropic", "model": "claude-sonnet-4-6", "usage": USED}
    return message("assistant", name, blocks, **model | fields)


def result(call, text=None, **fields):
    return message("toolResult", call, [{"type": "text", "text": text or f"of {call}"}], toolCallId=call, **fields)


def exchange(n, **fields):
    return [message("user", f"q{n}"), reply(f"a{n}", **fields)]


def under(parent, first, *rest):
    return [first | {"parentId": parent}, *rest]


def system(name, added=(), removed=(), **sections):
    changes = {"toolsAdded": [{"name": t, "description": name} for t in added], "toolsRemoved": [*map(dict, removed)]}
    return entry("message", name, message={"role": "system", "content": "", "sections": sections, **changes})


def write(folder, entries, name="main", omp=False, ids=True, **header):
    """Entries follow one another, a second apart, unless they say otherwise. The file is renamed into place."""
    lines, parent = [{"type": "session", "id": name, "cwd": "/shop", "timestamp": START + len(header), **header}], None
    for index, each in enumerate(entries, 1):
        line = {"parentId": parent, "timestamp": START + index} | each | {"id": each["id"] or f"e{index}"}
        parent = line["id"]
        lines.append(line if ids else {key: line[key] for key in line.keys() - {"id", "parentId"}})
    folder.mkdir(exist_ok=True)
    (folder / "new").write_text("".join(json.dumps(line) + "\n" for line in [TITLE] * omp + lines))
    return (folder / "new").replace(folder / f"2026-12-01T09-00-00-000Z_{name}.jsonl")


def open_log(*paths):
    return Log(streams_in(str(path))[0] for path in paths)


def read(*paths):
    log = open_log(*paths)
    verdicts = list(log.read(final=True))
    assert log.problems == []
    return verdicts


def edits(verdicts):
    return " ".join(verdict.edit for verdict in verdicts)


def sent(verdict):
    segments = (segment for each in verdict.request.history.messages() for segment in each.segments)
    return ",".join(segment.call if segment.kind == "tool_use" else segment.preview for segment in segments)


def compaction(**fields):
    return entry("compaction", "c", summary="S", **fields)


def edit(target, replacement):
    return entry("context_edit", targetId=target, replacement=replacement)


OPENING = [*exchange(1), *exchange(2)]
ALL = "q1,a1,q2,a2"
FAILED = reply("cut", "x", stopReason="aborted", usage=ZERO)


@pytest.mark.parametrize(
    ("entries", "kind", "history"),
    [
        pytest.param([entry("label"), entry("new", message=5, name=[])], "append", ALL, id="unsent entries"),
        pytest.param(under("a1", entry("label")), "rewind", "q1,a1", id="branch"),
        pytest.param(under("a1", entry("branch_summary", summary="B")), "rewind", "q1,a1,B", id="branch summary"),
        pytest.param(under("lost", entry("label")), "append", ALL, id="missing parent"),
        pytest.param([compaction(firstKeptEntryId="q2")], "compaction", "S,q2,a2", id="compaction"),
        pytest.param([compaction(firstKeptEntryId="c")], "compaction", "S", id="nothing kept"),
        pytest.param([compaction(retainedTail=[message("user", "T")["message"]])], "compaction", "S,T", id="tail"),
        pytest.param(
            [compaction(firstKeptEntryId="a1", providerReplayThroughEntryId="q2")], "compaction", "S,a2", id="replay"
        ),
        pytest.param([edit("a1", None)], "delete", "q1,q2,a2", id="edit deletes"),
        pytest.param([edit("a1", None), edit("a1", {"content": "A"})], "rewrite", "q1,A,q2,a2", id="latest edit"),
        pytest.param([edit("a1", None), *under("a2", entry("label"))], "append", ALL, id="edit on another branch"),
        pytest.param([edit("a2", None), compaction(firstKeptEntryId="q2")], "compaction", "S,q2", id="kept and edited"),
        pytest.param([FAILED, result("x")], "append", ALL, id="failed turn"),
        pytest.param(
            [reply("r", "xy"), result("y")], "append", f"{ALL},r,x,y,of y,No result provided", id="unanswered call"
        ),
        pytest.param([entry("custom_message", content="C", display=False)], "append", f"{ALL},C", id="custom"),
        pytest.param([message("bashExecution", command="ls", output="x")], "append", f"{ALL},ls x", id="shell"),
        pytest.param([message("bashExecution", command="ls", excludeFromContext=True)], "append", ALL, id="excluded"),
        pytest.param([message("user", "u", "cut \ud83d")], "append", f"{ALL},cut \ufffd", id="lone surrogate"),
    ],
)
def test_context(tmp_path, entries, kind, history):
    *_, changed, after = read(write(tmp_path, [*OPENING, *entries, *exchange(3), *exchange(4)]))
    assert (changed.edit, sent(changed), after.edit) == (kind, f"{history},q3", "append")


def test_format_1_follows_line_order(tmp_path):
    verdicts = read(write(tmp_path, [*OPENING, compaction(firstKeptEntryIndex=3), *exchange(3)], ids=False))
    assert (edits(verdicts), sent(verdicts[2])) == ("first append compaction", "S,q2,a2,q3")


def test_a_branch_from_a_compaction_is_no_second_compaction(tmp_path):
    entries = [*OPENING, compaction(firstKeptEntryId="q2"), *exchange(3), *under("c", *exchange(4))]
    assert edits(read(write(tmp_path, entries))) == "first append compaction rewind"


@pytest.mark.parametrize(
    ("model", "change", "kind"),
    [
        ("anthropic/claude-sonnet-4-6", system("t", rules="new"), "system"),
        ("anthropic/claude-sonnet-4-6", system("t", rules=None), "system"),
        ("anthropic/claude-sonnet-4-6", system("t", ["grep"]), "tools"),
        ("anthropic/claude-opus-5-5", system("t", ["read"], [{"name": "read"}], rules="new"), "append"),
        ("openrouter/claude-opus-5-5", system("t", rules="new"), "system"),
        ("openai/gpt-5.5", system("t", rules="new"), "append"),
        ("openai/gpt-5.5", system("t", ["grep"]), "tools"),
        ("openai/gpt-6-sol", system("t", ["grep"]), "append"),
        ("openai/gpt-6-sol", system("t", [], [{"name": "read"}]), "tools"),
    ],
)
def test_where_a_change_lands_depends_on_the_model(tmp_path, model, change, kind):
    fields = dict(zip(("provider", "model"), model.split("/"), strict=True))
    entries = [system("s", ["read"], role_="coder", rules="old"), *exchange(1, **fields), change]
    verdicts = read(write(tmp_path, entries + exchange(2, **fields) + exchange(3, **fields)))
    assert edits(verdicts) == f"first {kind} append"
    assert all(load_text(node.segment) is not None for node in verdicts[2].served.tip.after(0))


@pytest.mark.parametrize(
    ("fields", "listed"),
    [
        ({"stopReason": "error", "errorMessage": "529 overloaded", "usage": ZERO}, [(529, False)]),
        ({"stopReason": "aborted", "usage": ZERO}, []),
        ({"stopReason": "aborted"}, [(None, True)]),
        ({"usage": None, "model": None, "api": None}, [(None, False)]),
    ],
)
def test_zeros_are_no_miss(tmp_path, fields, listed):
    requests = [verdict.request for verdict in read(write(tmp_path, exchange(1, **fields)))]
    assert [(each.status, each.usage is not None) for each in requests] == listed


@pytest.mark.parametrize(("model", "written"), [("claude-opus-5", 0), ("gpt-5.5", None)])
def test_a_constant_zero_is_no_report_of_writes(tmp_path, model, written):
    usage = read(write(tmp_path, exchange(1, model=model, usage=ZERO | {"input": 5, "cacheRead": 7})))[0].request.usage
    assert (usage.prompt, usage.write) == (12, written)


def test_a_fork_follows_its_parent_and_its_copies_count_once(tmp_path):
    main = write(tmp_path, OPENING)
    fork = write(tmp_path, OPENING + exchange(3), "fork", parentSession=f"C:\\moved\\{main.name}")
    assert set(streams_in(str(fork))[0].header.names) > set(streams_in(str(main))[0].header.names)
    assert edits(read(fork, main)) == edits(read(fork)) == "first append append"


def test_side_calls_stand_apart_and_a_keep_alive_resets_the_idle_time(tmp_path):
    nested = {"results": [{"agent": "scout", "messages": [each["message"] for each in exchange(9)]}]}
    side = [
        result("x", toolName="subagent", details=nested),
        *under("q1", entry("model_usage", purpose="title", usage=USED)),
        *under("x", entry("usage", kind="cache_warm", usage=USED, timestamp=START + 280)),
    ]
    first, *others, last = read(write(tmp_path, [*exchange(1), *side, *exchange(2, timestamp=(START + 400) * 1000)]))
    assert [each.request.thread.title.preview for each in others] == ["scout", "title", "cache_warm"]
    assert {each.request.thread.parent for each in others} == {first.request.thread.id}
    assert (last.edit, last.idle) == ("append", 120)


def digest(value):
    return entry("custom", customType="system-prompt-digest", data={"digest": value})


@pytest.mark.parametrize(
    ("entries", "kind", "history"),
    [
        pytest.param([reply("r", "xy"), result("y")], "append", f"{ALL},r,y,of y,q3", id="dangling call"),
        pytest.param([entry("reset_boundary")], "first", "q3", id="clear"),
        pytest.param([digest("one")], "append", f"{ALL},q3", id="same prompt"),
        pytest.param([digest("two")], "system", f"{ALL},q3", id="another prompt"),
    ],
)
def test_oh_my_pi(tmp_path, entries, kind, history):
    last = read(write(tmp_path, [digest("one"), *OPENING, *entries, *exchange(3)], omp=True))[-1]
    thread = last.request.thread
    assert (last.edit, sent(last), thread.agent, thread.title.preview) == (kind, history, "oh-my-pi", "Coupons")


def test_a_subagent_is_under_its_parent(tmp_path):
    main = write(tmp_path, OPENING, omp=True)
    entries = [entry("session_init", systemPrompt="scout", tools=["read"]), *exchange(7, timestamp=START + 9)]
    child = write(tmp_path, entries, "child", omp=True, parentSession=str(main))
    main.with_suffix("").mkdir()
    child = child.replace(main.with_suffix("") / "Scout.jsonl")
    first, _, last = read(child, main)
    assert (last.edit, last.request.thread.parent) == ("first", first.request.thread.id)
    assert (last.request.head.tools, last.request.head.segments("system")[0].preview) == (None, "scout")
    assert streams_in(str(child))[0].header.subagent


def with_result(outcome):
    return [message("user", "q"), reply("r", "x"), outcome, reply("done"), *exchange(1)]


PRUNED = result("x", "[Output truncated - 900 tokens]", prunedAt=(START + 6.5) * 1000)


def test_a_first_read_dates_a_prune(tmp_path):
    verdicts = read(write(tmp_path, with_result(PRUNED) + exchange(2) + exchange(3), omp=True))
    assert edits(verdicts) == "first append append rewrite append"


@pytest.mark.parametrize("after", [PRUNED, result("x", "[shaken ~900 tokens]")], ids=["dated", "undated"])
def test_a_replaced_file_keeps_earlier_calls_and_shows_the_edit(tmp_path, after):
    log = open_log(write(tmp_path, with_result(result("x")), omp=True))
    assert edits(log.read()) == "first append append"
    write(tmp_path, with_result(after) + exchange(2), omp=True)
    assert not log.outdated()
    (changed,) = log.read()
    assert (changed.edit, changed.edits[0].removed[0].segment.preview) == ("rewrite", "of x")
    write(tmp_path, with_result(after) + exchange(2) + exchange(3), omp=True)
    assert edits(log.read()) == "append"


def test_a_field_of_the_wrong_type_costs_one_line(tmp_path):
    log = open_log(write(tmp_path, [*OPENING, reply("bad", usage={"input": "many"}), *exchange(3)]))
    assert edits(log.read()) == "first append append"
    assert [problem.line for problem in log.problems] == [6]


@pytest.mark.parametrize(("agent", "changes"), [("pi", ["rewind", "tools"]), ("oh-my-pi", ["rewrite", "compaction"])])
def test_the_sample_reads_the_same_line_by_line(tmp_path, agent, changes):
    (sample,) = (SAMPLES / agent).glob("*.jsonl")
    lines = sample.read_bytes().splitlines(keepends=True)
    (path := tmp_path / sample.name).write_bytes(b"".join(lines[:2]))
    log, live = open_log(path), []
    for line in lines[2:]:
        with path.open("ab") as file:
            file.write(line)
        live += log.read()
    whole = read(path)
    assert [(v.edit, v.served.tip.key, v.loss) for v in live] == [(v.edit, v.served.tip.key, v.loss) for v in whole]
    assert [verdict.edit for verdict in whole if verdict.edits] == changes
    assert all(load_text(node.segment) is not None for node in whole[-1].served.tip.after(0))


def test_the_model_that_answered_its_provider_and_its_output(tmp_path):
    routed = {"provider": "openrouter", "model": "openrouter/auto", "responseModel": "anthropic/claude-sonnet-4.6"}
    entries = [*exchange(1, **routed, usage=USED | {"output": 40}), entry("compaction", summary="s", usage=USED)]
    requests = [verdict.request for verdict in read(write(tmp_path, entries))]
    assert {(each.model, each.provider) for each in requests} == {("anthropic/claude-sonnet-4.6", "openrouter")}
    assert [each.usage.output for each in requests] == [40, None]


@pytest.mark.parametrize(
    ("tier", "provider", "paid"),
    [
        ("priority", "openai", True),
        ({"openai": "priority"}, "openai-codex", True),
        ({"anthropic": "priority"}, "openai", False),
        ("priority", "groq", False),
        (None, "openai", False),
    ],
)
def test_a_service_tier(tmp_path, tier, provider, paid):
    entries = [entry("service_tier_change", serviceTier=tier), *exchange(1, provider=provider, model="gpt-5.4")]
    (verdict,) = read(write(tmp_path, entries, omp=True))
    assert (("service_tier", "priority") in verdict.request.settings) is paid


EXIT = entry("custom", customType="session_exit")


@pytest.mark.parametrize(
    ("entries", "activity"),
    [
        ([], "waiting"),
        ([message("user", "q2")], "working"),
        (exchange(2, calls="c", stopReason="toolUse"), "working"),
        (exchange(2, stopReason="aborted"), "waiting"),
        ([EXIT], "ended"),
    ],
)
def test_what_a_session_is_doing(tmp_path, entries, activity):
    log = open_log(write(tmp_path, [*exchange(1), *entries]))
    list(log.read())
    assert [each for _, each in log.sessions()] == [activity]


def test_the_call_after_an_exit_follows_a_restart(tmp_path):
    verdicts = read(write(tmp_path, [*exchange(1), EXIT, *exchange(2), *exchange(3)]))
    assert [len(verdict.request.events) for verdict in verdicts] == [0, 1, 0]


def test_a_skill_is_titled_as_it_was_typed(tmp_path):
    prompt = message("user", "q", '<skill name="review" location="/x">\nLong text\n</skill>\n\nthe cart')
    (verdict,) = read(write(tmp_path, [prompt, reply("a")]))
    assert load_text(verdict.request.thread.title) == "/skill:review the cart"


def test_the_folders_of_settings_archives_and_profiles(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    for folder in (".pi/agent", "shop/.pi", ".omp/profiles/work", "data/omp/profiles/home"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / ".pi/agent/settings.json").write_text('\ufeff{"sessionDir": "~/kept"}', "utf-8")
    (tmp_path / "shop/.pi/settings.json").write_text('{"sessionDir": "logs"}')
    monkeypatch.chdir(tmp_path / "shop")
    wanted = [
        "kept",
        "shop/logs",
        ".omp/agent/archive/sessions",
        ".omp/profiles/work/agent/archive/sessions",
        "data/omp/profiles/home/sessions",
    ]
    assert {tmp_path / each for each in wanted} <= set(FORMAT.folders())


@pytest.mark.parametrize("settings", ["{", "[]", '{"sessionDir": 7}', '{"sessionDir": "\\u0000"}'])
def test_damaged_settings_add_no_folder(tmp_path, monkeypatch, settings):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path))
    before = list(FORMAT.folders())
    (tmp_path / "settings.json").write_text(settings)
    assert list(FORMAT.folders()) == before
