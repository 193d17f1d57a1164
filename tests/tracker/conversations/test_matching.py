import pytest
from msgspec.structs import replace

from inspector.tracker import Tracker
from inspector.tracker.prompt import Source
from tests.builders import START, body, prose, said, text, tool, tool_turn, usage

REMINDER = {"type": "text", "text": "<system-reminder>The date is fixed.</system-reminder>"}
SUMMARY = [{"role": "user", "content": [text("This session is being continued from an earlier one.")]}]


def lanes(*bodies, sessions=None):
    tracker, seen = Tracker(), {}
    verdicts = [tracker.track(each, session=(sessions or " " * 9)[i].strip()) for i, each in enumerate(bodies)]
    return "".join("ABCDEF"[seen.setdefault(verdict.conversation, len(seen))] for verdict in verdicts)


def reminded(name):
    return [
        {"role": "user", "content": [REMINDER, text(name)]},
        {"role": "system", "output_config": {"effort": "low"}, "content": []},
    ]


def title_call(name):
    return {"model": "claude-haiku-4-5", "system": "Give this a title.", "messages": said(name)}


@pytest.mark.parametrize(
    ("bodies", "expected"),
    [
        ([body("a"), body("x"), body("abc"), body("xyz")], "ABAB"),
        ([body(reminded("a"), mark=None), body(reminded("x"), mark=None)], "AB"),
        ([title_call("a"), body("a"), body("abc")], "ABB"),
        ([body("a"), title_call("a"), body("abc")], "ABA"),
        ([body("a", system="It is 09:00"), body("abc", system="It is 09:01")], "AA"),
        ([body("abcde"), body("cdefg", tools=[tool("other")], system="Another prompt")], "AA"),
        ([body("abcde"), body("c")], "AB"),
        ([body("a"), body("abcde"), body("x"), body("xbc"), body("xbcde")], "AABBB"),
    ],
    ids=[
        "interleaved",
        "boilerplate",
        "title first",
        "title between",
        "young",
        "any position",
        "one common word",
        "stock replies",
    ],
)
def test_told_apart_without_ids(bodies, expected):
    assert lanes(*bodies) == expected


@pytest.mark.parametrize(
    ("opening", "sessions", "tools", "expected"),
    [
        (SUMMARY, "ss", None, "AA"),
        (SUMMARY, "st", None, "AB"),
        (SUMMARY, "  ", None, "AB"),
        (SUMMARY, "ss", [tool("other", tokens=9000)], "AB"),
        (said(["Write a summary of cart.py"]), "ss", None, "AB"),
    ],
)
def test_a_summary_continues_the_same_session_with_the_same_head(opening, sessions, tools, expected):
    assert lanes(body("abcde"), body(opening, tools=tools), sessions=sessions) == expected


def test_a_failed_request_is_listed_but_is_nobodys_previous_one():
    tracker = Tracker()
    failed = tracker.track(body("a"), {"status": 529})
    first = tracker.track(body("a"))
    tracker.track(body("abc", tools=[tool("read")]), {"status": 500})
    after = tracker.track(body("abc"))
    assert (failed.conversation, failed.cost_usd, failed.boundary) == (first.conversation, None, None)
    assert (first.edit, first.predicted_read, after.edit, after.number) == ("first", 0, "append", 4)
    assert after.tools.unstable == ()


def test_late_usage_brings_a_replacement():
    tracker = Tracker()
    tracker.track(body("a"), usage(0, 3000))
    sent = tracker.track(body("abc"), pending=True)
    done = tracker.complete(sent, usage(0, 3600))
    assert (sent.number, sent.cause, sent.served.read, sent.reported) == (2, None, 3000, False)
    assert (done.number, done.edit, done.cause, done.lost_tokens) == (2, "append", "unexplained", 3003)


def test_a_cold_summarising_call_is_charged_to_its_conversation():
    tracker = Tracker()
    main = tracker.track(body("abcdefg"), time=0)
    pasted = "Summarise this conversation:\n" + "\n".join(prose(name) for name in "abcdefg")
    call = tracker.track({"model": "claude-sonnet-4-6", "messages": [{"role": "user", "content": pasted}]}, time=20)
    assert call.conversation != main.conversation
    assert (call.loss.charged_to, call.lost_tokens) == (main.conversation, pytest.approx(call.served.prompt, abs=20))
    assert tracker.track(body("abcdefghi"), time=40).edit == "append"


@pytest.mark.parametrize("status", [{}, {"status": 200}, {"status": "failed"}])
def test_an_error_without_usage_has_failed_whatever_its_status(status):
    tracker = Tracker()
    failed = tracker.track(body("a"), {"error": {"type": "overloaded_error"}, **status})
    retry = tracker.track(body("a"), usage(0, 3000))
    assert (failed.why, retry.edit, retry.cause) == ("error", "first", None)


def task(*steps):
    return body([*said("a"), *(message for step in steps for message in tool_turn(step))])


def short(role, words):
    return {"role": role, "content": [{"type": "text", "text": words}]}


def examples(names):
    return body(said("pqrs") + said(names))


@pytest.mark.parametrize(
    ("bodies", "sessions", "expected"),
    [
        ([task(), task(), task(), task("b"), task("m"), task("x"), task("b", "c"), task("m", "n")], None, "AAAABCAB"),
        ([task(), task("b"), task(), task("x"), task("b", "c"), task("x", "y")], None, "AAAABA"),
        ([task(), task("b"), task("b"), task("b", "c"), task("b", "x")], None, "AAAAA"),
        ([task(), task("b"), task("b", "c"), task(), task("b"), task("b", "c", "d")], None, "AAAAAA"),
        ([task(), task(), task("b", "c"), body(said("a") + SUMMARY)], None, "AAAA"),
        ([examples(names) for names in ("a", "x", "abc", "xyz", "abcde")], None, "AABAB"),
        ([examples("abc"), examples("x")], "st", "AB"),
        ([body("a"), body("abc"), body("abcde"), body("abcdx")], "ssst", "AAAA"),
        ([body([*said(name), short("assistant", "{")]) for name in "ax"], None, "AB"),
        ([body([*said(names), short("user", "Yes")]) for names in ("ab", "xy")], None, "AB"),
        ([body([*said(one), short("assistant", "OK"), *said(two)]) for one, two in ("ab", "xy")], None, "AB"),
    ],
    ids=[
        "parallel subagents",
        "a late twin",
        "retried, then rewound",
        "played again",
        "retried, then compacted",
        "examples",
        "examples in two sessions",
        "a fork",
        "prefill",
        "stock prompt",
        "stock reply",
    ],
)
def test_conversations_that_look_alike(bodies, sessions, expected):
    assert lanes(*bodies, sessions=sessions) == expected


def test_a_branch_that_is_split_off_follows_its_own_last_request():
    tracker = Tracker()
    for each in (task(), task("b"), task("x")):
        tracker.track(each)
    sent = tracker.track(task("b", "c"), pending=True)
    done = tracker.complete(sent, None)
    assert (sent.edit, done.edit, done.conversation, done.lost_tokens) == ("append", "append", sent.conversation, 0)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("second", ["a", "abc"])
def test_overlapping_pending_requests_leave_no_ghost(second, order):
    tracker = Tracker()
    sent = [tracker.track(body(names), pending=True) for names in ("a", second)]
    done = {index: tracker.complete(sent[index], usage(0, 3000)) for index in order}
    assert [(done[i].conversation, done[i].number) for i in (0, 1)] == [(sent[0].conversation, n) for n in (1, 2)]


def test_two_recordings_with_one_thread_id_are_two_conversations():
    request = Tracker().track(body("a")).request
    recordings = [replace(request, subagent_id="t", source=Source(path, 1)) for path in ("old", "new")]
    assert len({Tracker().observe(each).conversation for each in recordings}) == 2


@pytest.mark.parametrize("names", ["abcdefg", "abxdefg", "cdefg", "abcde"])
@pytest.mark.parametrize("system", [None, "It is 10:00"])
def test_a_packed_conversation_is_judged_as_one_that_never_was(names, system):
    def resumed(others):
        tracker = Tracker()
        first = tracker.track(body("abcde"), usage(0, 5000), time=START)
        for number in range(others):
            tracker.track(title_call([f"other {number}"]), time=START + 1000)
        verdict = tracker.track(body(names, system=system), usage(0, 5600), time=START + 2000)
        assert (verdict.previous is first.served) == (others == 1)
        return verdict.conversation, verdict.number, verdict.edit, verdict.at, verdict.cause, verdict.lost_tokens

    assert resumed(100) == resumed(1)


@pytest.mark.parametrize("changes", ["tools", "system", "nothing"])
def test_a_packed_conversation_keeps_its_counts_of_changes(changes):
    def request(number):
        note = f"It is 9:0{number}."
        tools = [tool("read"), tool("status", note if changes == "tools" else "")]
        return body("abcdefghi"[: 2 * number + 3], tools=tools, system=note if changes == "system" else None)

    def resumed(others):
        tracker = Tracker()
        for number in range(3):
            tracker.track(request(number), time=START + number)
        for number in range(others):
            tracker.track(title_call([f"other {number}"]), time=START + 1000)
        head = tracker.track(request(3), time=START + 2000).head
        return head.tools, head.version, head.system.changed_at

    assert resumed(100) == resumed(1)
