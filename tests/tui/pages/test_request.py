import re

from inspector.tui.pages.markdown import markdown_block
from tests.builders import body, line, log, said, usage
from tests.tui.driving import SAMPLES, log_file, logs_folder, press, shows, text_of, watching


async def test_a_compaction_lists_what_went_and_what_came_and_interleaves_no_words():
    async with watching(logs_folder("history-edits"), size=(120, 70)) as pilot:
        await press(pilot, "N enter")
        text = text_of(pilot.app)
        assert re.search(r"Went +\d+ segments.*− .* tool_result.*Came +\d segments?.*\+ .* user", text, re.DOTALL)
        assert "[-" not in text and "{+" not in text


async def test_the_page_draws_the_cache():
    async with watching(log_file(log(body("a"), body("abcde"), body("abcXe"))), size=(100, 50)) as pilot:
        await press(pilot, "enter")
        await shows(pilot, "boundary▏", "▏divergence", "read    ━━━", "differs ───")


async def test_y_copies_a_request_its_page_and_a_diff_as_markdown():
    path = log_file(log(body("a", system="Be *brief*. ```"), body("abc", system="Be *kind*. ```")))
    async with watching(path) as pilot:
        copied = []
        for keys in ("y", "enter y", "escape tab enter y"):
            await press(pilot, keys)
            copied.append(pilot.app.clipboard)
    request, page, diff = copied
    assert (
        request.startswith("### Request \\#2\n\nText changed in the system prompt") and "- **model:** claude" in request
    )
    assert "brief" not in request and "run.jsonl" not in request
    assert page.startswith(request.rstrip()) and "````text\nBe *[-brief-]{+kind+}*. ```\n````" in page
    assert diff.startswith("### system\\[0\\]") and "{+kind+}" in diff


def test_a_block_holds_no_control_character():
    assert markdown_block(["a\x1b[2J", "b"]) == "```text\na␛[2J\nb\n```"


async def test_an_edit_that_has_paid_back_is_no_longer_drawn_as_a_fault():
    def history(count, deleted):
        return said("ab") + ([] if deleted else said("cd", 2000)) + said([f"m{n}" for n in range(count)], 900)

    def lines(later):
        sent = [history(1, False), history(3, False), *(history(3 + 2 * n, True) for n in range(1, later + 1))]
        return log(*map(body, sent))

    for later, sign, words in ((1, "✕", "not paid back"), (20, "✓", "it has paid back")):
        async with watching(log_file(lines(later))) as pilot:
            await press(pilot, "g n")
            await shows(pilot, f"{sign} #3")
            assert words in " ".join(text_of(pilot.app).split())


async def test_large_growth_is_marked_with_its_source_and_each_request_has_its_cost():
    content = line(body("a"), usage(0, 20_000)) + line(body("abc"), usage(20_000, 40_000), at=5)
    async with watching(log_file(content)) as pilot:
        assert re.search(r"▲ +2 .* \+40\.0k .*\$0\.16", text_of(pilot.app))
        await shows(pilot, "The prompt grew by 40.0k tokens")


async def test_the_summary_has_dates_and_the_ledger():
    async with watching(SAMPLES / "history-edits.jsonl", size=(120, 60)) as pilot:
        await press(pilot, "s")
        await shows(
            pilot, "Prompt size and cost over time", "╵Dec 01 09:20", "Edits that shortened the history", "by freeing"
        )
