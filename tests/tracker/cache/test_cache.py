"""The cache model and the causes, on logs with and without usage."""

import random

import pytest

from inspector.tracker import InvalidRules, MessageBuilder, RuleBook, Tracker
from inspector.tracker.prompt import Request, Thread, Usage
from inspector.tracker.prompt.head import NOT_LOGGED
from inspector.tracker.prompt.history import History
from tests.builders import ANTHROPIC, MARK, START, body, prose, said, text, tool, tool_turn, usage

HOUR = MARK | {"ttl": "1h"}
TOOLS, SYSTEM = ("tools", 2, "edit"), ("system", 0, None)
IMAGE = {"role": "user", "content": [{"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}]}
SEARCH = {"type": "web_search_20250305", "name": "web_search"}


def run(*steps, url=ANTHROPIC, rules=None):
    """A step is a body, or a tuple of a body, the seconds since the last step, and a response."""
    tracker, now = Tracker(rules=rules), START
    for step in steps:
        request, wait, response = (*step, None)[:3] if isinstance(step, tuple) else (step, 10, None)
        now += wait
        verdict = tracker.track(request, response, url=url, time=now)
    return verdict


def message(position):
    return "messages", position, None


def wide(blocks):
    return [*said("abcd"), {"role": "user", "content": blocks}]


def thinking(model, names=""):
    messages = [*said("a"), *tool_turn("one"), *tool_turn("two")]
    messages[3]["content"].insert(0, {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"})
    return [body(part, model=model) for part in (messages[:3], messages, messages + said("x" + names)[1:])]


def searching():
    request = body("abcde")
    request["tools"].insert(0, SEARCH)
    return request


def throwaway(names):
    return body([*said(names), {"role": "user", "content": [text(f"context at {len(names)}", 20)]}])


CASES = {
    "append": ([body("abc"), body("abcde")], None, message(2)),
    "rewrite falls back to the last entry": ([body("a"), body("abcde"), body("abcxefg")], "edit", message(0)),
    "system keeps the tools": ([body("abc"), body("abcde", system=prose("other", 1500))], "edit", TOOLS),
    "five minutes": ([body("abc"), (body("abcde"), 301)], "expired", None),
    "one hour": ([body("abc", mark=HOUR), (body("abcde", mark=HOUR), 3000)], None, message(2)),
    "a read refreshes": ([body("abc"), (body("abc"), 250), (body("abcde"), 250)], None, message(2)),
    "in reach": ([body("abc"), body(wide([text(f"n{i}") for i in range(18)]))], None, message(2)),
    "out of reach": ([body("abc"), body(wide([text(f"n{i}") for i in range(19)]))], "lookback", SYSTEM),
    "a run is one position": ([body("abc"), body(wide([tool_turn(i)[1]["content"][0] for i in range(30)]))], None, message(2)),
    "no marker": ([body("abc", mark=None), body("abcde", mark=None)], "unmarked", None),
    "automatic marker": ([body(names, mark=None, cache_control=MARK) for names in ("abc", "abcde")], None, message(2)),
    "throwaway": ([throwaway("abc"), throwaway("abcde")], "unmarked", SYSTEM),
    "minimum": ([body(n, tools=[], system="Hi", model="claude-haiku-4-5") for n in ("abc", "abcde")], "too_short", None),
    "model": ([body("abc"), body("abcde", model="claude-opus-5")], "model", None),
    "another spelling of the model": ([body("abc"), body("abcde", model="claude-sonnet-4-6-20260217")], None, message(2)),
    "tool_choice": ([body("abc"), body("abcde", tool_choice={"type": "any"})], "settings", SYSTEM),
    "speed": ([body("abc"), body("abcde", speed="fast")], "settings", TOOLS),
    "defaults spelled out": ([body("abc"), body("abcde", tool_choice={"type": "auto"}, output_config={"effort": "high"})], None, message(2)),
    "a first image": ([body("abc"), body([*said("abcd"), IMAGE])], None, message(2)),
    "web search": ([body("abc"), searching()], "edit", ("tools", 3, "edit")),
    "earlier branch": ([body("abcde"), body("abcxy"), body("abcdefg")], None, message(4)),
    "thinking kept": (thinking("claude-sonnet-4-6", "yz"), None, message(4)),
    "thinking stripped": (thinking("claude-sonnet-4-5", "yz"), None, message(2)),
}  # fmt: skip


@pytest.mark.parametrize(("steps", "cause", "boundary"), CASES.values(), ids=CASES)
def test_marker_cache_without_usage(steps, cause, boundary):
    verdict = run(*steps)
    assert (verdict.cause, verdict.boundary) == (cause, boundary)


def chat(names, model, system="rules", **more):
    return {"model": model, "messages": [{"role": "system", "content": prose(system, 2000)}, *said(names)], **more}


def reported(prompt, read=0, **more):
    return {"usage": {"prompt_tokens": prompt, "prompt_tokens_details": {"cached_tokens": read}}, **more}


@pytest.mark.parametrize(
    ("model", "prompt", "predicted"),
    [("gpt-4o-mini", 4597, 4480), ("gpt-4o-mini", 1000, 0), ("gpt-5.5", 10032, 9600), ("deepseek-chat", 407, 384)],
)
def test_automatic_caches_round_down(model, prompt, predicted):
    assert run((chat("a", model), 0, reported(prompt)), chat("abc", model), url="").predicted_read == predicted


def test_deepseek_serves_only_whole_requests():
    assert run(chat("abc", "deepseek-chat"), chat("abx", "deepseek-chat"), url="").predicted_read == 0
    assert run(chat("abc", "gpt-5"), chat("abx", "gpt-5"), url="").predicted_read > 0


def test_newer_gpt_models_write_at_message_ends_only():
    assert run(chat("abc", "gpt-6-sol"), chat("abcde", "gpt-6-sol"), url="").boundary == message(3)
    assert run(chat("a", "gpt-6-sol"), chat("x", "gpt-6-sol"), url="").predicted_read == 0


def test_another_cache_key_is_another_cache():
    steps = [chat(names, "gpt-5", prompt_cache_key=names) for names in ("abc", "abcde")]
    assert run(*steps, url="").cause == "model"


def test_a_local_server_renders_the_system_prompt_first_and_reuses_part_of_a_segment():
    def request(note):
        return chat("abc", "qwen", tools=[{"type": "function", "function": tool("status", note, 1000)}])

    timed = {"timings": {"prompt_ms": 600.0}}
    steps = (request("at 1"), 0, reported(3900, **timed)), (request("at 2"), 9000, reported(3900, 3000, **timed))
    verdict = run(*steps, url="http://127.0.0.1:8080/v1/chat/completions")
    assert (verdict.cause, verdict.boundary, verdict.cost_usd) == ("edit", SYSTEM, None)
    assert verdict.predicted_read == pytest.approx(3000, abs=100)
    assert verdict.lost_seconds == pytest.approx(0.6, abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_a_prediction_never_reads_its_own_cache_counts(seed):
    rng = random.Random(seed)
    earlier = [(body(names), 10, usage(rng.randrange(3000), rng.randrange(1, 900))) for names in ("a", "abc", "abcde")]
    names = rng.choice(["abcdefg", "abxdefg", "abc"])
    responses = [None, *(usage(rng.randrange(9000), rng.randrange(9000)) for _ in range(5))]
    assert len({run(*earlier, (body(names), 10, response)).predicted_read for response in responses}) == 1


def test_reported_sizes_make_the_next_prediction_exact():
    verdict = run((body("abc"), 0, usage(1000, 3321)), body("abcde"))
    assert (verdict.predicted_read, verdict.served.predicted_exactly) == (4321, True)


DIAGNOSED = {"diagnostics": {"cache_miss_reason": {"type": "tools_changed"}}}
NO_VERDICT = {"diagnostics": {"cache_miss_reason": {"type": "unavailable"}}}


@pytest.mark.parametrize(
    ("names", "wait", "response", "cause"),
    [
        ("abcdefg", 10, usage(4900, 700), None),
        ("abcdefg", 900, usage(5000, 600), None),
        ("abcdefg", 10, usage(0, 5600), "unexplained"),
        ("abcdefg", 10, usage(0, 5600, **DIAGNOSED), "reported"),
        ("abcdefg", 10, usage(0, 5600, **NO_VERDICT), "unexplained"),
        ("abcdefg", 900, usage(0, 5600), "expired"),
        ("abxdefg", 900, usage(0, 5600), "expired"),
        ("abxdefg", 10, usage(3000, 2600), "edit"),
        ("abcdx", 10, usage(0, 5000), "unexplained"),
    ],
)
def test_causes_with_usage(names, wait, response, cause):
    earlier = [
        (body("a"), 0, usage(0, 3000)),
        (body("abc"), 10, usage(3000, 1000)),
        (body("abcde"), 10, usage(4000, 1000)),
    ]
    assert run(*earlier, (body(names), wait, response)).cause == cause


def test_a_read_near_an_estimated_entry_is_that_entry():
    estimate = run((body("abc"), 0, usage(0, 5000)), body("xbcde")).predicted_read
    verdict = run((body("abc"), 0, usage(0, 5000)), (body("xbcde"), 10, usage(estimate - 400, 2000)))
    assert (verdict.cause, verdict.boundary, verdict.loss.unexplained_tokens) == ("edit", SYSTEM, 0)


def test_server_tool_passes_do_not_inflate_the_loss():
    inflated = usage(13_000, 7000)
    inflated["usage"]["server_tool_use"] = {"web_search_requests": 1}
    assert run((body("a"), 0, inflated), (body("abc"), 10, usage(3100, 600))).cause is None


def test_standing_causes_are_shown_once():
    tracker = Tracker()
    verdicts = [tracker.track(body(names, mark=None)) for names in ("a", "abc", "abcde")]
    assert [(each.cause, each.is_break) for each in verdicts] == [
        (None, False),
        ("unmarked", True),
        ("unmarked", False),
    ]


def test_suspects_stand_beside_the_cause():
    def billed(names, nonce):
        request = body(names)
        request["system"].insert(0, {"type": "text", "text": f"x-anthropic-billing-header: cch={nonce};"})
        return request

    steps = (billed("abc", 1), 0, usage(0, 4000)), (billed("abcde", 2), 10, usage(0, 4600))
    assert run(*steps).suspects == ()
    (suspect,) = run(*steps, url="https://gateway.example/v1/messages").suspects
    assert "billing block" in suspect


def test_prices_keep_the_two_lifetimes_apart():
    response = usage(1_000_000, 1_000_000, plain=0)
    response["usage"]["cache_creation"] = {"ephemeral_1h_input_tokens": 400_000}
    assert run((body("a", model="claude-opus-4-8"), 0, response)).cost_usd == pytest.approx(0.5 + 0.6 * 6.25 + 0.4 * 10)


def test_price_tiers_and_what_a_loss_costs():
    small, large = (run((body("a", model="claude-haiku-5-5"), 0, usage(0, 0, n))).cost_usd for n in (100_000, 100_001))
    assert large == pytest.approx(5 * small, rel=1e-3)
    verdict = run((body("abc"), 0, usage(0, 10_000, 0)), (body("abcde"), 400, usage(0, 11_000, 0)))
    assert verdict.lost_usd == pytest.approx(10_000 * (3.75 - 0.3) / 1e6)
    assert (verdict.expires_at, verdict.at_risk_usd) == (START + 700, pytest.approx(11_000 * 3.45 / 1e6))


def test_an_unknown_model_is_unpriced_and_gets_its_familys_rules():
    verdict = run(*(body(names, model="claude-novel-9") for names in ("abc", "abcde")))
    assert (verdict.cost_usd, verdict.lost_usd, verdict.boundary) == (None, None, message(2))
    assert verdict.served.route.rules.assumed


def test_a_user_overrides_rules_and_prices():
    rules = RuleBook("[models.claude-novel-9]\nlifetime = 30\nprices = [1, 0.1, 1.25, 2]")
    verdict = run(body("abc", model="claude-novel-9"), (body("abcde", model="claude-novel-9"), 40), rules=rules)
    assert (verdict.cause, verdict.served.route.rules.assumed) == ("expired", False)
    assert verdict.cost_usd == pytest.approx(verdict.served.prompt * 1.25 / 1e6)


@pytest.mark.parametrize(
    "overrides", ["[", "[model.x]", "[models.x]\nminimun = 1", "[models.x]\nstep = 0", "[models.x]\nfamily = 'y'", "[hosts.'(']"]
)  # fmt: skip
def test_bad_overrides_are_refused(overrides):
    with pytest.raises(InvalidRules):
        RuleBook(overrides)


def test_a_read_after_an_edit_measures_a_head_that_is_not_logged():
    tracker = Tracker()

    def call(names, usage):
        history = History().extend(MessageBuilder(tracker.memo, "user").content(prose(name)).done() for name in names)
        return tracker.observe(
            Request(NOT_LOGGED, history, "claude-opus-5", usage=usage, thread=Thread("t"), markers_logged=False)
        )

    call("abcde", Usage(40_000, 0, 40_000))
    verdict = call("x", Usage(30_000, 16_000, 14_000))
    assert (verdict.edit, verdict.cause, verdict.boundary) == ("compaction", None, None)
