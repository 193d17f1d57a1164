import time

import pytest

from inspector.tracker import Summariser, Tracker
from inspector.tracker.reports import Latest, Summary, Totals, grouped, markdown_escaped, sessions
from tests.builders import START, body, usage


def summary(name, parent=None, usd=1.0, **fields):
    return Summary(name, parent, totals=Totals(requests=1, priced_usd=usd), **fields)


def test_subagents_roll_up_and_orphans_and_circles_stand_alone():
    found = sessions(
        [summary("c", "b"), summary("b", "a"), summary("a"), summary("d", "gone"), summary("x", "y"), summary("y", "x")]
    )
    assert {each.main.conversation: each.totals.cost_usd for each in found} == {"a": 3, "d": 1, "x": 1, "y": 1}


@pytest.mark.parametrize(
    ("fields", "idle", "state"),
    [
        ({}, 10, "working"),
        ({}, 100, "waiting"),
        ({}, 4000, "ended"),
        ({"activity": "waiting"}, 1, "waiting"),
        ({"activity": "working"}, 600, "working"),
        ({"activity": "working"}, 100_000, "ended"),
        ({"activity": "ended"}, 1, "ended"),
        ({"latest": Latest(pending=True)}, 300, "working"),
        ({"latest": Latest(expires_at=START + 43_200)}, 4000, "waiting"),
    ],
)
def test_a_sessions_state(fields, idle, state):
    assert sessions([summary("a", last_time=START, **fields)])[0].state(START + idle) == state


@pytest.fixture
def zone(monkeypatch):
    def move_to(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move_to
    monkeypatch.undo()
    time.tzset()


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs tzset")
def test_one_summary_gives_the_local_days_of_any_zone_and_splits_by_model(zone):
    tracker = Tracker()
    summariser = Summariser(tracker)
    # 18:14 and 18:16 UTC lie either side of midnight in Nepal.
    for names, minutes, model in (("a", 554, "claude-sonnet-4-6"), ("abc", 556, "claude-opus-4-6")):
        summariser.add(tracker.track(body(names, model=model), usage(0, 5000), time=START + 60 * minutes))
    summaries = summariser.summaries()
    zone("UTC0")
    assert [group.name for group in grouped(summaries, "day")] == ["2026-12-01"]
    zone("NPT-5:45")
    assert [group.name for group in grouped(summaries, "day")] == ["2026-12-01", "2026-12-02"]
    assert [group.name for group in grouped(summaries, "model")] == ["claude-opus-4-6", "claude-sonnet-4-6"]


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("~$1 for ci_status", "~$1 for ci_status"),
        ("<b>|*x*|`y` _z_ ~~w~~", r"\<b\>\|\*x\*\|\`y\` \_z\_ \~~w\~~"),
        ("![a](http://x) @me\n", r"!\[a\](http:\//x) \@me␊"),
    ],
)
def test_logged_text_stays_text_in_markdown(text, escaped):
    assert markdown_escaped(text) == escaped
