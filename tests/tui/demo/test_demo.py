import signal
import tempfile

import pytest

from inspector.cli import main
from inspector.logs.log import Log
from inspector.logs.registry import identify
from inspector.tui.demo.app import TICK, DemoApp
from inspector.tui.demo.playback import Playback, samples_folder
from inspector.tui.whatif.screen import WhatIfScreen
from tests.tui.driving import until

SAMPLE = samples_folder() / "demo.jsonl"
LATER = 1_800_000_000


def verdicts_of(path):
    return list(Log([identify(str(path))]).read(final=True))


def test_the_played_log_is_the_sample_with_its_times_shifted(tmp_path):
    playback, clock = Playback(SAMPLE, tmp_path / "log.jsonl", LATER), []
    while not playback.is_over:
        clock.append((playback.now(), playback.played))
        playback.advance(TICK)
    played = verdicts_of(tmp_path / "log.jsonl")
    assert [(each.key, each.why) for each in played] == [(each.key, each.why) for each in verdicts_of(SAMPLE)]
    assert played[0].request.time == LATER
    assert clock == sorted(clock), "the clock never goes back"
    assert 45 < len(clock) * TICK < 90
    ran_out = {count for now, count in clock if now > (played[count - 1].expires_at or now)}
    assert [played[count].cause for count in ran_out] == ["expired"]


def test_stepping_past_the_end_writes_nothing(tmp_path):
    playback = Playback(SAMPLE, tmp_path / "log.jsonl", LATER)
    for _ in range(playback.total + 2):
        playback.step()
    assert len(verdicts_of(tmp_path / "log.jsonl")) == playback.total


class SteppedDemo(DemoApp):
    """Its clock moves only when the test says so."""

    def tick(self):
        pass

    def let_pass(self, seconds):
        for _ in range(round(seconds / TICK)):
            super().tick()


async def until_request(pilot, number):
    requests = pilot.app.main.requests
    await until(pilot, lambda: requests.selected and requests.selected.number == number)


async def test_the_demo_plays_pauses_steps_and_waits_for_a_what_if(tmp_path):
    app = SteppedDemo(tmp_path)
    async with app.run_test(size=(80, 24)) as pilot:
        await until_request(pilot, 1)
        app.let_pass(5)
        await until_request(pilot, 2)
        await pilot.press("space")
        app.let_pass(60)
        assert (app.playback.played, app.note.split()[1]) == (3, "paused")
        await pilot.press("full_stop")
        await until_request(pilot, 3)
        await pilot.press("space", "w")
        app.let_pass(60)
        assert isinstance(app.screen, WhatIfScreen) and app.playback.played == 4
        await pilot.press("escape")
        app.let_pass(120)
        await until_request(pilot, 20)
        assert app.note.startswith("demo over")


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
    assert main(["demo"]) == (130 if ending else 0)
    assert (list(tmp_path.iterdir()), signal.getsignal(signal.SIGTERM)) == ([], handler)
