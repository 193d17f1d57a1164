import pytest

from inspector.tracker.text.escape import visible
from tests.builders import body, line, said, tool
from tests.tui.driving import log_file, press, shows, text_of, watching

HOSTILE = "[/b][red]\x1b[2J\u202e\x07"


@pytest.mark.parametrize(
    "keys", ["", "enter", "s", "d", "tab enter", "tab tab enter", "c", "c v v v", "p", "m j enter", "w", "t"]
)
async def test_logged_text_stays_text_on_every_screen(keys):
    def request(history, note):
        return body(said([HOSTILE, *history]), tools=[tool(HOSTILE, note + HOSTILE, 20)], model=HOSTILE)

    content = line(body(said(["aside"]))) + line(request("", "a"), at=1) + b"{\n" + line(request("bc", "b"), at=2)
    name = HOSTILE.replace("/", "") + ".jsonl"
    async with watching(log_file(content, name), size=(200, 50)) as pilot:
        await shows(pilot, "1 damaged line", "#2")
        await press(pilot, keys)
        text = text_of(pilot.app)
        assert visible(HOSTILE.removeprefix("[/b]")) in text
        assert text.replace("\n", "").isprintable()
