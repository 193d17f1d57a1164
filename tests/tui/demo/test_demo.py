import signal
import sys
import tempfile

import pytest

from inspector.cli import main
from inspector.logs import streams_in
from inspector.logs.log import Log
from inspector.samples import samples_folder
from inspector.tui.demo.app import TICK, DemoApp
from inspector.tui.demo.playback import Playback
from inspector.tui.whatif.screen import WhatIfScreen
from tests.tui.driving import press, shows, until

SAMPLE = samples_folder() / "demo.jsonl"
LATER = 1_800_000_000


def verdicts_of(path):
    return list(Log(streams_in(str(path))).read(final=True))


def test_the_played_log_is_the_sample_with_its_times_shifted(tmp_path):
    playback, clock = Playback(tmp_path, LATER), []
    while not playback.is_over:
        clock.append((playback.now(), playback.scene.lines))
        playback.advance(TICK)
    played = verdicts_of(playback.path)
    assert [(each.key, each.why) for each in played] == [(each.key, each.why) for each in verdicts_of(SAMPLE)]
    assert played[0].request.time == LATER
    assert 90 < len(clock) * TICK < 150
    ran_out = {count for now, count in clock if now > (played[count - 1].expires_at or now)}
    assert [played[count].cause for count in ran_out] == ["expired"]


def test_stepping_back_gives_the_files_of_that_scene_and_the_ends_hold(tmp_path):
    playback, seen = Playback(tmp_path, LATER), []

    def files():
        return playback.path.read_bytes(), sorted(tmp_path.iterdir())

    for index in range(len(playback.scenes) + 2):
        playback.go_to(index)
        seen.append(files())
    for index in reversed(range(-2, len(playback.scenes))):
        playback.go_to(index)
        assert files() == seen[max(index, 0)]


class SteppedDemo(DemoApp):
    """Its clock moves only when the test says so."""

    async def tick(self):
        pass

    async def let_pass(self, seconds):
        for _ in range(round(seconds / TICK)):
            await super().tick()


async def until_request(pilot, number):
    requests = pilot.app.main.requests
    await until(pilot, lambda: requests.selected and requests.selected.number == number)


async def test_the_demo_plays_pauses_steps_both_ways_and_waits_for_a_what_if(tmp_path):
    app = SteppedDemo(tmp_path)
    async with app.run_test(size=(80, 24)) as pilot:
        await shows(pilot, "An agent starts work")
        await app.let_pass(10)
        await until_request(pilot, 2)
        await pilot.press("space")
        await app.let_pass(60)
        await shows(pilot, "demo paused", "It only appends")
        await pilot.press("full_stop", "full_stop")
        await until_request(pilot, 4)
        await pilot.press("comma")
        await until_request(pilot, 3)
        await pilot.press("space", "w")
        await app.let_pass(60)
        assert isinstance(app.screen, WhatIfScreen) and app.playback.scene.lines == 4


async def test_it_closes_with_the_overview_and_a_policy(tmp_path):
    app = SteppedDemo(tmp_path)
    async with app.run_test(size=(120, 36)) as pilot:
        await until_request(pilot, 1)
        app.playback.go_to(len(app.playback.scenes) - 4)
        await until_request(pilot, 20)
        for texts in (
            ("The overview, on c", "5 sessions", "waiting"),
            ("The policies, on p", "as logged"),
            ("demo over", "#20"),
        ):
            await press(pilot, "full_stop")
            await shows(pilot, *texts)
        await press(pilot, "comma comma comma")
        await until(pilot, lambda: app.screen is app.main and app.status.sessions.count == 1)


@pytest.mark.parametrize("ending", [None, "SIGTERM"])
def test_the_folder_is_removed_however_the_demo_ends(ending, tmp_path, monkeypatch):
    def show(app, args):
        assert len(list(tmp_path.glob("*/demo.jsonl"))) == 1
        if ending:
            signal.raise_signal(signal.Signals[ending])
        return 0

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("inspector.cli.commands.demo.show", show)
    handler = signal.getsignal(signal.SIGTERM)
    with pytest.raises(SystemExit, match="143" if ending else "0"):
        sys.exit(main(["demo"]))
    assert (list(tmp_path.iterdir()), signal.getsignal(signal.SIGTERM)) == ([], handler)
