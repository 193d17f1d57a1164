"""The index may save time, and may never change an answer."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from inspector.logs.containers import zstd
from inspector.scan import batch, contents, file_tree, index
from inspector.scan.index import index_path
from tests.builders import body, log, prose
from tests.watch.logs import run, save, transcript, turns

SECRET = "aubergine"


@pytest.fixture
def logs(tmp_path, monkeypatch):
    monkeypatch.setattr(file_tree, "CLOCK_TICK_NS", -1)
    save(
        tmp_path / "logs" / "a.jsonl",
        log(*(body("abc"[:n], system=f"{SECRET} {n} {prose('s', 2000)}") for n in (1, 3))),
    )
    save(tmp_path / "logs" / "b.jsonl", turns(3, SECRET) + b"garbage\n")
    save(tmp_path / "logs" / "c.jsonl", transcript("c").replace(b"Question", SECRET.encode()))
    save(tmp_path / "logs" / "notes.txt", SECRET.encode())
    return tmp_path / "logs"


@pytest.fixture
def reads(monkeypatch):
    names, read = [], batch.run
    monkeypatch.setattr(batch, "run", lambda job, *more: names.append(job.name[-7:]) or read(job, *more))
    return names


def answers(capsys, *words):
    return [run(capsys, "report", *words, *form) for form in ((), ("--json",))]


def fresh_answers(capsys, tmp_path, *words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(index, "index_path", lambda name: tmp_path / "logs" / "notes.txt" / "impossible")
        return answers(capsys, *words)


def test_only_a_changed_file_is_read_again(capsys, logs, reads, monkeypatch):
    first = answers(capsys, logs)
    reads.clear()
    with monkeypatch.context() as patch:
        patch.setattr(contents, "streams_in", None)
        assert answers(capsys, logs) == first and not reads
    save(logs / "c.jsonl", transcript("c", 3, first=3))
    assert answers(capsys, logs) != first and reads == ["c.jsonl"] * 2


def test_only_a_first_run_loads_the_price_list(capsys, logs):
    script = "import sys; from inspector.scan import file_tree; from inspector.cli import main; file_tree.CLOCK_TICK_NS = -1;"
    script += "sys.exit(main(sys.argv[1:]))"
    command = [sys.executable, "-X", "importtime", "-c", script, "report", logs]
    assert b"genai_prices" in subprocess.run(command, capture_output=True, check=True).stderr
    save(logs / "c.jsonl", transcript("c", 3, first=3))
    assert b"genai_prices" not in subprocess.run(command, capture_output=True, check=True).stderr


def rewrite_in_place(logs, patch):
    before = (path := logs / "c.jsonl").stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_bytes(path.read_bytes().replace(b"5000", b"7000"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def other_rules(logs, patch):
    return "--rules", save(logs.parent / "rules.toml", b'[models."claude-sonnet-4-6"]\nprices = [9.0, 1.0, 9.0, 9.0]')


CHANGES = {
    "same size and time": rewrite_in_place,
    "deleted": lambda logs, patch: (logs / "a.jsonl").unlink(),
    "joined": lambda logs, patch: save(logs / "c/subagents/agent-x.jsonl", transcript("c", agent="x")) and None,
    "rules": other_rules,
    "window": lambda logs, patch: ("--window", 1),
    "since": lambda logs, patch: ("--since", "2026-12-01T09:00:02"),
    "program or prices": lambda logs, patch: patch.setattr(index, "program_version", lambda: b"other"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_after_a_change_the_answer_is_that_of_a_fresh_read(capsys, tmp_path, monkeypatch, logs, reads, change):
    answers(capsys, logs)
    reads.clear()
    options = CHANGES[change](logs, monkeypatch) or ()
    indexed = answers(capsys, logs, *options)
    assert reads or change == "deleted"
    assert indexed == fresh_answers(capsys, tmp_path, logs, *options)
    assert answers(capsys, logs) == fresh_answers(capsys, tmp_path, logs)


def test_rows_name_their_file_from_the_folder_given(capsys, tmp_path, logs):
    answers(capsys, logs)
    assert '"file":"logs/a.jsonl"' in run(capsys, "report", tmp_path, "--json")[1]


def test_damage_anywhere_in_the_index_changes_nothing(capsys, logs):
    first, whole, chance = answers(capsys, logs), index_path().read_bytes(), random.Random(1)
    used = [position for position, byte in enumerate(whole) if byte]
    for damaged in (b"no database" * 99, whole[: len(whole) // 2], *(bytearray(whole) for _ in range(25))):
        for position in chance.sample(used, 4) if isinstance(damaged, bytearray) else ():
            damaged[position] = chance.randrange(256)
        index_path().write_bytes(damaged)
        assert answers(capsys, logs) == first


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"], ids=["cannot be written", "cannot be read"])
def test_an_index_that_another_program_holds_changes_nothing(capsys, tmp_path, logs, monkeypatch, lock):
    monkeypatch.setattr(index, "_BUSY_SECONDS", 0)
    answers(capsys, logs)
    save(logs / "c.jsonl", transcript("c", 3, first=3))
    with closing(sqlite3.connect(index_path())) as other:
        other.execute(f"BEGIN {lock}")
        assert answers(capsys, logs) == fresh_answers(capsys, tmp_path, logs)


def test_several_inspectors_at_once_agree(capsys, tmp_path, logs):
    command = [sys.executable, "-m", "inspector", "report", "--json", logs]
    running = [
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) for _ in range(3)
    ]
    assert {each.communicate()[0] for each in running} == {fresh_answers(capsys, tmp_path, logs)[1][1]}


def test_a_file_that_may_still_change_unseen_is_not_remembered(capsys, logs, reads, monkeypatch):
    monkeypatch.setattr(file_tree, "CLOCK_TICK_NS", 10**15)
    for _ in range(2):
        run(capsys, "report", logs)
    assert len(reads) == 6


def test_it_is_private_holds_no_prompt_text_and_forgets_what_is_gone(capsys, logs, monkeypatch):
    monkeypatch.setattr(zstd, "compress", lambda data, level: data)
    monkeypatch.setattr(zstd, "decompress", lambda data: data)
    assert SECRET in run(capsys, "report", logs)[1]
    run(capsys, "check", logs)
    assert SECRET.encode() not in index_path().read_bytes()
    assert index_path().stat().st_mode & 0o077 == index_path().parent.stat().st_mode & 0o077 == 0
    (logs / "a.jsonl").unlink()
    run(capsys, "report", logs)
    with closing(sqlite3.connect(index_path())) as database:
        names = {os.path.split(path)[1] for (path,) in database.execute("SELECT path FROM results")}
    assert names == {b"b.jsonl", b"c.jsonl", b"notes.txt"}


def test_a_deleted_folder_is_forgotten_by_a_run_on_another(capsys, tmp_path, logs):
    run(capsys, "report", save(tmp_path / "merger-plans" / "run.jsonl", turns(2)).parent)
    run(capsys, "report", logs)
    assert b"merger-plans" in index_path().read_bytes()
    shutil.rmtree(tmp_path / "merger-plans")
    run(capsys, "report", logs)
    assert b"merger-plans" not in index_path().read_bytes()
