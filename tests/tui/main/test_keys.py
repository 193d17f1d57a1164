from string import ascii_lowercase

import pytest
from textual.events import Key

from inspector.tui.panes.chain import ChainPane
from inspector.tui.panes.requests import RequestsPane
from inspector.tui.panes.tools import ToolsPane
from tests.builders import body, line, log, prose, said, tool, usage
from tests.tui.driving import log_file, logs_folder, press, selected, shows, text_of, until, watching


def story():
    """Requests 3, 5 and 7 are edits: 5 is the worst, and 7 changes only the end."""
    histories = ["abcdefg", "abcdefghi", "abefghi", "abefghijk", "abefghxjk", "abefghxjklm"]
    short = [*said(histories[-1])[:-1], *said(["other"], 5)]
    return log_file(log(*map(body, histories), body(short), body([*short, *said("nop")[1:]])))


@pytest.mark.parametrize(
    ("keys", "number"),
    [
        ("k", 7),
        ("up up down", 7),
        ("g", 1),
        ("g k", 1),
        ("g G", 8),
        ("n", 3),
        ("n n", 5),
        ("N", 7),
        ("g N", 7),
        ("b", 5),
    ],
)
async def test_keys_select_a_request(keys, number):
    async with watching(story()) as pilot:
        await press(pilot, keys)
        assert selected(pilot) == number
        assert pilot.app.main.details.chain.verdict.number == number


async def test_a_healthy_conversation_says_that_there_is_nowhere_to_jump():
    async with watching(logs_folder("healthy")) as pilot:
        await press(pilot, "n")
        await shows(pilot, "✓ no breaks", "No break or edit")


@pytest.mark.parametrize(
    ("size", "order"),
    [
        ((120, 36), [ChainPane, ToolsPane, RequestsPane]),
        ((80, 24), [ChainPane, ToolsPane, RequestsPane]),
    ],
)
async def test_tab_visits_every_pane_and_brings_it_into_sight(size, order):
    async with watching(logs_folder("healthy"), size=size) as pilot:
        for pane in order:
            await press(pilot, "tab")
            assert isinstance(pilot.app.focused, pane)
            assert pilot.app.focused.region.area


async def test_a_conversation_is_opened_from_the_list():
    async with watching(logs_folder("demo", "unstable-tool"), size=(80, 24)) as pilot:
        await until(pilot, lambda: pilot.app.status.sessions.count >= 2)
        await press(pilot, "c slash u n s t a b l e enter enter")
        await shows(pilot, "Requests", "1 unstable", "6 breaks")
        await press(pilot, "f")
        await shows(pilot, "#20")


async def test_enter_does_not_overtake_the_key_typed_just_before_it():
    async with watching(story()) as pilot:
        for key in ("k", "enter"):
            pilot.app.post_message(Key(key, None))
        await shows(pilot, "Request #7")


async def test_t_turns_through_chain_cache_and_tools_where_they_are_tabs():
    async with watching(logs_folder("history-edits"), size=(80, 24)) as pilot:
        for title, content in (("[Cache]", "markers"), ("[Tools]", "digest"), ("[Chain]", "key before")):
            await press(pilot, "t")
            await shows(pilot, title, content)


async def test_enter_opens_a_fold():
    async with watching(log_file(log(body(ascii_lowercase[:23]), body(ascii_lowercase[:25])))) as pilot:
        chain = pilot.app.main.details.chain
        await press(pilot, "tab")
        chain.place(next(index for index, row in enumerate(chain.rows) if row.folded))
        await press(pilot, "enter")
        assert [row.now.position for row in chain.rows if row.now][-25:] == list(range(25))


def reordered():
    changed = tool("read", tokens=10)
    changed["input_schema"] = dict(reversed(changed["input_schema"].items()))
    return body("abc", tools=[changed])


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (
            body("a", system="Be brief."),
            body("abc", system="Be  brief."),
            ["Only whitespace changed", "Be {+·+}brief."],
        ),
        (body("a", tools=[tool("read", tokens=10)]), reordered(), ["Only the order of JSON keys changed"]),
        (
            body("a", system="A line.\n" * 500 + "old"),
            body("abc", system="A line.\n" * 500 + "new"),
            ["[-old-]{+new+}"],
        ),
        (body("abcde"), body("ade"), ["Deleted", "b lorem"]),
    ],
    ids=["whitespace", "key order", "far down", "deleted"],
)
async def test_the_diff_opens_at_the_change_and_names_it(first, second, expected):
    async with watching(log_file(log(first, second))) as pilot:
        await press(pilot, "tab enter")
        await shows(pilot, *expected)
        await press(pilot, "escape")
        assert pilot.app.screen is pilot.app.main


async def test_n_steps_through_the_changes_of_a_diff():
    first, second = (f"{word} first\n" + "A line.\n" * 200 + f"{word} last" for word in ("old", "new"))
    async with watching(log_file(log(body("a", system=first), body("abc", system=second)))) as pilot:
        await press(pilot, "tab enter")
        assert "{+new+} first" in text_of(pilot.app)
        await press(pilot, "n")
        assert "{+new+} last" in text_of(pilot.app)


async def test_find_goes_from_match_to_match_in_both_directions_and_admits_to_none():
    async with watching(story()) as pilot:
        for keys, number in (
            ("slash D e l e t e enter", 3),
            ("escape slash a p p e n d enter", 4),
            ("down", 6),
            ("up", 4),
        ):
            await press(pilot, keys)
            assert selected(pilot) == number
        await press(pilot, "z enter")
        await shows(pilot, "no match")


async def test_find_looks_inside_folds():
    history = [*"abc", "needle", *"efghijk"]
    async with watching(log_file(log(body(said(history)), body(said([*history, *"lm"]))))) as pilot:
        await press(pilot, "tab slash n e e d enter escape")
        chain = pilot.app.main.details.chain
        assert chain.rows[chain.cursor].now.segment.preview.startswith("needle")


async def test_the_mouse_selects_scrolls_opens_and_presses_keys():
    async with watching(logs_folder("clock-in-system-prompt")) as pilot:
        requests = pilot.app.main.requests
        y = requests.timeline.row_of[2] - requests.top + 2
        await pilot.click(requests, (10, y))
        await until(pilot, lambda: selected(pilot) == 2)
        requests.on_mouse_scroll_up()
        await until(pilot, lambda: selected(pilot) == 1)
        await pilot.double_click(requests, (10, y))
        await shows(pilot, "Request #2")
        await pilot.click("KeyBar", (text_of(pilot.app).splitlines()[-1].index("back"), 0))
        await until(pilot, lambda: pilot.app.screen is pilot.app.main)


async def test_the_summary_ranks_causes_advises_and_leads_to_the_worst():
    async with watching(logs_folder("demo", "healthy"), size=(120, 70)) as pilot:
        await shows(pilot, "#20")
        await press(pilot, "s")
        await shows(pilot, "cost over time", "Causes, by cost", "It would have saved", "at API prices")
        text = text_of(pilot.app)
        assert text.index("A clock changed") < text.index("The cache expired")
        await press(pilot, "a")
        await shows(pilot, "All 2 sessions")
        await press(pilot, "2")
        assert pilot.app.main.requests.selected.cause == "expired"


async def test_the_palette_runs_a_command_and_a_key_switches_the_theme():
    async with watching(story()) as pilot:
        await pilot.press("ctrl+p", *"worst")
        await until(pilot, lambda: "worst break" in text_of(pilot.app) and "Quit" not in text_of(pilot.app))
        await pilot.press("enter")
        await until(pilot, lambda: selected(pilot) == 5)
        await press(pilot, "T")
        assert pilot.app.theme == "light"


async def test_w_opens_a_what_if():
    async with watching(story()) as pilot:
        await press(pilot, "w")
        assert type(pilot.app.screen).__name__ == "WhatIfScreen"


async def test_suspects_and_the_providers_diagnosis_stand_beside_the_sentence():
    missed = usage(0, 4000, diagnostics={"cache_miss_reason": {"type": "tools_changed"}})
    content = line(body("a"), usage(0, 3400), session="one") + line(body("abc"), missed, at=500, session="two")
    async with watching(log_file(content)) as pilot:
        await shows(pilot, "Suspects: the session id changed", "The provider says: tools_changed")


async def test_the_window_decides_when_a_tool_is_stable_again():
    notes = ["old", "new", "new", "new"]
    path = log_file(log(*(body("abcdefg"[: 2 * i + 1], tools=[tool("read", note)]) for i, note in enumerate(notes))))
    for window, unstable in ((2, 0), (3, 1)):
        async with watching(path, window=window) as pilot:
            assert pilot.app.main.details.tools.unstable == unstable


async def test_an_unstable_system_prompt_is_below_the_stable_line():
    bodies = body("a", system=prose("old")), body("abc", system=prose("new"))
    async with watching(log_file(log(*bodies))) as pilot:
        text = text_of(pilot.app)
        assert text.index("grep ", text.index("digest")) < text.index("stable up to here") < text.index("(system)")
