"""What reaches the terminal and the index, for every format, and what happens when the output has nowhere to go."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from inspector.logs import registry
from inspector.logs.containers import zstd
from inspector.scan import file_tree
from inspector.scan.index import index_path
from tests.every_format import FOLDER, SAMPLES, each_field
from tests.watch.logs import run, save, turns

every_sample = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
CONTROLS = "\x1b\x07\x9b\u202e\r"
HOSTILE = f"[bold]\x1b[2J\x1b]0;x{CONTROLS}"
TEXTS = (
    *("text", "content", "output", "description", "thinking", "summary", "command", "arguments"),
    *("title", "aiTitle", "customTitle", "instructions", "message", "task", "errorMessage"),
)


def prefixed(data, names, prefix):
    return each_field(data, lambda name, old: prefix + old if name in names and isinstance(old, str) else old)


def outputs(capsys, folder):
    commands = {
        "report": ["report", "--top", 20],
        "rows": ["report", "--json"],
        "check": ["check"],
        "compare": ["compare", folder],
    }
    return {name: "".join(run(capsys, *words, folder)[1:]) for name, words in commands.items()}


@every_sample
def test_logged_text_stays_text(capsys, tmp_path, sample):
    name = HOSTILE + os.fsdecode(b"\xff")
    data = prefixed(sample, (*TEXTS, "name", "toolName", "model", "provider", "cwd"), f"[/red]{HOSTILE}")
    save(tmp_path / name / name, data + HOSTILE.encode() + b"\n")
    shown = outputs(capsys, tmp_path / name)
    assert [command for command, text in shown.items() if set(CONTROLS) & set(text) or "[bold]␛[2J" not in text] == []
    assert "[/red]" in shown["report"] and "\\u001b[2J" in shown["rows"]


def test_a_huge_name_does_not_flood_the_terminal(capsys, tmp_path):
    save(tmp_path / "log.jsonl", prefixed(SAMPLES["claude-trace"], ["name"], "n" * 20_000))
    shown = outputs(capsys, tmp_path)
    assert len(shown["report"]) < 5000 > len(shown["check"]) and "ci_status at tools[6]" in shown["check"]


def test_a_name_taken_for_an_option_stays_text(capsys):
    status, _, err = run(capsys, "report", f"--{HOSTILE}")
    assert (status, "[bold]␛[2J" in err, set(CONTROLS) & set(err)) == (2, True, set())


@every_sample
def test_only_the_text_report_holds_prompt_text(capsys, tmp_path, monkeypatch, sample):
    monkeypatch.setattr(file_tree, "CLOCK_TICK_NS", -1)
    save(tmp_path / "log.jsonl", prefixed(sample, TEXTS, "zqzq "))
    shown = outputs(capsys, tmp_path)
    with closing(sqlite3.connect(index_path())) as database:
        stored = dict(database.execute("SELECT kind, value FROM results"))
    rows = zstd.decompress(msgspec.msgpack.decode(stored["rows"])["rest"]["packed_rows"])
    (summaries,) = map(zstd.decompress, msgspec.msgpack.decode(stored["summaries"])["packed_summaries"])
    assert len(stored) == 5 and b"zqzq" not in index_path().read_bytes() + rows + summaries
    assert "zqzq" not in shown["rows"] + shown["check"] + shown["compare"]


def test_an_unreadable_file_stops_no_other_and_fails_the_check(capsys, tmp_path, monkeypatch):
    # Permissions do not hold against root, as whom CI often runs.
    def refusing(path, *more, **named):
        if path.endswith("locked.jsonl"):
            raise PermissionError(13, "Permission denied")
        return opener(path, *more, **named)

    for name in ("locked.jsonl", "open.jsonl"):
        save(tmp_path / name, turns(2, name))
    opener = registry.open_log
    monkeypatch.setattr(registry, "open_log", refusing)
    status, out, err = run(capsys, "report", tmp_path)
    assert (status, "2 requests" in out, "locked.jsonl: not read: Permission denied" in err) == (0, True, True)
    assert run(capsys, "check", tmp_path)[0] == 2


def written_to(stdout, *words):
    command = [sys.executable, "-m", "inspector", *words, FOLDER / "healthy.jsonl"]
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize("words", [["report", "--json"], ["check"]], ids=" ".join)
def test_a_closed_pipe_is_silent(words):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        assert written_to(pipe, *words) == (141, "")


def test_no_stdout_at_all_is_a_bad_call(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    assert run(capsys, "check", FOLDER / "healthy.jsonl")[::2] == (2, "inspector: standard output is closed\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_told_in_one_line():
    with Path("/dev/full").open("wb") as full:
        status, err = written_to(full, "report")
    assert status == 2 and re.fullmatch(r"inspector: .*No space left on device\n", err)
