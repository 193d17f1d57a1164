from contextlib import asynccontextmanager

import pytest

from inspector.tui.policies.replay import ReplayScreen
from tests.tui.driving import app_on, loaded, logs_folder, press, shows, text_of, until, watching
from tests.tui.long_session import long_session


@asynccontextmanager
async def policies(*paths):
    async with watching(*paths or [long_session()]) as pilot:
        await press(pilot, "p")
        yield pilot, pilot.app.screen


def select(screen, opening):
    index = next(
        i for i, row in enumerate(screen.pane.rows) if screen.pane.selectable(i) and row.name.startswith(opening)
    )
    screen.pane.move(index)
    return screen.pane.selected


async def test_it_opens_on_the_recommendation_with_its_chart():
    async with policies() as (pilot, screen):
        assert screen.pane.selected is screen.pane.table.recommended
        await shows(pilot, "as logged", "★", "Forgets something", "Prompt size", "billed $", "Dec 01")


async def test_the_arrows_change_a_threshold_and_the_figures_follow():
    async with policies() as (pilot, screen):
        before = select(screen, "compact")
        await press(pilot, "left")
        lower = screen.pane.selected
        assert lower.policy == before.policy.stepped(-1) and lower.peak_prompt < before.peak_prompt
        await shows(pilot, f"█ {lower.name}", "Δ")
        await press(pilot, "right y")
        assert screen.pane.selected.policy == lower.policy.stepped(1)
        assert screen.pane.selected.name in pilot.app.clipboard and pilot.app.clipboard.count("|") > 20


async def test_keys_typed_ahead_end_on_the_last_threshold():
    async with policies() as (pilot, screen):
        wanted = select(screen, "compact").policy.stepped(-1).stepped(-1).stepped(-1)
        for _ in range(3):
            screen.action_step_threshold(-1)
        await until(pilot, lambda: screen.pane.selected.policy == wanted)


async def test_enter_shows_the_replay_with_its_own_keys_marked_as_simulated():
    async with policies() as (pilot, screen):
        logged = pilot.app.main.requests.timeline
        select(screen, "compact")
        await press(pilot, "enter")
        assert isinstance(pilot.app.screen, ReplayScreen)
        await shows(pilot, "SIMULATED", "divergence: compaction", "cache boundary")
        assert pilot.app.screen.requests.selected.key not in {verdict.key for verdict in logged.verdicts()}
        await press(pilot, "y escape escape")
        assert pilot.app.clipboard.startswith("Simulated under") and pilot.app.screen is pilot.app.main


async def test_a_turns_to_all_sessions_and_back():
    long_session("other")
    async with policies(long_session().parent) as (pilot, screen):
        own = screen.pane.table.logged.cost
        await press(pilot, "a")
        await shows(pilot, "all 2 sessions")
        assert screen.pane.table.logged.cost == pytest.approx(2 * own, rel=0.05)
        wanted = select(screen, "compact").policy.stepped(1)
        await press(pilot, "right")
        await until(pilot, lambda: screen.pane.selected.name == str(wanted))
        await press(pilot, "a")
        assert screen.pane.table.logged.cost == own


async def test_a_local_server_is_judged_in_seconds():
    async with policies(logs_folder("local-server")) as (pilot, screen):
        assert screen.pane.table.unit == "seconds" and "$" not in text_of(pilot.app)


@pytest.mark.parametrize(
    ("size", "theme", "keys"),
    [((120, 36), "dark", "p"), ((80, 24), "light", "p"), ((120, 36), "dark", "p enter")],
    ids=["wide", "small", "replay"],
)
def test_layout(snap_compare, size, theme, keys):
    async def play(pilot):
        await loaded(pilot)
        await press(pilot, keys)

    assert snap_compare(app_on(long_session(), theme=theme), terminal_size=size, run_before=play)
