from pathlib import Path

import pytest

from inspector.logs import load_text, streams_in
from tests.builders import START
from tests.pi import OPENING, USED, ZERO, edits, entry, exchange, message, open_log, read, reply, result, under, write

SAMPLES = Path(__file__).parents[4] / "sample_sessions"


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
