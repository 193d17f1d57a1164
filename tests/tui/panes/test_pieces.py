import pytest

from inspector.tracker import Tracker
from inspector.tracker.reports import Summariser, Totals, sessions
from inspector.tracker.verdicts.verdict import Bar, Verdict
from inspector.tui.kit.spans import joined, plain
from inspector.tui.main.session_line import countdown
from inspector.tui.panes import health, size_and_cost_chart
from inspector.tui.panes.labels import ends_of, name_of, preview_of
from inspector.tui.panes.requests import bar
from inspector.tui.panes.timeline import Timeline, next_stop
from tests.builders import ANTHROPIC, START, body, usage


@pytest.mark.parametrize(
    ("parts", "drawn"),
    [((50, 30, 20), "━━━━━■■■┄┄"), ((98, 1, 1), "━━━━━━━━■┄"), ((0, 0, 30), "┄┄┄"), ((0, 0, 0), "")],
)
def test_a_bar_hides_no_part_and_never_overflows(parts, drawn):
    assert plain(bar(Bar(*parts), 100, 10)) == drawn


def session_at(time):
    summariser = Summariser(tracker := Tracker())
    summariser.add(tracker.track(body("a"), usage(0, 3400), url=ANTHROPIC, time=time))
    return sessions(summariser.summaries())[0]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (79, "cache warm 3:41, $"),
        (270, "cache expires in 0:30, $"),
        (310, "cache expired"),
        (7500, "cache expired 2h ago"),
    ],
)
def test_countdown(later, expected):
    assert plain(countdown(session_at(START), START + later)).startswith(expected)


def test_there_is_no_countdown_without_a_time_or_for_a_request_from_the_future():
    assert countdown(session_at(None), START) == []
    assert countdown(session_at(START), START - 600) == []


@pytest.mark.parametrize(
    ("totals", "expected", "style"),
    [
        (
            Totals(requests=2, compared=1, prompt=100, read=90, priced_usd=1),
            "✓ no breaks · cost $1.00 · 90% hit",
            "good",
        ),
        (
            Totals(requests=2, compared=1, estimated=2, unpriced=2, prompt=100, read=90),
            "✓ no breaks predicted · ~90% hit",
            "good",
        ),
        (Totals(requests=1, unpriced=1, prompt=100), "nothing to compare · 0% hit", "dim"),
        (Totals(requests=1, failed=1), "every request failed", "dim"),
        (
            Totals(requests=2, prompt=100, breaks=1, lost_tokens=50, priced_usd=1, priced_lost_usd=0.003),
            "✕ 1 break · $0.003 lost · cost $1.00 · 0% hit",
            "text",
        ),
        (
            Totals(requests=2, unpriced=1, prompt=100, breaks=1, lost_tokens=50, priced_usd=1, priced_lost_usd=0.5),
            "✕ 1 break · $0.50 lost · cost $1.00+ · 0% hit",
            "alarm",
        ),
    ],
)
def test_health_claims_no_more_than_is_known_and_is_as_loud_as_the_loss(totals, expected, style):
    line = joined(health(totals))
    assert (plain(line), line[0][1]) == (expected, style)


@pytest.mark.parametrize(("row", "direction", "stop"), [(2, 1, 5), (5, 1, 2), (5, -1, 2), (3, -1, 2), (2, -1, 5)])
def test_stops_wrap_around(row, direction, stop):
    assert next_stop([2, 5], row, direction) == stop


def test_an_answer_replaces_its_pending_request_in_place():
    tracker = Tracker()
    timeline = Timeline([tracker.track(body("a"), usage(0, 3400), url=ANTHROPIC)])
    timeline.add(pending := tracker.track(body("abc"), url=ANTHROPIC, pending=True))
    rows = len(timeline.rows)
    timeline.add(answered := tracker.complete(pending, usage(0, 4000)))
    assert (len(timeline.rows), timeline.rows[-1], timeline.breaks) == (rows, answered, [rows - 1])


def test_a_prompt_has_one_divider_though_its_first_request_failed():
    tracker = Tracker()
    sent = [("a", usage(0, 3400)), ("abc", {"status": 500}), ("abc", usage(3400, 600))]
    timeline = Timeline(tracker.track(body(history), response, url=ANTHROPIC) for history, response in sent)
    assert [isinstance(row, Verdict) for row in timeline.rows] == [False, True, False, True, True]


def test_the_chart_puts_a_cross_under_the_column_that_costs_most():
    tracker = Tracker()
    verdicts = [tracker.track(body("a"), usage(4000 * (n != 17), 4000 * (n == 17)), url=ANTHROPIC) for n in range(50)]
    *_, top, _, _, _, crosses, _ = map(plain, size_and_cost_chart(verdicts, 29))
    assert crosses.count("✕") == 1
    assert top[crosses.index("✕")] == "█"


@pytest.mark.parametrize(
    ("text", "kind", "name", "preview"),
    [
        (b'{"type":"hook_success","id":1}', "attachment", "attachment", "hook success"),
        (b'{"type":"typed"}', "text", "user", '{"type":"typed"}'),
        (b"Why?" + b" " * 200, "text", "user", "Why?"),
    ],
)
def test_a_segments_name_and_preview(text, kind, name, preview):
    segment = Tracker().memo.segment("messages", "user", kind, text, name="hook_success" * (kind == "attachment"))
    assert (name_of(segment), preview_of(segment)) == (name, preview)


@pytest.mark.parametrize(("width", "shown"), [(17, "session-2026-1201"), (10, "ses…6-1201"), (1, "…")])
def test_a_long_file_name_keeps_both_ends(width, shown):
    assert ends_of("session-2026-1201", width) == shown
