import re
from contextlib import asynccontextmanager

import pytest

from inspector.tui.overview import OverviewScreen
from inspector.tui.overview.arrangement import Heading
from tests.builders import body, line, said
from tests.tui.driving import SAMPLES, app_on, loaded, log_file, press, progress_gone, shows, text_of, until, watching
from tests.tui.live_sessions import Clock, five_sessions, session_log


async def all_listed(pilot, count=5):
    await until(pilot, lambda: pilot.app.status.sessions.count == count)
    await loaded(pilot)


@asynccontextmanager
async def overview(**options):
    async with watching(five_sessions(), clock=Clock(), **options) as pilot:
        await all_listed(pilot)
        await press(pilot, "c")
        yield pilot


def listed(pilot):
    return " ".join(
        f"[{row.name}]" if isinstance(row, Heading) else row.listed.source for row in pilot.app.screen.pane.rows
    )


@pytest.mark.parametrize(
    ("keys", "rows"),
    [
        ("", "api docs shop blog billing"),
        ("o", "billing shop api blog docs"),
        ("o o", "billing blog shop docs api"),
        ("o o o", "shop billing api blog docs"),
        ("v", "[2026-12-04] api docs shop blog [2026-12-02] billing"),
        ("v v", "[billing] billing [shop] shop [api] api [blog] blog [docs] docs"),
        ("v v v", "[claude-opus-4-8] api shop blog billing [claude-sonnet-4-6] docs"),
        ("slash f e e d enter", "blog"),
        ("slash s o n n e t enter", "docs"),
        ("slash w a i t i n g space h a n d enter", "api"),
        ("slash f e e d escape", "api docs shop blog billing"),
        ("slash f e e d enter escape", "api docs shop blog billing"),
    ],
)
async def test_keys_order_group_and_filter(keys, rows):
    async with overview() as pilot:
        await press(pilot, keys)
        assert listed(pilot) == rows


async def test_a_row_has_state_context_countdown_cost_and_loss_and_the_days_add_up():
    async with overview() as pilot:
        text = text_of(pilot.app)
        assert re.search(r"api +Review the handlers +waiting +181\.0k +cold in 1:40 → \$1\.04 +\$1\.34", text)
        assert re.search(r"shop +Debug the sync job +working +410\.0k +warm 4:55", text)
        assert re.search(r"blog +Fix the feed +ended +63\.0k +cold: \$0\.39 to resume +\$0\.84 +\$0\.36", text)
        costs = [row.totals.total_usd for row in pilot.app.screen.pane.rows]
        assert f"today ${sum(costs[:4]):.2f}, $0.36 lost" in text and f"7 days ${sum(costs):.2f}" in text


async def test_enter_opens_a_session_and_b_the_worst_break_of_all():
    async with overview() as pilot:
        await press(pilot, "g j enter")
        await shows(pilot, "Requests · docs", "#3")
        await press(pilot, "c b")
        await shows(pilot, "Requests · billing", "✕ #2", "Idle for")


async def test_the_cursor_stays_with_its_session_when_another_arrives():
    async with overview() as pilot:
        await press(pilot, "G")
        session_log("new", "Add a coupon", 9_000, 1)
        await shows(pilot, "Add a coupon")
        assert pilot.app.screen.pane.selected.listed.source == "billing"


async def test_subagents_roll_up_into_their_session_and_can_be_listed_and_opened():
    async with watching(SAMPLES / "claude-code") as pilot:
        session = pilot.app.main.listed.session
        assert f"cost ${sum(member.totals.total_usd for member in session.members):.2f}" in text_of(pilot.app)
        await press(pilot, "c")
        assert pilot.app.screen.pane.count == 1
        await press(pilot, "right j enter")
        await until(pilot, lambda: pilot.app.main.target.conversation == session.members[1].conversation)


async def test_two_recordings_with_one_thread_id_can_each_be_opened():
    for at, name in enumerate(("older", "newer")):
        folder = log_file(line(body(said([name])), at=at, headers={"thread-id": "same"}), f"{name}.jsonl").parent
    async with watching(folder) as pilot:
        await all_listed(pilot, 2)
        await press(pilot, "c slash o l d e r enter enter")
        await shows(pilot, "Requests · older", "“older")


@pytest.mark.parametrize(("active", "opens"), [(1, False), (2, True)])
async def test_a_bare_start_opens_on_the_overview_only_when_several_sessions_are_active(home, active, opens):
    session_log("old", "Fix the feed", 9_000, 86_400)
    for number in range(active):
        folder = session_log(f"s{number}", f"Task {number}", 9_000, 100).parent
    async with watching(folder, clock=Clock(), project=home) as pilot:
        await all_listed(pilot, active + 1)
        assert isinstance(pilot.app.screen, OverviewScreen) == opens


@pytest.mark.parametrize(
    ("size", "theme"), [((120, 36), "dark"), ((80, 24), "light"), ((60, 50), "dark")], ids=["wide", "small", "tall"]
)
def test_layout(snap_compare, size, theme):
    clock = Clock()
    clock.now += 50

    async def play(pilot):
        await all_listed(pilot)
        pilot.app.update_alerts()
        await press(pilot, "c")
        await progress_gone(pilot)

    assert snap_compare(app_on(five_sessions(), clock=clock, theme=theme), terminal_size=size, run_before=play)
