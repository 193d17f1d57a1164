from contextlib import asynccontextmanager
from threading import current_thread

import pytest
from textual.events import Key

from inspector.logs import streams_in
from inspector.logs.log import Log
from inspector.samples import samples_folder
from inspector.tui.kit.base_app import BaseApp
from inspector.tui.kit.spans import plain
from inspector.tui.pages.diff import DiffScreen
from inspector.tui.whatif.screen import WhatIfScreen
from tests.builders import body, log
from tests.logs.agents.claude_code.test_api_requests import two_turns
from tests.tui.driving import SAMPLES, log_file, logs_folder, press, shows, text_of, until, watching


class WhatIfApp(BaseApp):
    def __init__(self, sample="healthy", requests=None):
        super().__init__()
        log = Log(streams_in(str(samples_folder() / f"{sample}.jsonl")))
        self.what_if = WhatIfScreen(log.tracker, list(log.read(final=True))[:requests])

    async def on_mount(self):
        await self.push_screen(self.what_if)

    def says(self):
        drawings = self.what_if.edit_list, self.what_if.outcome_pane
        return " ".join(" ".join(plain(line) for each in drawings for line in each.lines(200)).split())


async def replayed(pilot):
    await pilot.pause()
    await pilot.app.workers.wait_for_complete()


@asynccontextmanager
async def opened(sample="healthy"):
    app = WhatIfApp(sample)
    async with app.run_test(size=(80, 24)) as pilot:
        await replayed(pilot)
        yield app, pilot


@pytest.mark.parametrize(
    ("sample", "keys", "edit", "says"),
    [
        ("healthy", "", "retry", "this request loses nothing"),
        ("healthy", "kkkkkd", "delete", "delete messages[12]"),
        ("healthy", "kkkkkvkkkkkd", "delete", "delete messages[9] to messages[12]"),
        ("healthy", "kkki", "insert", "pays back never"),
        ("healthy", "kkkr", "rewrite", "rewrite messages[14]"),
        ("healthy", "kvgp", "rewrite", "prune tools[0] (read) to messages[15]"),
        ("healthy", "kkkkkc", "compaction", "The history was compacted"),
        ("healthy", "a", "append", "nothing paid again"),
        ("healthy", "gt", "tools", "move read"),
        ("healthy", "gvjjt", "tools", "another order, first at tools[0]"),
        ("healthy", "kkkm", "retry", "more tokens and costs"),
        ("healthy", "zz", "retry", "nothing paid again"),
        ("healthy", "zzz", "retry", "Idle for 6m"),
        ("healthy", "zzszz", "retry", "wait 2m › sent › wait 2m › wait 2m"),
        ("healthy", "kkkkkdkkkkiuuu", "retry", "this request loses nothing"),
        ("healthy", "t", "retry", "! Only a tool can be moved"),
        ("healthy", "kkkkkdkd", "delete", "! That segment is gone"),
        ("openai-chat", "m", "retry", "takes no markers"),
        ("local-server", "kkkkkkd", "delete", "of prefill) later"),
        ("unstable-tool", "\t\ttkm", "tools", "if ci_status keeps changing"),
    ],
)
async def test_keys_make_edits(sample, keys, edit, says):
    async with opened(sample) as (app, pilot):
        await pilot.press(*("tab" if key == "\t" else key for key in keys))
        assert app.what_if.details.chain.verdict.edit == edit
        assert says in app.says()


async def test_a_marked_tool_and_a_marked_marker_go_to_the_cursor():
    async with opened() as (app, pilot):
        await pilot.press(*"gvjjt")
        assert [segment.name for segment in app.what_if.preview.segments[:3]] == ["grep", "glob", "read"]
        await pilot.press(*"uGvgm")
        assert [node.depth for node, _ in app.what_if.details.chain.verdict.served.markers] == [1, 8, 9]


async def test_escape_drops_the_range_then_leaves_and_enter_opens_the_diff():
    async with opened() as (app, pilot):
        await pilot.press("r", "enter")
        assert isinstance(app.screen, DiffScreen)
        await pilot.press("escape", "v", "escape")
        assert app.screen is app.what_if
        await pilot.press("escape")
        assert app.screen is not app.what_if


async def test_a_click_on_a_key_makes_its_edit_off_the_ui_thread_and_q_goes_back():
    async with opened() as (app, pilot):
        threads, rewrite = [], app.what_if.preview.rewrite
        app.what_if.preview.rewrite = lambda *span: (threads.append(current_thread()), rewrite(*span))
        await pilot.click("EditKeys", (text_of(app).splitlines()[-3].index("rewrite"), 0))
        await until(pilot, lambda: app.what_if.edit_list.edits)
        assert len(threads) == 1 and threads[0] is not current_thread()
        await pilot.press("q")
        assert app.is_running and app.screen is not app.what_if


async def test_edits_typed_ahead_take_effect_in_order():
    async with opened() as (app, pilot):
        for key in "akkkkrzu":
            app.post_message(Key(key, None))
        await pilot.press("x")
        await until(pilot, lambda: len(app.what_if.edit_list.edits) == 2)
        assert app.what_if.edit_list.edits == ["append", "rewrite messages[14]"]


async def test_it_says_why_more_is_lost_than_follows_the_edit():
    async with watching(log_file(log(body("a"), body("abcde")))) as pilot:
        await press(pilot, "w r")
        await shows(pilot, "of the lost tokens come before the edit")


async def test_it_has_help_find_and_copy():
    async with opened() as (app, pilot):
        await press(pilot, "question_mark")
        await shows(pilot, "Replace each tool result with a stub")
        await press(pilot, "escape slash t o o l space g r e p enter escape d y")
        assert app.clipboard.startswith("### What if, on request \\#9: delete tools\\[1\\] (grep)")
        assert "- **pays back:** " in app.clipboard


async def test_tools_that_stop_being_logged_are_not_called_stable_and_cannot_be_chosen():
    path = two_turns().user("q3").reply("a3").write(logs_folder())
    async with watching(path) as pilot:
        assert "not logged" in text_of(pilot.app) and "all stable" not in text_of(pilot.app)
        await press(pilot, "w tab d")
        assert pilot.app.screen.preview.outcome.verdict.edit == "rewind"


@pytest.mark.parametrize("width", [112, 120, 200])
async def test_nothing_runs_off_the_edge_when_tools_are_not_logged(width):
    async with watching(SAMPLES / "codex", size=(width, 36)) as pilot:
        await press(pilot, "w")
        assert all(widget.region.right <= width for widget in pilot.app.screen.walk_children())


@pytest.mark.parametrize("size", [(120, 36), (80, 24), (60, 50)], ids=["wide", "small", "tall"])
def test_layout(snap_compare, size):
    async def prune(pilot):
        await replayed(pilot)
        await pilot.press(*"k" * 17, "p")

    assert snap_compare(WhatIfApp("demo", 12), terminal_size=size, run_before=prune)
