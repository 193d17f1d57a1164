import re

import pytest
from textual.events import Key

from inspector.cli import main
from inspector.tracker.views import chain_rows
from inspector.tui.kit.spans import plain
from inspector.tui.learn.app import LearnApp
from inspector.tui.learn.lessons import course
from inspector.tui.learn.screens import SandboxScreen
from tests.tui.driving import shows, text_of

LESSONS = course().lessons
DOZENS = range(24, 100)


def read_up_to(verdict):
    return str(verdict.boundary) if verdict.boundary else None


def kinds(verdict):
    return [row.kind for row in chain_rows(verdict) if row.kind != "kept"]


def is_hit(verdict):
    return verdict.served.read == verdict.served.prompt


def has_only_new_tokens_unread(before, now):
    return now.edit == "append" and now.served.read == before.served.prompt and not now.lost_tokens


# For each step: its answer, and what must hold for the answer and the text to be true.
# Each takes the verdict before the edit, the one after it, and the outcome.
CLAIMS = {
    "A hit and a miss": [
        (
            "A tenth or less",
            lambda was, now, _: not was.served.read and is_hit(now) and now.cost_usd <= was.cost_usd / 10,
        ),
        ("Nothing", lambda was, now, _: is_hit(was) and not now.served.read and str(now.at) == "tools[0] (shell)"),
    ],
    "Why a chain": [("No", lambda _, now, __: kinds(now)[-2:] == ["deleted", "rekeyed"] and now.lost_tokens == 4000)],
    "Append": [("Only the new messages", lambda was, now, _: has_only_new_tokens_unread(was, now))],
    "Delete and insert": [
        ("No, it is dearer", lambda was, now, _: kinds(now).count("deleted") == 2 and now.cost_usd > was.cost_usd),
        ("The note and all after it", lambda _, now, __: kinds(now)[:3] == ["boundary", "divergence", "inserted"]),
        (
            "Far less",
            lambda _, now, __: now.lost_tokens == sum(row.tokens for row in chain_rows(now) if row.kind == "rekeyed"),
        ),
    ],
    "Rewrite, and the boundary": [
        ("Earlier still", lambda _, now, __: (read_up_to(now), str(now.at)) == ("messages[2]", "messages[4]")),
        ("Within a few requests", lambda _, now, outcome: now.why == "pruned result" and 1 <= outcome.payback <= 3),
    ],
    "Compaction": [
        ("After dozens", lambda _, now, outcome: now.edit == "compaction" and outcome.payback in DOZENS),
        ("At once", lambda _, now, outcome: now.edit == "compaction" and outcome.payback == 0),
        ("At once", lambda _, now, outcome: now.cause == "expired" and outcome.payback == 0),
    ],
    "An unstable tool": [
        ("Nothing", lambda _, now, __: not now.served.read and now.tools.unstable == ("ci_status",)),
        (None, lambda _, now, __: not now.served.read and now.served.markers[0][0].segment.name == "ci_status"),
        (None, lambda _, now, __: now.served.markers[0][0].segment.name == "shell"),
        ("The other tools", lambda _, now, __: (read_up_to(now), now.why) == ("tools[2] (shell)", "clock")),
    ],
    "A clock in the system prompt": [
        ("Only the tools", lambda _, now, __: (read_up_to(now), now.why) == ("tools[0] (shell)", "clock")),
        (None, lambda _, now, __: now.edit == "system" and now.lost_tokens),
        (
            "Nothing",
            lambda was, now, _: (
                has_only_new_tokens_unread(was, now) and "time" not in now.request.head.tip.parent.segment.preview
            ),
        ),
    ],
    "Expiry": [
        ("Yes", lambda _, now, __: is_hit(now) and now.idle < now.served.lifetime),
        ("Yes", lambda _, now, __: is_hit(now) and 2 * now.idle > now.served.lifetime),
        ("A miss", lambda was, now, _: now.cause == "expired" and now.key == was.key and not now.served.read),
    ],
    "Diagnose a log": [
        (
            "A tool's text changed",
            lambda _, now, __: (now.edit, now.change.nature, now.served.read) == ("tools", "clock", 0),
        ),
        ("It expired", lambda _, now, __: now.cause == "expired" and not now.edits and not now.served.read),
        ("A result was pruned", lambda _, now, __: now.change.nature == "pruned result" and "rekeyed" in kinds(now)),
    ],
}
NUMBERS = {lesson.title: number for number, lesson in enumerate(LESSONS, 1)}


def card_text(app):
    """All of it, which must fit without pushing the chain down."""
    card = app.screen.step_text
    lines = card.lines(card.size.width)
    assert len(lines) <= card.size.height and card.outer_size.height == card.styles.min_height.value
    return " ".join(" ".join(map(plain, lines)).split())


@pytest.mark.parametrize("number", [NUMBERS[each.title] for each in LESSONS if each.kind in ("edits", "log")])
async def test_each_lesson_shows_what_it_claims(number):
    lesson, app = LESSONS[number - 1], LearnApp(number)
    async with app.run_test(size=(80, 24)) as pilot:
        for step, (answer, holds) in zip(lesson.steps, CLAIMS[lesson.title], strict=True):
            before = app.screen.details.chain.verdict
            assert f"{step.key} to {step.action}" in card_text(app)
            await pilot.press(*[str(step.choices.index(answer) + 1)] if answer else [], step.key)
            assert holds(before, app.screen.details.chain.verdict, app.screen.worked[app.screen.index].outcome)
            assert card_text(app).startswith(f"✓ Right: {answer}.") == bool(answer)
            await pilot.press("space")
        assert app.lesson == number + 1


async def test_the_first_lesson_shows_tokens_and_the_work_that_a_cache_saves():
    async with LearnApp().run_test(size=(80, 24)) as pilot:
        for keys, shown in (("s", "▏Some▏ totals"), ("space s", "request 8"), ("space c", "read from the cache")):
            await pilot.press(*keys.split())
            await shows(pilot, shown)
        assert text_of(pilot.app).count("~3.0k to work") == 7


async def test_the_lesson_on_policies_shows_what_it_claims():
    app = LearnApp(NUMBERS["Choosing a policy"])
    async with app.run_test(size=(80, 24)) as pilot:
        rows = []
        for _ in app.screen.lesson.steps:
            await pilot.press(*["space"] * (2 if rows else 1))
            rows.append(app.screen.pane.selected)
            assert rows[-1].name in text_of(app) and card_text(app)
        every_time, batched, compacted = rows
        assert every_time.saved < 0 < batched.saved < compacted.saved and batched.edits < 5 < every_time.edits


def test_expiry_comes_before_compaction_which_relies_on_it():
    assert NUMBERS["Expiry"] < NUMBERS["Compaction"]


async def test_a_speaker_goes_through_with_one_key_in_a_narrow_pane():
    app = LearnApp()
    async with app.run_test(size=(60, 50)) as pilot:
        for _ in range(2 * sum(len(lesson.steps) for lesson in LESSONS)):
            assert not re.search("[✓✕{}*]", card_text(app))
            await pilot.press("pagedown")
        assert isinstance(app.screen, SandboxScreen)


def test_lesson_text_quotes_no_figure_of_its_own():
    texts = [text for lesson in LESSONS for step in lesson.steps for text in (step.text, step.question, step.result)]
    assert [text for text in texts if re.search(r"[\d$%]", text)] == []


async def test_a_wrong_guess_is_corrected_and_the_lesson_can_be_reset():
    app = LearnApp(NUMBERS["Append"])
    async with app.run_test() as pilot:
        await pilot.press("9", "d", "3")
        assert "▸3 Everything" in card_text(app)
        await pilot.press("a")
        assert card_text(app).startswith("✕ The answer is: Only the new messages.")
        await pilot.press("0")
        assert "▸" not in card_text(app) and app.screen.details.chain.verdict.edit == "retry"


async def test_clicks_predict_and_make_the_edit():
    app = LearnApp(NUMBERS["Append"])
    async with app.run_test() as pilot:
        for words, result in (("Everything", "▸3 Everything"), ("a to ", "The answer is")):
            y, row = next(each for each in enumerate(text_of(app).splitlines()) if words in each[1])
            await pilot.click(offset=(row.index(words), y))
            await shows(pilot, result)


async def test_keys_typed_ahead_take_effect_in_order():
    app = LearnApp(NUMBERS["Compaction"])
    async with app.run_test() as pilot:
        for key in ("3", "c", "space", "1", "c"):
            app.post_message(Key(key, None))
        await pilot.press("x")
        assert card_text(app).startswith("✓ Right: At once.")


async def test_separate_hashes_give_a_false_hit_where_the_chain_misses():
    app = LearnApp(NUMBERS["Why a chain"])
    async with app.run_test() as pilot:
        await pilot.press("d")
        row = plain(app.screen.query_one("Hashes").lines(78)[-1])
        assert re.fullmatch(r"c +(\w{8}) = \1 false hit +\w{8} ≠ \w{8} miss", row)


async def test_the_arrows_stop_at_both_ends_and_the_sandbox_takes_any_edit():
    app = LearnApp()
    async with app.run_test() as pilot:
        await pilot.press("left")
        assert app.lesson == 1
        await pilot.press(*["right"] * (len(LESSONS) + 1))
        await app.workers.wait_for_complete()
        await pilot.press("escape", "k", "k", "k", "k", "p")
        assert app.screen.preview.outcome.verdict.why == "pruned result"


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [(["--list"], 0, " 9  Expiry"), (["15"], 2, "no lesson 15"), (["2"], 2, "needs a terminal")],
)
def test_the_command_lists_and_refuses(arguments, status, says, capsys):
    assert main(["learn", *arguments]) == status
    assert says in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("number", "size", "keys"),
    [(3, (80, 24), "2d"), (6, (80, 24), "3r"), (7, (120, 36), "2"), (11, (120, 36), "3p")],
    ids=["chain", "cache", "tools", "policies"],
)
def test_layout(snap_compare, number, size, keys):
    assert snap_compare(LearnApp(number), terminal_size=size, press=keys)
