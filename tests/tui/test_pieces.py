import random

import pytest
from rich.cells import cell_len

from inspector.tracker import Tracker
from inspector.tracker.reports.summary import Totals
from inspector.tracker.verdicts.verdict import Bar, Verdict
from inspector.tui.kit.spans import fitted, joined, length, plain, wrapped
from inspector.tui.kit.table import Column, Table
from inspector.tui.panes.chart import hit_chart
from inspector.tui.panes.header import countdown, health
from inspector.tui.panes.labels import ends_of, name_of, preview_of
from inspector.tui.panes.requests import bar
from inspector.tui.panes.timeline import Timeline, next_stop
from tests.builders import ANTHROPIC, START, body, usage


def test_fitted_and_wrapped_lines_keep_to_their_width_and_lose_no_word():
    chance = random.Random(1)
    for _ in range(300):
        line = [
            ("".join(chance.choices("ab 漢😀[]\x1b", k=chance.randrange(20))), ink) for ink in ("text", "bad", "dim")
        ]
        width = chance.randrange(4, 40)
        assert cell_len(plain(fitted(line, width))) == width
        lines = wrapped(line, width)
        assert all(cell_len(plain(each).rstrip()) <= width for each in lines)
        assert "".join(map(plain, lines)).replace(" ", "") == plain(line).replace(" ", "").replace("\x1b", "␛")


@pytest.mark.parametrize(
    ("parts", "drawn"),
    [((50, 30, 20), "━━━━━■■■┄┄"), ((98, 1, 1), "━━━━━━━━■┄"), ((0, 0, 30), "┄┄┄"), ((0, 0, 0), "")],
)
def test_a_bar_hides_no_part_and_never_overflows(parts, drawn):
    assert plain(bar(Bar(*parts), 100, 10)) == drawn


@pytest.mark.parametrize(("width", "titles"), [(40, ["a", "b", "c"]), (12, ["a", "b"]), (6, ["a"])])
def test_columns_give_way_in_order(width, titles):
    heading = Table((Column("a", 5, stretch=99), Column("b", 5, spare=1), Column("c", 5, spare=2)), width).heading()
    assert plain(heading).split() == titles
    assert length(heading) == width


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
    verdict = Tracker().track(body("a"), usage(0, 3400), url=ANTHROPIC, time=START)
    assert plain(countdown(verdict, START + later)).startswith(expected)


def test_there_is_no_countdown_without_a_time_or_for_a_request_from_the_future():
    assert countdown(Tracker().track(body("a"), usage(0, 3400), url=ANTHROPIC), START) == []
    assert countdown(Tracker().track(body("a"), usage(0, 3400), url=ANTHROPIC, time=START), START - 600) == []


@pytest.mark.parametrize(
    ("totals", "expected"),
    [
        (Totals(requests=2, prompt=100, read=90), "✓ no breaks · 90% hit"),
        (Totals(requests=2, estimated=2, prompt=100, read=90), "✓ no breaks predicted · ~90% hit"),
        (Totals(requests=1, failed=1), "no request has been answered"),
        (
            Totals(requests=2, prompt=100, breaks=1, lost_tokens=50, priced_lost_usd=0.5),
            "✕ 1 break · 0% hit · $0.50 lost",
        ),
    ],
)
def test_health(totals, expected):
    assert plain(joined(health(totals))) == expected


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


def test_the_chart_puts_a_cross_under_the_column_that_dips():
    tracker = Tracker()
    verdicts = [tracker.track(body("a"), usage(4000 * (n != 17), 4000 * (n == 17)), url=ANTHROPIC) for n in range(50)]
    top, *_, crosses, _ = map(plain, hit_chart(verdicts, 26))
    assert crosses.count("✕") == 1
    assert top[crosses.index("✕")] == " "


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
