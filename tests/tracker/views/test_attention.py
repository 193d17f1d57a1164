import pytest

from inspector.tracker import Summariser, Tracker
from inspector.tracker.reports import Totals, sessions
from inspector.tracker.views import DailySpending, is_worth_an_alert, over_time, severity_of, urgency_of
from tests.builders import ANTHROPIC, START, body, usage


def session_of(tokens, ttl):
    tracker = Tracker()
    summariser = Summariser(tracker)
    request = body("a", mark={"type": "ephemeral", "ttl": ttl})
    summariser.add(tracker.track(request, usage(0, tokens), url=ANTHROPIC, time=START))
    return sessions(summariser.summaries())[0]


@pytest.mark.parametrize(
    ("tokens", "ttl", "later", "urgency"),
    [
        (150_000, "5m", 10, "working"),
        (150_000, "5m", 200, "waiting"),
        (150_000, "5m", 250, "going cold"),
        (150_000, "5m", 310, "waiting"),
        (150_000, "5m", 86_400, "ended"),
        (4_000, "5m", 250, "waiting"),
        (150_000, "1h", 3200, "waiting"),
        (150_000, "1h", 3350, "going cold"),
    ],
)
def test_only_a_waiting_session_with_money_at_risk_is_going_cold(tokens, ttl, later, urgency):
    assert urgency_of(session_of(tokens, ttl), START + later) == urgency


@pytest.mark.parametrize(
    ("totals", "severity"),
    [
        (Totals(requests=1, lost_tokens=900, priced_lost_usd=0.003), "slight"),
        (Totals(requests=1, lost_tokens=9_000, priced_lost_usd=0.05), "notable"),
        (Totals(requests=1, lost_tokens=90_000, priced_lost_usd=0.56), "costly"),
        (Totals(requests=1, unpriced=1, lost_tokens=900, lost_seconds=45), "costly"),
        (Totals(requests=1, unpriced=1, lost_tokens=900), "slight"),
    ],
)
def test_severity_follows_money_then_seconds_then_tokens(totals, severity):
    assert severity_of(totals) == severity


@pytest.mark.parametrize(("tokens", "alerts"), [(4_000, False), (150_000, True)])
def test_only_a_costly_break_is_worth_an_alert(tokens, alerts):
    tracker = Tracker()
    tracker.track(body("a"), usage(0, tokens), url=ANTHROPIC, time=START)
    expired = tracker.track(body("abc"), usage(0, tokens + 600), url=ANTHROPIC, time=START + 900)
    assert is_worth_an_alert(expired) == alerts


def test_a_changed_log_replaces_its_own_part_of_each_day():
    spending = DailySpending()
    spending.put("a", [("2026-12-01", Totals(requests=1)), ("2026-11-30", Totals(requests=2))])
    spending.put(
        "b",
        [("2026-12-01", Totals(requests=4)), ("2026-12-01", Totals(requests=8)), ("2025-01-01", Totals(requests=16))],
    )
    assert [day.requests for day in spending.week(START)] == [0, 0, 0, 0, 0, 2, 13]
    spending.put("a", [("2026-12-01", Totals(requests=3))])
    assert ([day.requests for day in spending.week(START)[-2:]], spending.ever().requests) == ([0, 15], 31)


def test_a_costly_request_is_not_averaged_away_over_time():
    tracker = Tracker()
    counts = [(0, 90_000) if number in (0, 57) else (90_000, 0) for number in range(100)]
    verdicts = [tracker.track(body("a"), usage(*each), url=ANTHROPIC, time=START + n) for n, each in enumerate(counts)]
    periods = over_time(verdicts, 10)
    assert [period.breaks for period in periods] == [0, 0, 0, 0, 0, 1, 0, 0, 0, 0]
    assert periods[5].cost_usd - periods[4].cost_usd == pytest.approx(verdicts[57].lost_usd, rel=0.01)
