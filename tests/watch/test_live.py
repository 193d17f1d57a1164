"""What the overview relies on: totals that end as a report's, news, advice, and little work for each change."""

import json
import random
import time
from collections import Counter
from pathlib import Path

import pytest

from inspector.logs import Log, streams_in
from inspector.scan import Job, Task, running
from inspector.tracker import RuleBook
from inspector.tracker.reports import overview
from inspector.watch import Listed, Simulating, Tracked, live_logs
from inspector.watch.following import followed_log, tracked_log
from inspector.watch.following.tally import Tally
from inspector.watch.options import Options
from tests.builders import START, body, line, log, prose, usage
from tests.claude_code import Transcript
from tests.watch.logs import recording, run, save, transcript, turns


@pytest.fixture
def readings(monkeypatch):
    """The name of each log as a reading of it begins."""
    names = []
    monkeypatch.setattr(tracked_log, "Log", lambda streams, *more: names.append(streams[0].id) or Log(streams, *more))
    return names


def fork(parent, name, copied, count, start):
    """A session that opens with copies of its parent's first calls."""
    own = transcript(name, count, start=start, first=copied + 1).replace(
        f'"parentUuid": "{name}-a{copied}"'.encode(), f'"parentUuid": "{parent}-a{copied}"'.encode()
    )
    marked = f'"forkedFrom": {{"sessionId": "{parent}"}}, "sessionId": "{name}"'.encode()
    return transcript(parent, copied).replace(f'"sessionId": "{parent}"'.encode(), marked) + own


LINKED = {
    "p.jsonl": transcript("p", 8),
    "p/subagents/agent-x.jsonl": transcript("p", 3, start=2, agent="x"),
    "p/subagents/agent-y.jsonl": transcript("p", 4, start=2, agent="y"),
    "f.jsonl": fork("p", "f", 4, 7, start=100),
    "recorded.jsonl": recording("p", 7, first=6),
    "copies/recorded.jsonl": recording("p", 7, first=6),
}


def reported(capsys, folder):
    totals = Counter()
    for row in map(json.loads, run(capsys, "report", folder, "--json")[1].splitlines()):
        totals.update({(row["conversation"], "requests"): 1, (row["conversation"], "read"): row["read"]})
        totals[row["conversation"], "breaks"] += row["cause"] is not None
    return +totals


def listed(screen):
    totals = Counter()
    for summary in (each.summary for each in screen.listings):
        totals.update({(summary.conversation, name): getattr(summary.totals, name) for name in ("requests", "read")})
        totals[summary.conversation, "breaks"] += summary.totals.breaks
    return +totals


@pytest.mark.parametrize("seed", range(8))
def test_in_whatever_order_linked_files_arrive_the_totals_end_as_a_reports(capsys, tmp_path, monkeypatch, step, seed):
    monkeypatch.setattr(followed_log, "PAUSE_SECONDS", 0.05)
    chance, left = random.Random(seed), dict(LINKED)
    screen = step.start(tmp_path)
    while left:
        name = chance.choice(sorted(left))
        size = chance.choice([300, 1500, 6000, 20_000])
        save(tmp_path / name, left[name][:size])
        left[name] = left[name][size:]
        if not left[name]:
            del left[name]
        step.notice(tmp_path / name)
    expected = reported(capsys, tmp_path)
    step.until(lambda: listed(screen) == expected)


def test_a_fork_that_names_no_parent_is_joined_to_it_when_that_arrives(capsys, tmp_path, tmp_path_factory, step):
    parent = Transcript().turn(1).compact(preservedMessages={"anchorUuid": "summary", "uuids": ["a1"]}).turn(2)
    parent.fork(2).turn(3).write(tmp_path)
    source = Path(parent.write(tmp_path_factory.mktemp("elsewhere")))
    screen = step.start(tmp_path)
    for each in source.read_bytes().splitlines(keepends=True):
        step.notice(save(tmp_path / source.name, each))
    expected = reported(capsys, tmp_path)
    step.until(lambda: listed(screen) == expected and len({each.log for each in screen.listings}) == 1)
    assert sum(screen.counts) == 3


def test_growing_logs_are_read_once_and_only_they_are_sent(tmp_path, watch, readings):
    names = [f"s{n}" for n in range(10)]
    for name in names:
        save(tmp_path / f"{name}.jsonl", transcript(name, 1))
    screen = watch(tmp_path)
    screen.lists(*[1] * 10)
    for count in (2, 3, 4):
        for name in names[1:]:
            save(tmp_path / f"{name}.jsonl", transcript(name, count, first=count))
        screen.lists(*[count] * 9, 1)
    assert max(Counter(readings).values()) == 1
    last = [event for event in screen.events if isinstance(event, Listed)][-1]
    assert str(tmp_path / "s0.jsonl") not in last.changed


def test_an_agent_that_goes_on_after_its_subagent_is_not_read_again(tmp_path, step, readings, monkeypatch):
    monkeypatch.setattr(followed_log, "PAUSE_SECONDS", 0)
    save(tmp_path / "p.jsonl", transcript("p"))
    screen = step.start(tmp_path, clock=lambda: START + 30)
    step.notice(save(tmp_path / "p/subagents/agent-x.jsonl", transcript("p", start=5, agent="x")))
    step.notice(save(tmp_path / "p.jsonl", transcript("p", 3, start=10, first=3)))
    step.until(lambda: screen.counts == [3, 2])
    assert len(readings) == 1


def test_a_quiet_log_is_let_go_and_keeps_its_listing(tmp_path, step, monkeypatch):
    screen = step.start(tmp_path)
    step.notice(save(tmp_path / "a.jsonl", transcript("a")))
    step.notice(save(tmp_path / "b.jsonl", transcript("b", 3, start=10)))
    monkeypatch.setattr(live_logs, "RELEASE_SECONDS", 0)
    step.until(lambda: len(step.loop._logs.followed) == 1 and screen.counts == [3, 2])
    step.notice(save(tmp_path / "a.jsonl", transcript("a", 4, start=20, first=3)))
    step.until(lambda: screen.counts == [4, 3])


def broken(number, start=0, opening="a"):
    """Each request has another system prompt, and so breaks the cache."""
    request = body(opening + "bcdefgh"[: 2 * number - 2], system=f"{number} {prose(opening, 2000)}")
    return line(request, usage(0, 4000 + 100 * number + ord(opening)), at=start + number)


def test_only_a_break_that_has_just_happened_is_news(tmp_path, step):
    now = 5000
    for name, start in (("open", now - 10), ("other", now - 20)):
        save(tmp_path / name, broken(1, start, name[1]) + broken(2, start, name[1]))
    screen = step.start(tmp_path, clock=lambda: START + now)
    step.until(lambda: screen.counts == [2, 2])
    step.notice(save(tmp_path / "old", broken(1) + broken(2)))
    step.notice(save(tmp_path / "old", broken(3)))
    step.notice(save(tmp_path / "other", broken(3, now - 20, "t")))
    step.notice(save(tmp_path / "open", broken(3, now - 10, "p")))
    step.until(lambda: screen.counts == [3, 3, 3])
    assert sorted(screen.breaks) == [("open", 3), ("other", 3)]


def test_the_screen_moves_to_the_recording_of_the_open_session(tmp_path, watch):
    save(tmp_path / "t.jsonl", transcript("s", 1))
    screen = watch(tmp_path)
    screen.shows("t.jsonl", 1)
    for count in (2, 3):
        save(tmp_path / "r.jsonl", recording("s", count, first=count))
        save(tmp_path / "t.jsonl", transcript("s", count, first=count))
        screen.lists(count - 1, 1)
    screen.shows("r.jsonl", 2)
    assert screen.listings[0].summary.project == "/code/shop"


def test_an_opened_log_has_its_advice(tmp_path, watch):
    for name in "ab":
        requests = (body(name + "cdefg"[:n], system=f"{prose(name, 3000)} It is 9:0{n}.") for n in (0, 2, 4))
        save(tmp_path / name, log(*requests))
    screen = watch(tmp_path)

    def advised():
        return [bool(overview([each.summary]).advice) for each in screen.listings] == [True, True]

    screen.until(advised)
    for listing in screen.listings:
        seen = len(screen.events)
        screen.watcher.open(listing.summary.conversation, listing.log)
        screen.shows(listing.log[-1], 3)
        later = [event for event in screen.events[seen:] if isinstance(event, Listed)]
        assert advised() and all(each.summary.advice for event in later for each in event.changed.get(listing.log, ()))


def test_two_logs_with_one_thread_id_can_both_be_opened(tmp_path, watch):
    for name, count, start in (("old", 2, 0), ("new", 3, 100)):
        save(tmp_path / name, turns(count, name, start, headers={"thread-id": "same"}))
    screen = watch(tmp_path)
    screen.lists(3, 2)
    screen.shows("new", 3)
    screen.watcher.open(screen.listings[1].summary.conversation, screen.listings[1].log)
    screen.shows("old", 2)


def test_the_screen_gets_text_and_a_tracker_of_its_own(tmp_path, watch):
    screen = watch(save(tmp_path / "t.jsonl", transcript("s")))
    screen.shows("t.jsonl", 2)
    event = next(event for event in screen.events if isinstance(event, Tracked))
    tracker = event.setup.new_tracker()
    assert tracker.memo.text(event.verdicts[0].new_prompt) == "Question 1 of s"
    assert tracker.observe(event.verdicts[0].request).number == 1


def test_a_replay_of_all_logs_gives_the_commands_figures_and_cancels_the_one_before(capsys, tmp_path, watch):
    for name, data in LINKED.items():
        save(tmp_path / name, data)
    screen = watch(tmp_path)
    screen.watcher.simulate()
    screen.watcher.simulate(("lifetime=1h",))
    screen.until(lambda: screen.simulated)
    (event,) = screen.simulated
    rows = run(capsys, "simulate", tmp_path, "--policy", "lifetime=1h", "--json")[1].splitlines()
    assert event.policies == ("lifetime=1h",) and not screen.warnings
    assert event.result.billed.requests == len(run(capsys, "report", tmp_path, "--json")[1].splitlines())
    assert event.result.trials[0].cost.usd == pytest.approx(json.loads(rows[1])["cost_usd"])
    assert any(isinstance(each, Simulating) for each in screen.events)


def test_every_conversation_of_an_opened_log_is_advised_however_little_time_there_is(tmp_path, step, monkeypatch):
    monkeypatch.setattr(followed_log, "_ADVICE_SHARE", 1e-9)
    monkeypatch.setattr(followed_log, "_ADVICE_CREDIT", 0)
    monkeypatch.setattr(live_logs, "SLICE_SECONDS", 0.0005)
    requests = (
        body(name + "xyzvw"[:n], system=f"{prose(name, 3000)} It is 9:0{n}.") for name in "abcdef" for n in (0, 2, 4)
    )
    screen = step.start(save(tmp_path / "run", log(*requests)))
    step.until(lambda: [bool(each.summary.advice) for each in screen.listings] == [True] * 6)


@pytest.mark.parametrize(("few", "is_read_elsewhere", "waits"), [(2, True, True), (2, False, False), (3, True, False)])
def test_a_long_log_waits_for_the_advice_that_is_on_its_way(tmp_path, monkeypatch, few, is_read_elsewhere, waits):
    monkeypatch.setattr(followed_log, "_REQUESTS_ADVISED_AT_ONCE", few)
    requests = [body("acdef"[:n], system=f"{prose('a', 3000)} It is 9:0{n}.") for n in (1, 3, 5)]
    streams = tuple(streams_in(str(save(tmp_path / "run", log(*requests)))))
    followed = followed_log.FollowedLog(streams, Options([], RuleBook(), 5, None, time.time), [], has_grown=False)

    def advice(is_read_elsewhere):
        while followed.work(60, is_read_elsewhere):
            pass
        return followed.result().summaries[0].advice

    assert (not advice(is_read_elsewhere)) == waits
    assert advice(is_read_elsewhere=False)


@pytest.mark.parametrize("has_grown", [False, True])
def test_advice_from_a_whole_reading_spares_the_replays_until_the_log_grows(tmp_path, has_grown):
    requests = [body("acdefgh"[:n], system=f"{prose('a', 3000)} It is 9:0{n}.") for n in (1, 3, 5, 7)]
    streams = tuple(streams_in(str(save(tmp_path / "run", log(*requests[:3])))))
    job = Job(Task("summaries", "", 5), streams, (), ())
    (whole,) = running.run(job, lambda size: None).summaries
    if has_grown:
        save(tmp_path / "run", line(requests[3], at=30))
    tracked = tracked_log.TrackedLog(streams, RuleBook(), 5)
    tracked.read(60)
    tally = Tally(tracked, [])
    tally.take_advice([whole])
    tally.catch_up(frozenset())
    tally.advise(60)
    (summary,) = tally.summaries(frozenset())
    assert summary.advice and (summary.advice is whole.advice) != has_grown
