"""Write the pictures in docs/images/ from the sample sessions."""

import asyncio
import os
import re
import tempfile
import time
from pathlib import Path

from tests.tui.driving import logs_folder, press, until, watching

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SAMPLES = ("demo", "healthy", "expiry", "unstable-tool", "clock-in-system-prompt", "history-edits")
SHOTS = {
    "screen": ((120, 36), "dark", "N N N N"),
    "screen-light": ((120, 36), "light", "n"),
    "small": ((80, 24), "dark", "n"),
    "summary": ((120, 38), "dark", "s"),
    "diff": ((100, 24), "dark", "N N N enter"),
    "what-if": ((120, 36), "dark", "k " * 9 + "w " + "k " * 17 + "p"),
}


async def shoot(size, theme, keys):
    async with watching(logs_folder(*SAMPLES), size=size, theme=theme) as pilot:
        main = pilot.app.main
        await until(pilot, lambda: main.conversations.count > len(SAMPLES) and main.conversations.cursor == 0)
        await press(pilot, keys)
        # The fonts would be fetched from a remote host by whoever views the picture.
        return re.sub(r"\s*@font-face\s*\{.*?\}", "", pilot.app.export_screenshot(), flags=re.DOTALL)


def main():
    IMAGES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, XDG_CACHE_HOME=home, TZ="UTC")
        os.environ.pop("NO_COLOR", None)
        time.tzset()
        for name, shot in SHOTS.items():
            (IMAGES / f"{name}.svg").write_text(asyncio.run(shoot(*shot)), "utf-8")


if __name__ == "__main__":
    main()
