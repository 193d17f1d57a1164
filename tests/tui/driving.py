"""Run the live app on logs that a test writes, and read its screen as text."""

import shutil
import time
from contextlib import asynccontextmanager
from pathlib import Path

from inspector.tracker.cache.rules import RuleBook
from inspector.tui.app import InspectorApp
from inspector.tui.kit.page import Page, PageScreen
from tests.builders import START

SAMPLES = Path(__file__).parents[2] / "sample_sessions"
PATIENCE = 15
SECONDS_LATER = 79


def logs_folder(*samples):
    """`~/logs`, which the screen shows by that name wherever the home folder is."""
    folder = Path.home() / "logs"
    folder.mkdir(exist_ok=True)
    for sample in samples:
        shutil.copy(SAMPLES / f"{sample}.jsonl", folder)
    return folder


def app_on(*paths, theme="dark", window=5, **options):
    """Its clock stands a little after the open conversation's last request."""

    def clock():
        answered = app.main.requests.timeline.answered
        return (answered.request.time or 0) + SECONDS_LATER if answered else START

    app = InspectorApp(paths, rules=RuleBook(), window=window, **{"clock": clock, **options})
    app.theme = theme
    return app


def text_of(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, condition):
    deadline = time.monotonic() + PATIENCE
    await pilot.pause()
    while not condition():
        assert time.monotonic() < deadline, text_of(pilot.app)
        await pilot.pause()
    await pilot.pause()


async def shows(pilot, *texts):
    await until(pilot, lambda: all(text in text_of(pilot.app) for text in texts))


async def progress_gone(pilot):
    """Opening the newest session is a second reading, which the top line shows until its next tick."""
    await loaded(pilot)
    await until(pilot, lambda: "reading ━" not in text_of(pilot.app) and "reading ─" not in text_of(pilot.app))


async def loaded(pilot):
    main, status = pilot.app.main, pilot.app.status

    def is_whole():
        members = main.listed.session.members if main.listed else ()
        requests = [each.totals.requests for each in members if each.conversation == main.target.conversation]
        titled = all(each.titles[each.target.conversation] or not each.session.main.title for each in status.sessions)
        return requests == [len(main.requests.timeline.row_of)] and titled and not status.is_reading

    await until(pilot, is_whole)


async def press(pilot, keys):
    """Keys, separated by spaces. It waits for each page and search that they start."""
    app = pilot.app

    def is_settled():
        is_written = not isinstance(app.screen, PageScreen) or app.screen.page.content is not Page.content
        return is_written and all(worker.is_finished for worker in app.workers)

    for key in keys.split():
        await pilot.press(key)
        await until(pilot, is_settled)


@asynccontextmanager
async def watching(*paths, size=(120, 36), wait=True, **options):
    async with app_on(*paths, **options).run_test(size=size, notifications=True) as pilot:
        if wait:
            await loaded(pilot)
        yield pilot


def log_file(content, name="run.jsonl"):
    path = logs_folder() / name
    path.write_bytes(content)
    return path


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


def selected(pilot):
    return pilot.app.main.sentence.verdict.number
