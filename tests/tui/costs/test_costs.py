import pytest

from inspector.tui.whatif import WhatIfScreen
from tests.tui.driving import SAMPLES, app_on, loaded, logs_folder, press, shows, text_of, watching
from tests.tui.long_session import LARGE_RESULT, long_session


async def test_sources_add_up_to_the_input_and_lead_to_the_single_results():
    async with watching(long_session()) as pilot:
        totals = pilot.app.main.listed.session.totals
        await press(pilot, "m")
        pane = pilot.app.screen.pane
        assert sum(source.usd for source in pane.rows) == pytest.approx(totals.cost_usd)
        assert pane.selected.source == "result:read"
        await press(pilot, "enter")
        assert (pane.selected.requests, pane.selected.last_request) == (60 - LARGE_RESULT, 60)
        await shows(pilot, "Sources › result:read", f"long{LARGE_RESULT}.py", "carried by 51 requests")
        await press(pilot, "enter")
        await shows(pilot, f"long{LARGE_RESULT} lorem ipsum")
        await press(pilot, "escape escape j escape")
        assert pilot.app.screen is pilot.app.main


@pytest.mark.parametrize(("keys", "pruned"), [("m enter w", 1), ("m w", 59)], ids=["one result", "a source"])
async def test_w_tries_pruning_it(keys, pruned):
    async with watching(long_session()) as pilot:
        await press(pilot, keys)
        screen = pilot.app.screen
        assert isinstance(screen, WhatIfScreen)
        assert sum(segment.preview == "[pruned]" for segment in screen.preview.segments) == pruned
        await shows(pilot, "prune messages[", "pays back")


async def test_what_is_not_logged_has_its_cost_and_cannot_be_opened_or_pruned():
    async with watching(SAMPLES / "claude-code") as pilot:
        await press(pilot, "m")
        pane = pilot.app.screen.pane
        pane.move([source.source for source in pane.rows].index("not logged"))
        await press(pilot, "enter w")
        await shows(pilot, "does not hold this text", "cannot be edited")


async def test_an_unpriced_model_is_shown_in_tokens():
    async with watching(logs_folder("local-server")) as pilot:
        await press(pilot, "m")
        assert "tokens sent" in text_of(pilot.app) and "$" not in text_of(pilot.app)


@pytest.mark.parametrize(("size", "keys"), [((120, 36), "m"), ((80, 24), "m enter")], ids=["sources", "results"])
def test_layout(snap_compare, size, keys):
    async def play(pilot):
        await loaded(pilot)
        await press(pilot, keys)

    assert snap_compare(app_on(logs_folder("demo")), terminal_size=size, run_before=play)
