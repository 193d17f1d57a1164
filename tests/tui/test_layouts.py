import re
import subprocess
import sys

import pytest

from tests.builders import body, line, log, said, usage
from tests.tui.driving import SAMPLES, app_on, loaded, log_file, logs_folder, press, shows, text_of, until, watching

SCENES = {
    "wide": ("demo", (120, 36), "dark", "n"),
    "wide-light": ("unstable-tool", (120, 36), "light", ""),
    "widest": ("demo", (200, 50), "dark", "b"),
    "small": ("demo", (80, 24), "dark", "n"),
    "small-tools": ("unstable-tool", (80, 24), "light", "t t"),
    "small-cache": ("demo", (80, 24), "dark", "n t"),
    "tall": ("demo", (60, 50), "dark", "N N N"),
    "request": ("clock-in-system-prompt", (80, 24), "dark", "enter"),
    "diff": ("unstable-tool", (80, 24), "dark", "tab tab enter"),
    "summary": ("demo", (120, 36), "dark", "s"),
    "help": ("healthy", (120, 36), "dark", "question_mark"),
}


@pytest.mark.parametrize("scene", SCENES)
def test_snapshot(snap_compare, scene):
    sample, size, theme, keys = SCENES[scene]

    async def play(pilot):
        await loaded(pilot)
        await press(pilot, keys)

    assert snap_compare(app_on(logs_folder(sample), theme=theme), terminal_size=size, run_before=play)


def test_snapshot_of_the_empty_state(snap_compare, home):
    app = app_on(home / ".claude" / "projects", home / ".codex" / "sessions", project=home)
    assert snap_compare(app, terminal_size=(80, 24), run_before=lambda pilot: shows(pilot, "Waiting"))


@pytest.mark.parametrize("size", [(80, 24), (60, 50), (120, 36), (200, 50)])
async def test_health_requests_sentence_and_both_lines_are_in_sight(size):
    async with watching(logs_folder("history-edits"), size=size) as pilot:
        await press(pilot, "n")
        assert pilot.app.main.requests.page_height >= 6
        for text in ("3 breaks", "cache warm 3:41", "paid for again", "divergence: delete", "cache boundary", "? help"):
            assert text in " ".join(text_of(pilot.app).split())


async def test_every_screen_survives_being_resized_to_next_to_nothing():
    async with watching(logs_folder("demo")) as pilot:
        for key in ("b", "enter", "s", "question_mark", "c", "p", "m", "w"):
            await press(pilot, key)
            for size in ((30, 8), (4, 3), (120, 36)):
                await pilot.resize_terminal(*size)
            await press(pilot, "escape")
        await shows(pilot, "cache boundary", "Tools")


async def test_tools_shrink_to_a_line_that_says_how_to_get_them():
    async with watching(SAMPLES / "codex") as pilot:
        assert pilot.app.main.details.tools.size.height == 1
        await shows(pilot, "not logged: inspector record shows them")


async def test_at_60_columns_an_empty_column_goes_before_a_useful_one():
    async with watching(logs_folder("healthy"), size=(60, 50)) as pilot:
        headings = next(row for row in text_of(pilot.app).splitlines() if " edit " in row).split()
        assert {"time", "prompt", "cost"} <= set(headings) and not {"why", "lost"} & set(headings)


async def test_a_tall_chain_unfolds_into_its_blank_rows():
    names = [f"m{number}" for number in range(81)]
    async with watching(log_file(log(body(said(names[:79])), body(said(names)))), size=(200, 50)) as pilot:
        chain = pilot.app.main.details.chain
        assert chain.page_height - 2 <= chain.count <= chain.page_height


def test_the_first_frame_does_not_wait_for_the_readers():
    script = "import sys, inspector.tui; sys.exit('inspector.logs' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


async def test_no_tools_are_not_called_unlogged():
    async with watching(log_file(log(body("a", tools=[])))) as pilot:
        await shows(pilot, "none sent · system prompt stable")


async def test_no_color_leaves_the_terminal_its_colours_and_keeps_every_meaning(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with watching(logs_folder("unstable-tool")) as pilot:
        styles = [segment.style for strip in pilot.app.screen._compositor.render_strips() for segment in strip]
        assert all(style.color.is_default and style.bgcolor.is_default for style in styles if style)
        await shows(pilot, "▌✕", "■", "unstable", "≠")


async def test_a_boundary_far_from_the_divergence_stays_in_sight():
    path = log_file(line(body("abcdefghijk"), usage(0, 6600)) + line(body("abcdefghXjk"), usage(0, 6600), at=5))
    async with watching(path, size=(80, 24)) as pilot:
        await shows(pilot, "↑ cache boundary: nothing read", "divergence: rewrite")


async def test_the_lesson_of_the_chain_hides_no_size():
    async with watching(log_file(log(body("abcde"), body("ade")))) as pilot:
        assert re.search(r"same content, new key.*\n.* ~\d+ +\w{8} ≠ \w{8}", text_of(pilot.app))


async def test_the_key_bar_offers_only_what_works_here(home):
    async with watching(home / "absent", wait=False) as pilot:
        await shows(pilot, "Waiting")
        assert text_of(pilot.app).splitlines()[-1].strip() == "? help  q quit"
    async with watching(logs_folder("demo")) as pilot:
        await press(pilot, "c")
        await shows(pilot, "enter open", "esc back")


async def test_a_healthy_conversation_points_to_breaks_elsewhere_and_the_list_prices_them():
    async with watching(logs_folder("healthy", "clock-in-system-prompt")) as pilot:
        await until(pilot, lambda: pilot.app.status.sessions.count == 2)
        await press(pilot, "c slash h e a l t h y enter enter")
        await shows(pilot, "✓ no breaks", "breaks in 1 other (c)")
        await press(pilot, "c escape")
        assert re.search(r"clock-in-system-prompt .* \$0\.\d+ +~\$0\.\d+", text_of(pilot.app))


async def test_a_requests_page_shows_what_replaced_a_long_text():
    async with watching(log_file(log(body("a", system="A line.\n" * 500), body("abc", system="Gone")))) as pilot:
        await press(pilot, "enter G")
        await shows(pilot, "characters not shown", "{+Gone+}")
