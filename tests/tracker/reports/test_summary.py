import pytest

from inspector.tracker import Summariser, Tracker, overview
from inspector.tracker.reports import ColdRun
from tests.builders import MARK, START, body, prose, said, tool, usage

GROWING = ["a", "abc", "abcde", "abcdefg", "abcdefghi"]
BILLING = {"type": "text", "text": "x-anthropic-billing-header: cch=1;"}


def summarise(bodies, every=10, responses=None):
    tracker = Tracker()
    summariser = Summariser(tracker)
    for i, request in enumerate(bodies):
        summariser.add(tracker.track(request, responses and responses[i], time=START + i * every))
    return summariser


def total(bodies, **options):
    return overview(summarise(bodies, **options).summaries(advise=True))


def status_first(i):
    return [tool("status", f"at 09:0{i}"), tool("read", tokens=2000), tool("grep")]


def from_claude_code(request):
    request["system"].insert(0, BILLING)
    return request


def test_totals_leave_out_failed_requests():
    responses = [usage(0, 997), {"status": 500}, usage(997, 2000)]
    totals = total([body("a"), body("abc"), body("abc")], responses=responses).totals
    assert (totals.requests, totals.failed, totals.prompt, totals.read, totals.breaks) == (3, 1, 4000, 997, 0)
    assert totals.hit_rate == 997 / 4000


def test_a_recurring_cause_is_one_finding_without_prompt_text():
    (finding,) = total([body(names, system=prose("s", 1500) + f"09:0{i}") for i, names in enumerate(GROWING)]).findings
    assert (finding.title, finding.count, finding.worst.number) == ("A clock changed in the system prompt", 4, 5)
    assert finding.worst.was.opening == finding.worst.now.opening == b""


def test_unpriced_is_not_free():
    totals = total([body(names, model="claude-novel-9") for names in GROWING]).totals
    assert (totals.cost_usd, totals.lost_usd) == (None, None)


@pytest.mark.parametrize(
    ("bodies", "every", "actions"),
    [
        ([body(names) for names in GROWING], 10, []),
        ([body(n, tools=status_first(i)) for i, n in enumerate(GROWING)], 10, ["Keep the start", "Put the stable tools first and status last"]),
        ([from_claude_code(body(n, tools=status_first(i))) for i, n in enumerate(GROWING)], 10, []),
        ([body(names) for names in GROWING], 600, ["Give the markers the 1h"]),
        ([from_claude_code(body(names)) for names in GROWING], 600, ['Give the markers the 1h lifetime. For Claude Code, set "promptCacheTtl": "1h"']),
        ([body(names) for names in GROWING], 4000, []),
        ([body(names, mark=MARK | {"ttl": "1h"}) for names in GROWING], 10, ["Give the markers the 5m"]),
        ([body(names, mark=MARK | {"ttl": "1h"}) for names in GROWING], 600, []),
    ],
)  # fmt: skip
def test_advice(bodies, every, actions):
    advice = total(bodies, every=every).advice
    assert [each.action[: len(action)] for each, action in zip(advice, actions, strict=True)] == actions


def test_advice_saves_what_the_changed_run_really_saves():
    short, long = (
        total([body(names, mark=mark) for names in GROWING], every=600) for mark in (MARK, MARK | {"ttl": "1h"})
    )
    assert short.advice[0].saved == pytest.approx(short.totals.cost_usd - long.totals.cost_usd)


def test_a_cold_replay_pays_for_what_was_warm_before():
    tracker = Tracker()
    cold = ColdRun(tracker)
    cold.add(tracker.track(body("a"), usage(3000, 0, 0)))
    cold.add(tracker.track(body("abc"), usage(3000, 600, 0)))
    assert cold.result().computed == 3600


def test_the_long_lifetime_of_gpt_names_the_api_that_has_it():
    bodies = [{"model": "gpt-6-sol", "messages": said(names, 2000)} for names in GROWING]
    (advice,) = total(bodies, every=2400).advice
    assert advice.action == "Set prompt_cache_options.ttl to 12h, through the Responses API"
