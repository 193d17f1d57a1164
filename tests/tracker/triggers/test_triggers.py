from pathlib import Path

import pytest

from inspector.tracker.triggers import release_of
from inspector.tracker.triggers.signs import Signs
from inspector.tracker.triggers.table import table
from tests.claude_code import Transcript, read, usage
from tests.logs.agents import test_codex as codex
from tests.logs.agents.claude_code.test_events import THINKS, TOOL_HOOK, attach, load, snapshot

FLOOR = usage(9000, 32_000)
RESUME = {"type": "hook_success", "hookName": "SessionStart:resume"}
THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "s"}


def answer(transcript, counts, model="claude-opus-4-8", block=None, pause=30, **message):
    transcript.clock += pause
    name = f"reply {len(transcript.rows)}"
    return transcript.reply(name, block=block, message={"usage": counts, "model": model} | message)


def warm(version="2.1.150", **options):
    """Two calls. The first prompt has 30,000 tokens, and the second 40,000."""
    transcript = answer(Transcript(version=version).user("q1"), usage(0, 30_000), **options)
    return answer(transcript.user("q2"), usage(30_000, 10_000), **options)


def after_tools(transcript, count=1):
    """The last reply calls tools."""
    last = transcript.rows[-1]["message"]
    calls = [f"t{len(transcript.rows)}.{number}" for number in range(count)]
    for call in calls:
        transcript.use(call, last["id"]).rows[-1]["message"] |= {"usage": last["usage"], "model": last["model"]}
    for call in calls:
        transcript.result(call)
    return transcript


def resumed(transcript):
    return attach(transcript, **RESUME).user("q3")


def loaded(version):
    transcript = after_tools(warm(version))
    transcript.rows[-1]["message"] = load(Transcript(), "t").rows[-1]["message"]
    return transcript


def diagnosed(reason):
    return {"diagnostics": {"cache_miss_reason": {"type": reason}}}


def thought_in_a_turn(model):
    transcript = after_tools(warm(model=model, block=THOUGHT))
    return answer(answer(transcript, usage(40_000, 5000), model).user("q3"), usage(40_000, 2000), model)


CLAUDE = {
    "a restart": (answer(resumed(warm()), FLOOR), "inferred", "restart"),
    "one that lost nothing": (answer(resumed(warm()), usage(40_000, 50)), None, None),
    "one whose read passes the first prompt": (answer(resumed(warm()), usage(35_000, 6000)), "unexplained", None),
    "one that the provider confirms": (
        answer(resumed(warm()), FLOOR, **diagnosed("system_changed")),
        "reported",
        "restart",
    ),
    "one that it contradicts": (answer(resumed(warm()), FLOOR, **diagnosed("tools_changed")), "reported", None),
    "a first tool load": (answer(loaded("2.1.205"), FLOOR), "inferred", "first_tool_load"),
    "one in a later release": (answer(loaded("2.1.206"), FLOOR), "unexplained", None),
    "one in an unknown release": (answer(loaded(None), FLOOR), "unexplained", None),
    "a hook's text": (answer(attach(warm(), **TOOL_HOOK).user("q3"), FLOOR), "inferred", "hook_context"),
    "a text and ten calls": (answer(after_tools(warm(), 10), FLOOR), "inferred", "wide_turn"),
    "a text and nine": (answer(after_tools(warm(), 9), FLOOR), "unexplained", None),
    "a prompt that shrank": (answer(after_tools(warm()), usage(9000, 20_000)), "inferred", "silent_trim"),
    "one that shrank at a new turn": (answer(warm().user("q3"), usage(9000, 20_000)), "unexplained", None),
    "dropped thinking": (thought_in_a_turn("claude-sonnet-4-5"), "inferred", "reasoning_dropped"),
    "a model that keeps it": (thought_in_a_turn("claude-opus-4-8"), "unexplained", None),
    "thinking switched": (answer(warm("2.1.20").user("q3", **THINKS), FLOOR), "inferred", "thinking_toggle"),
    "the last read again, at once": (
        answer(after_tools(warm(pause=0)), usage(30_000, 10_100)),
        "provider",
        "write_lag",
    ),
    "the same, later": (answer(after_tools(warm()), usage(30_000, 10_100)), "unexplained", None),
}


@pytest.mark.parametrize(("transcript", "cause", "trigger"), CLAUDE.values(), ids=CLAUDE)
def test_claude_code(tmp_path, transcript, cause, trigger):
    verdict = read(transcript.write(tmp_path))[1][-1]
    assert (verdict.cause, verdict.trigger) == (cause, trigger)


def gpt_call(prompt, cached, *output):
    counts = {"input_tokens": prompt, "cached_input_tokens": cached}
    return [*output, codex.record("token_usage_record", response_id=str(prompt), usage=counts)]


@pytest.mark.parametrize(
    ("model", "new_turn", "cached", "cause", "trigger"),
    [
        ("gpt-5.4", True, 19_968, "inferred", "reasoning_dropped"),
        ("gpt-5.4", True, 24_960, "unexplained", None),
        ("gpt-5.6-sol", True, 19_968, "provider", "older_copy"),
        ("gpt-5.4", False, 19_968, "provider", "older_copy"),
        ("gpt-5.4", False, 4096, "unexplained", None),
    ],
)
def test_gpt(tmp_path, model, new_turn, cached, cause, trigger):
    reasoning = codex.record("response_item", type="reasoning", encrypted_content="x")
    records = [codex.meta(), codex.turn(model), codex.say("user", "q1"), *gpt_call(20_000, 0, reasoning, codex.CALL)]
    records += codex.OUTPUT, *gpt_call(30_000, 19_968, codex.CALL), codex.OUTPUT
    if new_turn:
        records.append(codex.say("user", "q2"))
    verdict = codex.read(codex.write(tmp_path, [*records, *gpt_call(30_100, cached, codex.CALL)]))[-1]
    assert (verdict.cause, verdict.trigger) == (cause, trigger)


def test_the_fix_names_the_hook(tmp_path):
    verdict = read(CLAUDE["a hook's text"][0].write(tmp_path))[1][-1]
    assert "PostToolUse:Edit" in verdict.fix and verdict.summary.startswith("Most likely")


def test_a_restart_is_only_a_suspect_where_the_system_prompt_is_logged(tmp_path):
    transcript = answer(snapshot(Transcript(), "Be brief.").user("q1"), usage(0, 30_000))
    verdict = read(answer(resumed(transcript), FLOOR).write(tmp_path))[1][-1]
    assert (verdict.cause, [each.name for each in verdict.loss.suspects]) == ("unexplained", ["restart"])


@pytest.mark.parametrize(("hit_had_it", "suspects"), [(False, ["api_error"]), (True, [])])
def test_a_suspect_that_a_hit_had_is_dropped(tmp_path, hit_had_it, suspects):
    transcript = warm()
    if hit_had_it:
        answer(transcript.user("again").row("system", "first error", subtype="api_error"), usage(40_000, 50))
    answer(transcript.user("q3").row("system", "error", subtype="api_error"), FLOOR)
    assert [each.name for each in read(transcript.write(tmp_path))[1][-1].loss.suspects] == suspects


@pytest.mark.parametrize(
    ("version", "release"), [("2.1.9", (2, 1, 9)), ("0.144.0-alpha.4", (0, 144, 0)), ("dev", ()), ("", ())]
)
def test_releases(version, release):
    assert release_of(version) == release


@pytest.mark.parametrize("rule", [*table().triggers, *table().suspects], ids=lambda rule: rule.name)
def test_each_rule_names_real_signs_and_is_in_the_manual(rule):
    assert [name for name in (*rule.signs, *rule.absent) if not hasattr(Signs, name)] == []
    assert f"`{rule.name}`" in (Path(__file__).parents[3] / "docs/triggers.md").read_text("utf-8")
