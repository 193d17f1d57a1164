"""Write the pictures in docs/images/ from the sample sessions and from generated ones."""

import asyncio
import os
import re
import tempfile
import time
from pathlib import Path

from inspector.tui.learn import LearnApp
from tests.tui.driving import logs_folder, press, progress_gone, until, watching
from tests.tui.live_sessions import Clock, five_sessions
from tests.tui.long_session import long_session

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def demo():
    return logs_folder("demo")


SHOTS = {
    "screen": (demo, (120, 36), "dark", "N N N N"),
    "screen-light": (demo, (120, 36), "light", "n"),
    "small": (demo, (80, 24), "dark", "n"),
    "cache": (demo, (80, 24), "dark", "n n n t"),
    "diff": (demo, (100, 24), "dark", "N N N enter"),
    "what-if": (demo, (120, 36), "dark", "k " * 9 + "w " + "k " * 17 + "p"),
    "summary": (long_session, (120, 32), "dark", "s"),
    "policies": (long_session, (120, 36), "dark", "p"),
    "costs": (demo, (100, 18), "dark", "m enter"),
}


async def session(logs, size, theme, keys):
    async with watching(logs(), size=size, theme=theme) as pilot:
        await press(pilot, keys)
        return pilot.app.export_screenshot()


async def overview():
    clock = Clock()
    clock.now += 50
    async with watching(five_sessions(), size=(120, 16), clock=clock) as pilot:
        await until(pilot, lambda: pilot.app.status.sessions.count == 5 and pilot.app.status.alerts.current)
        await press(pilot, "c")
        await progress_gone(pilot)
        return pilot.app.export_screenshot()


async def lesson():
    async with LearnApp(6).run_test(size=(80, 24)) as pilot:
        await press(pilot, "3 r")
        return pilot.app.export_screenshot()


def write(name, shot):
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, XDG_CACHE_HOME=home)
        # The fonts would be fetched from a remote host by whoever views the picture.
        picture = re.sub(r"\s*@font-face\s*\{.*?\}", "", asyncio.run(shot), flags=re.DOTALL)
    (IMAGES / f"{name}.svg").write_text(picture, "utf-8")


def main():
    os.environ["TZ"] = "UTC"
    os.environ.pop("NO_COLOR", None)
    time.tzset()
    for name, shot in SHOTS.items():
        write(name, session(*shot))
    write("overview", overview())
    write("lesson", lesson())


if __name__ == "__main__":
    main()
