"""Losses that must not pass for healthy, and alarms that must not be raised."""

import pytest
from msgspec.structs import replace

from inspector.tracker import Summariser, Tracker, overview
from inspector.tracker.prompt import NOT_LOGGED, Thread
from inspector.tracker.reports import violations
from inspector.tracker.text import health_of
from inspector.tracker.verdicts import tool_advice
from tests.builders import MARK, START, body, prose, said, text, tool, tool_turn, usage
from tests.traffic import APIS, URLS, request, turns, verdicts

DOCUMENT = "".join(f"Clause {number} of the lease applies. " for number in range(600))
SUMMARY = [{"role": "user", "content": [text("This session is being continued from an earlier one.")]}]


def cached(prompt, read):
    return {"usage": {"prompt_tokens": prompt, "prompt_tokens_details": {"cached_tokens": read}}}


def system_marked_only(names, tokens=300):
    marked = body(said(names, tokens), mark=None)
    marked["system"][0]["cache_control"] = MARK
    return marked


@pytest.mark.parametrize("api", APIS)
def test_a_small_sliding_window_is_a_break(api):
    history = turns(9, 100)
    last = verdicts(api, [request(api, history[:5]), request(api, history[2:7])])[-1]
    assert (last.edit, last.cause, last.why, last.fails_check) == ("delete", "edit", "sliding window", True)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    "template", ["{document}\n{question}", "{question}\n{document}", "{question}{document}{question}"]
)
def test_a_document_that_rides_the_newest_message(api, template):
    history = [f"Question {n} is about which clause applies?" if n % 2 == 0 else prose(n, 40) for n in range(7)]
    steps = [[*history[:n], template.format(document=DOCUMENT, question=history[n])] for n in (0, 2, 4, 6)]
    found = verdicts(api, [request(api, texts) for texts in steps])[1:]
    assert {(each.edit, each.cause, each.why, each.fails_check) for each in found} == {
        ("move", "edit", "moved text", True)
    }
    assert min(each.lost_tokens for each in found) > len(DOCUMENT) / 5


@pytest.mark.parametrize("api", APIS)
def test_other_passages_for_each_question_were_never_sent_before(api):
    history = [f"Question {n} is about which clause applies?" if n % 2 == 0 else prose(n, 40) for n in range(5)]
    steps = [[*history[:n], "xyz"[n // 2] * 9000 + history[n]] for n in (0, 2, 4)]
    assert not any(each.why == "moved text" for each in verdicts(api, [request(api, texts) for texts in steps]))


@pytest.mark.parametrize(
    ("before", "now", "kinds"),
    [
        (body("abc"), body("abcde"), []),
        (body("abcde"), body("abxdefg"), ["rewrite"]),
        (body("abcde"), body("abcdx"), []),
        (body("abcdefg"), body("xfghi"), []),
        (body("abcde"), body("abxde", system="Another"), ["system", "rewrite"]),
        (body("a"), body("abc", tools=[tool("read"), tool("grep"), tool("edit"), tool("new")]), ["tools"]),
        (system_marked_only("abcde", 10), system_marked_only("abxdefg", 10), []),
        (system_marked_only("abcde"), system_marked_only("abcdefg"), ["unmarked"]),
        (system_marked_only("abcdefg"), system_marked_only("abxdefghi"), ["unmarked"]),
        (body("abc", mark=None), body("abcde", mark=None), ["unmarked"]),
        (body("abc"), body("abcde", tool_choice={"type": "any"}), ["settings"]),
    ],
)
def test_what_fails_check(before, now, kinds):
    tracker = Tracker()
    tracker.track(before)
    verdict = tracker.track(now)
    assert ([each.kind for each in violations(verdict, tracker.memo)], verdict.fails_check) == (kinds, bool(kinds))


@pytest.mark.parametrize(
    ("steps", "health"),
    [
        ([body("a"), body("abc")], "healthy"),
        ([body(said("a", 5)), body(said("x", 5))], "healthy"),
        ([body("a")], "uncompared"),
        ([(body("a"), {"status": 500})], "unanswered"),
        ([body("abc", mark=None), body("abcde", mark=None)], "breaks"),
        ([body(said("a", 5)), body(said("abc", 5)), body(said("aXcde", 5))], "small_edits"),
    ],
)
def test_no_breaks_is_claimed_only_on_evidence(steps, health):
    tracker = Tracker()
    summariser = Summariser(tracker)
    for verdict in verdicts("messages", steps, tracker=tracker):
        summariser.add(verdict)
    assert health_of(overview(summariser.summaries()).totals) == health


@pytest.mark.parametrize(
    ("mark", "reads", "cause"),
    [(None, (0, 0), "unmarked"), (MARK, (0, 0), "unmarked"), (None, (3000, 0), "unexplained")],
)
def test_an_unknown_model_on_a_marker_api(mark, reads, cause):
    tracker = Tracker()
    for names, read in zip(("abc", "abcde"), reads, strict=True):
        response = usage(read, 0, 4000 + 300 * len(names) - read)
        verdict = tracker.track(body(names, model="shop-1", mark=mark), response, url="https://llm.example/v1/messages")
    assert verdict.cause == cause


@pytest.mark.parametrize(
    ("model", "short_by", "is_break"),
    [("gpt-5.6-sol", 1152, False), ("gpt-5.6-sol", 1300, True), ("gpt-4.1", 1152, True)],
)
def test_an_append_may_lose_its_providers_rounding(model, short_by, is_break):
    steps = [
        (request("chat", turns(n)) | {"model": model}, cached(9000 + n, read))
        for n, read in ((1, 0), (3, 9001 - short_by))
    ]
    assert verdicts("chat", steps)[-1].is_break == is_break


@pytest.mark.parametrize(
    ("idle", "read", "cause", "suspected"),
    [(360, 0, "unexplained", True), (2000, 0, "expired", False), (2000, 12_000, "provider", False)],
)
def test_with_no_lifetime_promised_only_a_long_pause_is_an_expiry(idle, read, cause, suspected):
    tracker = Tracker()
    for count, prompt, time, tokens in [(1, 9000, 0, 0), (3, 20_000, 5, 8960), (5, 21_000, 5 + idle, read)]:
        verdict = tracker.track(
            request("chat", turns(count)), cached(prompt, tokens), url=URLS["chat"], time=START + time
        )
    assert (verdict.cause, any("idle" in words for words in verdict.suspects)) == (cause, suspected)


def test_a_first_image_is_only_a_suspect():
    image = {"role": "user", "content": [{"type": "image", "source": {"type": "url", "url": "https://example.com/a"}}]}
    last = verdicts("messages", [(body("abc"), usage(0, 4000)), (body([*said("abcd"), image]), usage(0, 5000))])[-1]
    assert (last.cause, [suspect.name for suspect in last.loss.suspects]) == ("unexplained", ["image"])


@pytest.mark.parametrize(("second_read", "suspects"), [(4000, ()), (0, ("the session id changed",))])
def test_a_suspect_that_a_hit_had_too_is_dropped(second_read, suspects):
    tracker = Tracker()
    for names, read, prompt in [("a", 0, 4000), ("abc", second_read, 4600), ("abcde", 0, 5200)]:
        verdict = tracker.track(body(names), usage(read, prompt - read), session=names)
    assert verdict.suspects == suspects


def test_a_switch_right_after_a_compaction_is_not_told_to_wait_for_one():
    tracker = Tracker()
    tracker.track(body("abcde"), session="s")
    verdict = tracker.track(body(SUMMARY, model="claude-opus-5"), session="s")
    assert (verdict.edit, verdict.cause, verdict.fix.startswith("Nothing to fix")) == ("compaction", "model", True)


def test_a_renamed_attachment_loses_the_whole_file():
    def attached(name, names):
        source = {"type": "base64", "media_type": "application/pdf", "data": "QUJD" * 900}
        file = {"type": "document", "title": name, "source": source, "cache_control": MARK}
        return body(
            [{"role": "user", "content": [file, text("q", 5)]}, *said(f"x{names}", 5)[1:]],
            tools=[],
            system="Hi",
            mark=None,
        )

    last = verdicts(
        "messages", [(attached("kP2", ""), usage(0, 9000, 20)), (attached("Zq7", "bc"), usage(0, 9000, 60))]
    )[-1]
    assert (last.why, last.lost_tokens) == ("file name", pytest.approx(9000, rel=0.02))


def test_a_loss_that_is_larger_than_its_edit_says_why():
    last = verdicts("messages", [body("abcde"), body("abcdx")])[-1]
    assert "nearest within reach ends at system[0]" in last.why_larger
    assert verdicts("messages", [body("a"), body("abc"), body("axcde")])[-1].why_larger == ""


@pytest.mark.parametrize(("tokens", "source"), [(500, None), (20_000, "result:read")])
def test_large_growth_is_traced_to_its_source(tokens, source):
    growth = verdicts("messages", [body("a"), body([*said("a"), *tool_turn("log", tokens)])])[-1].growth
    assert (growth and growth.source) == source


def test_tools_that_are_not_logged_are_not_stable_and_have_not_changed():
    tracker = Tracker()
    logged = replace(tracker.track(body("a")).request, thread=Thread("t"))
    found = [tracker.observe(each) for each in (logged, replace(logged, head=NOT_LOGGED), logged)]
    assert [tool_advice(each).line for each in found] == ["all stable", "tools not logged", "all stable"]
    assert [(each.head_version, len(each.tools.tools)) for each in found] == [(1, 3), (1, 0), (1, 3)]


def test_the_heads_version_rises_with_each_change():
    found = verdicts("messages", [body("a"), body("abc", system="Other"), body("abcde")])
    assert [each.head_version for each in found] == [1, 2, 3]
    assert found[0].fingerprint == found[2].fingerprint != found[1].fingerprint


@pytest.mark.parametrize("api", APIS)
def test_a_time_that_only_the_last_message_carries_passes_check(api):
    history = turns(3, 20)
    last = verdicts(api, [request(api, [f"{history[0]} 09:00"]), request(api, [*history[:2], f"{history[2]} 09:01"])])[
        -1
    ]
    assert (last.number, last.gated_edits) == (2, [])
