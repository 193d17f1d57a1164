from inspector.watch.events import Degraded, Progressed
from tests.builders import START, body, line, log, said
from tests.tui.driving import append, log_file, logs_folder, press, selected, shows, text_of, until, watching

THREE = log(body("a"), body("abc"), body("abcde"))
FOURTH = line(body("abcdefg"), at=30)
OTHER = b"".join(line(body(said(["elsewhere", *"yz"][:length])), at=100 + length) for length in (1, 3))


async def test_a_folder_that_does_not_exist_says_how_to_get_a_log_and_then_shows_it(home):
    folder = home / "logs" / ".hidden"
    async with watching(home / "logs", wait=False) as pilot:
        await shows(pilot, "does not exist yet", "inspector record", "inspector demo")
        await press(pilot, "n b s w c enter tab slash")
        assert pilot.app.screen is pilot.app.main
        folder.mkdir(parents=True)
        (folder / "run.jsonl").write_bytes(THREE)
        await shows(pilot, "#3", "cache boundary")
        await press(pilot, "k")
        assert selected(pilot) == 2


async def test_a_growing_file_is_followed_until_the_user_moves_away():
    path = log_file(THREE)
    async with watching(path) as pilot:
        append(path, FOURTH)
        await shows(pilot, "#4", "● live")
        await press(pilot, "k")
        append(path, line(body("abcdefghi"), at=40))
        await shows(pilot, "5 requests", "○ held")
        assert selected(pilot) == 3
        await press(pilot, "f")
        await shows(pilot, "#5", "● live")


async def test_looking_through_the_chain_holds_the_request():
    path = log_file(THREE)
    async with watching(path) as pilot:
        await press(pilot, "tab k")
        append(path, FOURTH)
        await shows(pilot, "4 requests")
        assert selected(pilot) == 3


async def test_a_half_written_line_waits_for_its_end():
    path = log_file(THREE + FOURTH[:500])
    async with watching(path) as pilot:
        assert selected(pilot) == 3
        append(path, FOURTH[500:])
        await shows(pilot, "#4", "4 requests")
        assert "damaged" not in text_of(pilot.app)


async def test_a_new_file_takes_the_screen():
    async with watching(log_file(THREE).parent) as pilot:
        log_file(OTHER, "other.jsonl")
        await shows(pilot, "Requests · other · elsewhere", "#2")


async def test_a_new_file_does_not_take_a_screen_that_is_held():
    async with watching(log_file(THREE).parent) as pilot:
        await press(pilot, "k k")
        log_file(OTHER, "other.jsonl")
        await until(pilot, lambda: pilot.app.status.sessions.count == 2)
        await shows(pilot, "Requests · run · a lorem", "#1")


async def test_a_truncated_file_is_read_anew():
    path = log_file(THREE)
    async with watching(path) as pilot:
        path.write_bytes(log(body("a")))
        await shows(pilot, "1 request ", "#1")
        assert len(pilot.app.main.requests.timeline.row_of) == 1


async def test_a_replaced_file_is_read_anew_even_while_held():
    path = log_file(THREE)
    async with watching(path) as pilot:
        await press(pilot, "k")
        log_file(OTHER, "next.tmp").replace(path)
        await shows(pilot, "Requests · run · elsewhere", "#2")


async def test_a_deleted_file_leaves_the_screen():
    path = log_file(THREE)
    async with watching(logs_folder()) as pilot:
        path.unlink()
        await shows(pilot, "Waiting for the first request")
        assert "hit" not in text_of(pilot.app)


async def test_a_damaged_line_is_counted_and_listed_and_the_rest_is_read():
    async with watching(log_file(THREE + b"{garbage\n" + FOURTH)) as pilot:
        await shows(pilot, "1 damaged line", "#4")
        await press(pilot, "d")
        await shows(pilot, "~/logs/run.jsonl:4")


async def test_progress_and_notices_show_in_the_header():
    async with watching(log_file(THREE)) as pilot:
        pilot.app.post(Progressed(40, 100))
        pilot.app.post(Degraded("Polling took over."))
        await shows(pilot, "reading ━━━━────── 40%", "1 notice")
        await press(pilot, "d")
        await shows(pilot, "Polling took over.")


async def test_requests_that_were_read_while_held_are_drawn_when_the_reading_ends():
    path = log_file(THREE)
    async with watching(path, size=(120, 50)) as pilot:
        await press(pilot, "k")
        pilot.app.post(Progressed(1, 2))
        append(path, FOURTH)
        await until(pilot, lambda: 4 in pilot.app.main.requests.timeline.row_of)
        pilot.app.post(Progressed(2, 2))
        await shows(pilot, "4  09:00")
        assert selected(pilot) == 2


async def test_the_countdown_runs_with_no_event():
    now = [START + 20]
    async with watching(log_file(THREE), clock=lambda: now[0]) as pilot:
        await shows(pilot, "cache warm 5:00, $")
        now[0] += 270
        await shows(pilot, "cache expires in 0:30")
