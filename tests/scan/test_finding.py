import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from inspector.logs.base.api import Header
from inspector.logs.folders import current_project, default_folders, in_project
from inspector.logs.registry import Stream
from inspector.scan import file_tree
from inspector.scan.file_tree import FileTree, Stamp
from inspector.scan.grouping import group
from tests.watch.logs import save


@pytest.mark.parametrize(
    ("setting", "value", "found", "replaced"),
    [
        ("CLAUDE_CONFIG_DIR", "~/c", "c/projects", ".claude/projects"),
        ("CODEX_HOME", "~/c", "c/archived_sessions", ".codex/sessions"),
        ("PI_CODING_AGENT_DIR", "~/p", "p/sessions", ".pi/agent/sessions"),
        ("PI_CODING_AGENT_SESSION_DIR", "~/p", "p", ".pi/agent/sessions"),
        ("PI_CONFIG_DIR", ".o", ".o/agent/sessions", ".omp/agent/sessions"),
        ("OMP_PROFILE", "work", ".omp/profiles/work/agent/sessions", None),
        ("XDG_DATA_HOME", "~/d", "d/omp/sessions", None),
    ],
)
def test_agents_settings_move_their_folders(home, monkeypatch, setting, value, found, replaced):
    before = default_folders()
    monkeypatch.setenv(setting, value)
    assert home / found in set(default_folders()) - set(before)
    assert replaced is None or home / replaced in set(before) - set(default_folders())


def test_the_project_is_the_checkout_but_never_a_home_folder_above(home, monkeypatch):
    for folder in (".git", "shop/.git", "shop/src", "notes"):
        (home / folder).mkdir(parents=True)
    for here, project in (("shop/src", "shop"), ("notes", "notes")):
        monkeypatch.chdir(home / here)
        assert current_project() == home / project


@pytest.mark.parametrize(("logged", "inside"), [("/a/b", True), ("/a/b/c", True), ("/a/bc", False), ("", False)])
def test_a_log_belongs_to_the_project_around_it(logged, inside):
    assert in_project(logged, Path("/a/b")) == inside


def test_loops_pipes_and_second_names_add_nothing(tmp_path):
    real = save(tmp_path / ".dot" / "z.jsonl", b"x")
    (tmp_path / ".dot" / "up").symlink_to(tmp_path)
    (tmp_path / "self").symlink_to(tmp_path / "self")
    (tmp_path / "dangling").symlink_to(tmp_path / "nowhere")
    (tmp_path / ".dot" / "latest.jsonl").symlink_to(real)
    os.mkfifo(tmp_path / "pipe.jsonl")
    tree = FileTree([tmp_path, tmp_path / ".dot"])
    assert tree.check(tree.roots) == {str(real)}
    assert not tree.errors


def test_a_linked_folder_is_searched_and_a_moved_one_is_found_again(tmp_path):
    save(tmp_path / "elsewhere" / "a" / "run", b"x")
    (tmp_path / "logs").symlink_to(tmp_path / "elsewhere")
    tree = FileTree([tmp_path / "logs"])
    assert [tree.label(path) for path in tree.check(tree.roots)] == ["a/run"]
    (tmp_path / "logs" / "a").rename(tmp_path / "logs" / "b")
    assert {tree.label(path) for path in tree.check([str(tmp_path / "logs" / "b" / "run")])} == {"a/run", "b/run"}
    assert list(map(tree.label, tree.files)) == ["b/run"]


def test_files_that_share_a_name_are_one_log_in_reading_order():
    files = [
        Stream("fork", "one", Header(("f", "p"), (2,))),
        Stream("alone", "one", Header()),
        Stream("subagent", "one", Header(("f",), (3,))),
        Stream("parent", "one", Header(("p",), (1,))),
        Stream("stranger", "two", Header(("p",))),
    ]
    assert [[file.path for file in log] for log in group(files)] == [
        ["alone"],
        ["parent", "fork", "subagent"],
        ["stranger"],
    ]


def stat(created, modified):
    return SimpleNamespace(st_dev=1, st_ino=2, st_size=3, st_ctime_ns=created, st_mtime_ns=modified)


def test_on_windows_a_change_is_not_taken_from_the_time_of_creation(monkeypatch):
    now, last_year = time.time_ns() | 1, (time.time_ns() - 365 * 86400 * 10**9) | 1
    monkeypatch.setattr(file_tree, "CLOCK_TICK_NS", 60 * 10**9)
    monkeypatch.setattr(sys, "platform", "win32")
    just_written, copied_here = Stamp.of(stat(last_year, now)), Stamp.of(stat(now, last_year))
    assert (just_written.settled, just_written.changed_ns, copied_here.changed_ns) == (False, now, now)
    assert Stamp.of(stat(last_year, last_year)).settled


def test_where_times_are_whole_seconds_a_file_takes_longer_to_settle(monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: 101 * 10**9)
    assert [Stamp.of(stat(ns, ns)).settled for ns in (100 * 10**9, 100 * 10**9 + 1)] == [False, True]
