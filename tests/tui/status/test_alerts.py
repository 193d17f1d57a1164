from contextlib import asynccontextmanager

import pytest

from inspector.tui.kit import TerminalNotices
from tests.tui.driving import append, press, shows, text_of, until, watching
from tests.tui.live_sessions import Clock, request_line, session_log

NOTIFICATION, TITLE = "\x1b]9;", "\x1b]2;"


@pytest.fixture
def terminal(monkeypatch):
    """The sequences that were written to it."""
    written = []
    monkeypatch.setattr(TerminalNotices, "_write", lambda self, sequence: written.append(sequence))
    return written


def sent(terminal, opening):
    return [each.removeprefix(opening).removesuffix("\x07") for each in terminal if each.startswith(opening)]


@asynccontextmanager
async def two_sessions(title="Review the handlers", **options):
    """The newer one is open, and the other has been waiting for 200 seconds."""
    clock = Clock()
    session_log("shop", "Debug the sync job", 9_000, 5)
    other = session_log("api", title, 180_000, 200)
    async with watching(other.parent, clock=clock, **options) as pilot:
        await until(pilot, lambda: pilot.app.status.sessions.count == 2)
        await shows(pilot, "Requests · shop")
        yield pilot, clock, other


async def test_a_session_about_to_go_cold_is_told_in_the_header_and_title_and_rings_once(terminal):
    async with two_sessions() as (pilot, clock, _):
        for seconds in (30, 15, 5):
            clock.now += seconds
            pilot.app.update_alerts()
        await shows(pilot, "$1.04 goes cold in 0:50", "api, Review the handlers")
        assert sent(terminal, NOTIFICATION) == ["inspector: $1.04 goes cold in 0:55: api, Review the handlers"]
        assert sent(terminal, TITLE)[-1].startswith("$1.04 goes cold in 0:50")
        await press(pilot, "a")
        await shows(pilot, "Requests · api")
        clock.now += 60
        pilot.app.update_alerts()
        assert terminal[-1] == "\x1b[23;0t"


async def test_a_costly_break_elsewhere_rings_once_however_often_it_recurs(terminal):
    async with two_sessions() as (pilot, _, other):
        await press(pilot, "k")
        for number in (4, 5):
            append(other, request_line("Review the handlers", number, number - 5, 0, 181_000 + number))
            await until(pilot, lambda: [each.target.number for each in pilot.app.status.alerts.current] == [number])  # noqa: B023
        await shows(pilot, "$1.04 lost", "Requests · shop")
        assert len(sent(terminal, NOTIFICATION)) == 1
        await press(pilot, "a")
        await shows(pilot, "Requests · api", "✕ #5")
        assert not pilot.app.status.alerts.current


@pytest.mark.parametrize(("alerts", "keys"), [(False, ""), (True, "B")], ids=["option", "key"])
async def test_turned_off_only_the_header_tells(terminal, alerts, keys):
    async with two_sessions(alerts=alerts) as (pilot, clock, _):
        await press(pilot, keys)
        clock.now += 50
        pilot.app.update_alerts()
        await shows(pilot, "goes cold")
    assert terminal == []


async def test_an_old_log_never_rings(terminal):
    path = session_log("old", "Fix the feed", 300_000, 400, broken=True)
    async with watching(path.parent, clock=Clock()) as pilot:
        session_log("copied", "Move the invoices", 300_000, 86_400, broken=True)
        await until(pilot, lambda: pilot.app.status.sessions.with_breaks == 2)
        pilot.app.update_alerts()
        assert terminal == [] and "go to alert" not in text_of(pilot.app)


async def test_a_title_cannot_end_its_sequence_or_start_another(terminal):
    async with two_sessions("a\x07\x1b]52;c;eA==\x9c") as (pilot, clock, _):
        clock.now += 50
        pilot.app.update_alerts()
        texts = sent(terminal, NOTIFICATION) + sent(terminal, TITLE)
        assert len(texts) == 2 and all(text.isprintable() for text in texts)
