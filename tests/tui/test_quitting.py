from inspector.tui.app import Watched
from inspector.watch import Focused
from tests.tui.driving import logs_folder, watching


async def test_an_event_that_comes_while_the_app_closes_is_dropped():
    async with watching(logs_folder("openai-chat")) as pilot:
        app, shown = pilot.app, pilot.app.main.target
    app.on_watched(Watched(Focused("another log", "another conversation")))
    assert app.main.target == shown
