import gzip
import os

import pytest
import watchfiles

from inspector.scan import file_tree, workers
from inspector.watch import live_logs, publisher, selection, summary_cache
from inspector.watch.events import Tracked
from tests.builders import body, line, said
from tests.watch.logs import save, transcript, turns


@pytest.fixture(params=["events", "silence"])
def either_way(request, monkeypatch):
    """Some file systems send no events, and do not say so."""
    if request.param == "silence":
        monkeypatch.setattr(watchfiles, "watch", lambda *folders, **options: iter(()))


def test_a_file_appears_grows_shrinks_is_replaced_and_goes(tmp_path, watch, either_way):
    path = tmp_path / "not" / ".yet" / "run.jsonl"
    screen = watch(tmp_path / "not")
    screen.lists()
    save(path, turns(1))
    screen.shows("run.jsonl", 1)
    with path.open("ab", 0) as writer:
        writer.write(turns(3, first=2))
        screen.shows("run.jsonl", 3)
    assert sum(isinstance(event, Tracked) and event.fresh for event in screen.events) == 1
    os.truncate(path, len(turns(2)))
    screen.shows("run.jsonl", 2)
    save(path.with_suffix(".tmp"), turns(5, "b")).replace(path)
    screen.shows("run.jsonl", 5)
    screen.lists(5)
    path.unlink()
    screen.lists()
    screen.until(lambda: not screen.verdicts)


def test_a_log_below_a_link_loop_and_beside_a_pipe_is_followed(tmp_path, watch):
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.jsonl")
    screen = watch(tmp_path)
    screen.lists()
    save(tmp_path / "loop" / "run.jsonl", turns(2))
    screen.shows("run.jsonl", 2)
    screen.lists(2)


def test_half_a_line_waits_and_a_damaged_one_is_told(tmp_path, watch):
    last = turns(2, first=2)
    path = save(tmp_path / "run.jsonl", turns(1) + b"garbage\n" + last[:500])
    screen = watch(path)
    screen.until(lambda: screen.problems)
    save(path, last[500:])
    screen.shows("run.jsonl", 2)
    screen.lists(2)
    assert [(problem.path, problem.line) for problem in screen.problems] == [(str(path), 2)]


def test_the_newest_request_decides_and_not_the_newest_file(tmp_path, watch):
    os.utime(save(tmp_path / "late.jsonl", turns(2, start=100)), (1, 1))
    save(tmp_path / "early.jsonl", turns(3, "b"))
    screen = watch(tmp_path)
    screen.shows("late.jsonl", 2)
    screen.lists(2, 3)
    screen.until(lambda: screen.progress.done == screen.progress.total)


@pytest.mark.parametrize(("project", "opened"), [("/code/shop", "a.jsonl"), ("/code/sho", "b.jsonl")])
def test_the_current_project_goes_first(tmp_path, watch, project, opened):
    save(tmp_path / "a.jsonl", transcript("a", project="/code/shop/web"))
    save(tmp_path / "b.jsonl", transcript("b", project="/code/billing", start=100))
    screen = watch(tmp_path, project=tmp_path / project)
    screen.lists(2, 2)
    screen.shows(opened, 2)


def test_a_fresh_start_takes_the_focus_and_a_subagent_or_another_project_does_not(tmp_path, watch):
    save(tmp_path / "a.jsonl", transcript("a"))
    screen = watch(tmp_path, project=tmp_path / "/code/shop")
    screen.shows("a.jsonl", 2)
    save(tmp_path / "a" / "subagents" / "agent-x.jsonl", transcript("a", 3, start=10, agent="x"))
    save(tmp_path / "other.jsonl", transcript("other", 4, project="/code/billing", start=20))
    screen.lists(4, 3, 2)
    assert screen.shown == ("a.jsonl", 2)
    save(tmp_path / "b.jsonl", transcript("b", 1, start=30))
    screen.shows("b.jsonl", 1)


def test_a_side_call_never_takes_the_focus(tmp_path, watch):
    title_call = line(body(said(["name this chat"]), tools=[], system="Write a title."), at=50)
    path = save(tmp_path / "run.jsonl", title_call + turns(2))
    screen = watch(tmp_path)
    screen.shows("run.jsonl", 2)
    save(path, title_call.replace(b"name this", b"label that"))
    save(tmp_path / "alone.jsonl", title_call.replace(b"name this", b"head that"))
    screen.lists(1, 1, 1, 2)
    assert screen.shown == ("run.jsonl", 2)


def test_a_lone_call_is_opened_while_other_logs_are_still_being_read(tmp_path, watch, monkeypatch):
    monkeypatch.setattr(selection, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(summary_cache.SummaryCache, "arrivals", lambda self: ())
    os.utime(save(tmp_path / "old.jsonl", turns(2)), (1, 1))
    save(tmp_path / "new.jsonl", line(body("a", tools=[])))
    watch(tmp_path).shows("new.jsonl", 1)


def test_a_chosen_conversation_stays_until_following_resumes(tmp_path, watch):
    save(tmp_path / "old.jsonl", turns(2))
    new = save(tmp_path / "new.jsonl", turns(3, "b", start=100))
    screen = watch(tmp_path)
    screen.lists(3, 2)
    screen.watcher.open(screen.listings[1].summary.conversation, screen.listings[1].log)
    screen.shows("old.jsonl", 2)
    save(new, turns(4, "b", start=100, first=4))
    screen.lists(4, 2)
    assert screen.shown == ("old.jsonl", 2)
    screen.watcher.follow()
    screen.shows("new.jsonl", 4)


def test_two_agents_at_work_do_not_take_turns_on_the_screen(tmp_path, watch):
    one = save(tmp_path / "one.jsonl", turns(1))
    screen = watch(tmp_path)
    screen.shows("one.jsonl", 1)
    save(tmp_path / "two.jsonl", turns(2, "b", start=10))
    screen.shows("two.jsonl", 2)
    save(one, turns(3, start=20, first=2))
    screen.lists(3, 2)
    assert screen.shown == ("two.jsonl", 2)


def test_more_growing_logs_than_are_followed_all_stay_current(tmp_path, watch, monkeypatch):
    monkeypatch.setattr(summary_cache, "STALE_SECONDS", 0)
    monkeypatch.setattr(live_logs, "MOST_FOLLOWED", 4)
    names = "abcdefg"
    screen = watch(tmp_path)
    screen.lists()
    for count in (1, 2, 3):
        for name in names:
            save(tmp_path / f"{name}.jsonl", turns(count, name, first=count))
        screen.lists(*[count] * len(names))


def test_a_long_log_comes_in_batches(tmp_path, watch, monkeypatch):
    monkeypatch.setattr(publisher, "BATCH", 4)
    monkeypatch.setattr(publisher, "_OPENING_BATCHES", 1)
    screen = watch(save(tmp_path / "a.jsonl", transcript("a", 30)))
    screen.shows("a.jsonl", 30)
    assert max(len(event.verdicts) for event in screen.events if isinstance(event, Tracked)) <= 4


def test_a_packed_log_counts_once_and_outlives_its_plain_form(tmp_path, watch):
    plain = save(tmp_path / "run.jsonl", turns(2))
    save(tmp_path / "run.jsonl.gz", gzip.compress(turns(2)))
    screen = watch(tmp_path)
    screen.lists(2)
    screen.shows("run.jsonl", 2)
    plain.unlink()
    screen.shows("run.jsonl.gz", 2)


def test_exhausted_watches_are_told_and_polling_goes_on(tmp_path, watch, monkeypatch):
    def refuse(*folders, **options):
        raise FileNotFoundError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    screen = watch(tmp_path)
    screen.until(lambda: screen.warnings)
    save(tmp_path / "deep" / "run.jsonl", turns(2))
    screen.shows("run.jsonl", 2)
    assert len(screen.warnings) == 1 and "limit reached" in screen.warnings[0]


def test_workers_and_then_the_index_give_the_list_with_its_titles(tmp_path, watch, monkeypatch):
    monkeypatch.setattr(summary_cache, "WORTH_WORKERS", 0)
    monkeypatch.setattr(file_tree, "CLOCK_TICK_NS", -1)
    for start, name in enumerate("abc"):
        os.utime(save(tmp_path / f"{name}.jsonl", transcript(name, start=start * 10)), (start, start))
    titles = [f"Question 1 of {name}" for name in "cba"]
    first = watch(tmp_path)
    first.until(lambda: [each.title for each in first.listings or ()] == titles)
    first.watcher.stop()
    monkeypatch.setattr(workers, "_spawn", None)
    second = watch(tmp_path)
    second.until(lambda: [each.title for each in second.listings or ()] == titles)
    assert [each.summary.totals for each in second.listings] == [each.summary.totals for each in first.listings]
