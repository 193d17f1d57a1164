"""The sentence, the suspects and the fix fit what happened."""

import json

import pytest

from inspector.tracker import RuleBook, Summariser, Tracker
from inspector.tracker.edits.nature import nature_of
from tests.builders import ANTHROPIC, MARK, START, body, prose, said, text, tool, tool_turn, usage

GATEWAY = "https://gateway.example.com/v1/messages"
MISS = usage(0, 5000)


def last(*steps, url=ANTHROPIC, every=10):
    tracker = Tracker()
    for index, step in enumerate(steps):
        request, response = step if isinstance(step, tuple) else (step, None)
        verdict = tracker.track(request, response, url=url, time=every and START + index * every)
    return verdict


def advice(*requests):
    tracker = Tracker()
    summariser = Summariser(tracker)
    for request in requests:
        summariser.add(tracker.track(request))
    return [each.action for each in summariser.summaries(advise=True)[0].advice]


def billed(names, nonce, system=None):
    request = body(names, system=system)
    request["system"].insert(0, {"type": "text", "text": f"x-anthropic-billing-header: cch={nonce};"})
    return request


@pytest.mark.parametrize(
    ("was", "now", "nature"),
    [
        ("1 December 2026", "2 December 2026", "date"),
        ("2026-12-01 (Tuesday)", "2026-12-02 (Wednesday)", "date"),
        ("31.12.2026", "01.01.2027", "date"),
        ("Decision 1", "Decision 2", "counter"),
        ("2026-12-01T09:00:03Z", "2026-12-01T09:00:13Z", "clock"),
        ("main.py:10:15", "main.py:12:17", "counter"),
        ("12000tokens", "13000tokens", "counter"),
        ("python3", "base64", "text"),
        ("gpt-4o-mini", "gpt-4o-nano", "text"),
        ("run_3f2a9c1e-1111-4a4a", "run_aa2a9c1e-2222-4b4b", "id"),
        ("x7Kp2Qm9", "Lw4nR8zt", "id"),
        ("gitStatus: clean", "gitStatus: M cart.py", "git status"),
        ("Run git status first. Todo: tax", "Run git status first. Todo: cart", "text"),
    ],
)
def test_a_change_is_named_only_for_what_it_is(was, now, nature):
    assert nature_of(f"Note: {was}.", f"Note: {now}.") == nature


def test_ids_made_anew_for_every_call_are_a_rewrite():
    before = [*said("a"), *tool_turn("one"), *tool_turn("two")]
    after = json.loads(json.dumps(before).replace("toolu_", "toolu_again_"))
    verdict = last(body(before), body(after + tool_turn("three")))
    assert (verdict.edit, verdict.why) == ("rewrite", "id")
    assert verdict.lost_tokens > 1600


@pytest.mark.parametrize(("model", "marks"), [("claude-sonnet-4-6", True), ("gpt-4.1", False)])
def test_a_fix_names_markers_only_where_the_cache_takes_them(model, marks):
    steps = (body(names, model=model, system=f"09:0{len(names)} " + prose("s", 3000)) for names in ("abc", "abcde"))
    verdict = last(*steps)
    assert (verdict.why, "marker" in verdict.fix) == ("clock", marks)


def test_separate_questions_about_one_document_are_told_to_mark_it():
    verdict = last(*(body([{"role": "user", "content": [text("report", 3000), text(q, 9)]}]) for q in "ax"))
    assert verdict.summary.startswith("The end of the prompt was replaced")
    assert "mark the last block that the requests share" in verdict.fix


def test_an_agents_own_clock_is_not_blamed_on_instruction_files():
    steps = (billed(names, 1, prose("s", 1500) + f"09:0{len(names)}") for names in ("abc", "abcde"))
    assert last(*steps).fix.startswith("The agent made this change itself")


@pytest.mark.parametrize(
    ("steps", "options", "words"),
    [
        ([(billed("abc", 1), MISS), (billed("abcde", 2), MISS)], {"url": GATEWAY}, "CLAUDE_CODE_ATTRIBUTION_HEADER"),
        ([(body(names), usage(0, 0, 5000)) for names in ("abc", "abcde")], {}, "markers reach the provider"),
        ([(body(n), MISS | {"provider": n}) for n in ("abc", "abcde")], {}, "one serving host"),
        ([(body("abc"), MISS)] * 2, {"every": 0.2}, "parallel requests"),
        ([(body("abc"), MISS)] * 2, {"every": -0.2}, "parallel requests"),
        ([(body("abc"), MISS), (body("abcde"), MISS)], {"every": 0.2}, "Nothing to fix"),
        ([(body("abc"), MISS), (body("abcde"), MISS)], {"every": None}, "expiry cannot be ruled out"),
        ([(body(n, model="qwen3"), MISS) for n in ("abc", "abcde")], {"url": "http://localhost:9931"}, "server's log"),
    ],
)
def test_an_unexplained_loss_gets_the_next_step_that_its_evidence_allows(steps, options, words):
    verdict = last(*steps, **options)
    assert verdict.cause == "unexplained"
    assert words in verdict.fix


def test_calls_one_after_another_are_no_wide_turn():
    turns = [message for number in range(12) for message in tool_turn(f"t{number}", 20)]
    verdict = last(body("abc"), body(said("abc") + turns))
    assert (verdict.cause, verdict.suspects) == ("lookback", ())


def test_an_expiry_does_not_hide_an_edit():
    verdict = last(body("abcde"), body("abxdefg"), every=900)
    assert "also an edit at messages[2]" in verdict.summary
    assert "only what precedes the edit" in verdict.fix


def test_two_settings_are_plural():
    verdict = last(body("abc"), body("abcde", tool_choice={"type": "any"}, thinking={"type": "adaptive"}))
    assert verdict.summary.startswith("The settings thinking and tool_choice changed")


def test_a_loss_after_summed_usage_is_an_estimate():
    searched = usage(0, 9000, content=[{"type": "server_tool_use"}])
    assert "; ~" in last((body("abc"), searched), (body("abcde"), MISS)).summary


def test_a_history_that_is_never_marked_gets_advice():
    requests = [body(said(names, 2000), mark=None) for names in ("abc", "abcde", "abcdefg")]
    for request in requests:
        request["system"][0]["cache_control"] = MARK
    assert advice(*requests) == ["Mark the last block of each request, so that the history is cached too"]


def test_shuffled_keys_are_not_advised_to_move():
    shuffled = tool("grep")
    shuffled["input_schema"] = dict(reversed(shuffled["input_schema"].items()))
    assert advice(body("abc", tools=[tool("grep")]), body("abcde", tools=[shuffled])) == []


@pytest.mark.parametrize(
    ("model", "host", "expected"),
    [
        ("anthropic/claude-4.5-haiku-20251001", "openrouter.ai", ("marker", 4096, False)),
        ("claude-3-5-haiku-latest", "", ("marker", 2048, False)),
        ("deepseek-r1:8b", "localhost:11434", ("local", 0, True)),
    ],
)
def test_rules_are_found_under_other_spellings_and_hosts(model, host, expected):
    rules = RuleBook().rules(model, host)
    assert (rules.kind, rules.minimum, rules.assumed) == expected
