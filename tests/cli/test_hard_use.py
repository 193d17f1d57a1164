"""Signals, little memory, another platform's encoding, and a Python that is too old."""

import gc
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from inspector.cli.commands import check
from inspector.cli.shared import progress
from inspector.scan import running
from tests.every_format import FOLDER
from tests.watch.logs import run, save, turns

INSPECTOR = [sys.executable, "-m", "inspector"]
ENTER_SCREEN, LEAVE_SCREEN = b"\x1b[?1049h", b"\x1b[?1049l"
SHOW_CURSOR, ERASE_LINE = "\x1b[?25h", "\x1b[2K"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a pseudo-terminal")


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


def read_until(descriptor, wanted):
    seen = b""
    while wanted not in seen:
        seen = seen[-100:] + os.read(descriptor, 1 << 16)


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_puts_the_terminal_back(tmp_path, name):
    import pty
    import termios

    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    with subprocess.Popen([*INSPECTOR, tmp_path], stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        read_until(ours, ENTER_SCREEN)
        process.send_signal(signal.Signals[name])
        read_until(ours, LEAVE_SCREEN)
        assert process.wait(20) == 128 + signal.Signals[name]
    assert termios.tcgetattr(ours) == before
    os.close(ours)


@pytest.mark.parametrize(
    "error",
    [MemoryError(), RuntimeError("can't start new thread"), ImportError("failed to map segment from shared object")],
    ids=["allocation", "thread", "library"],
)
@pytest.mark.parametrize("place", [(check, "run"), (running, "Log")], ids=["in the command", "in one log"])
def test_a_lack_of_memory_is_one_line_and_never_a_failed_check(capsys, tmp_path, monkeypatch, place, error):
    monkeypatch.setattr(*place, raising(error))
    status, _, err = run(capsys, "check", save(tmp_path / "run.jsonl", turns(2)))
    assert status == 2 and err.startswith("inspector:") and "Traceback" not in err


def test_a_fault_of_the_program_is_never_a_failed_check(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(check, "run", raising(KeyError("lost")))
    status, _, err = run(capsys, "check", tmp_path)
    assert status == 2 and "KeyError" in err


@pytest.mark.parametrize("words", [["report"], ["check"], ["compare", FOLDER / "healthy.jsonl"]], ids=lambda w: w[0])
def test_a_pipe_gets_the_same_bytes_where_the_default_is_cp1252(tmp_path, words):
    path = shutil.copy(FOLDER / "demo.jsonl", tmp_path / "日本語.jsonl")
    outputs = [
        subprocess.run([*INSPECTOR, *words, path], env=os.environ | {"PYTHONIOENCODING": encoding}, capture_output=True)
        for encoding in ("utf-8", "cp1252")
    ]
    assert outputs[0].stdout == outputs[1].stdout and "日本語" in outputs[1].stdout.decode()


@pytest.mark.parametrize("words", [["--help"], ["--version"], ["record", "--help"]], ids=" ".join)
def test_help_loads_no_reader_and_no_screen(words):
    done = subprocess.run([sys.executable, "-X", "importtime", *INSPECTOR[1:], *words], capture_output=True, text=True)
    assert [name for name in ("inspector.tracker", "textual", "rich") if f" {name}\n" in done.stderr] == []


@pytest.mark.parametrize("command", ["report", "watch"])
def test_a_command_leaves_the_interpreter_as_it_found_it(capsys, tmp_path, command):
    def settings():
        return gc.isenabled(), gc.get_threshold(), sys.getswitchinterval(), signal.getsignal(signal.SIGTERM)

    before = settings()
    run(capsys, command, save(tmp_path / "run.jsonl", turns(2)))
    assert settings() == before


@posix_only
def test_make_says_that_python_is_too_old(tmp_path):
    old = save(tmp_path / "bin" / "python3", b'#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.6\n')
    old.chmod(0o755)
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(Path(__file__).parents[2] / name, tmp_path)
    done = subprocess.run(
        [shutil.which("make"), "demo"], cwd=tmp_path, env={"PATH": str(old.parent)}, capture_output=True, text=True
    )
    assert done.returncode and "needs Python 3.11 or later, and found: Python 3.9.6" in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_a_terminal_gets_a_progress_bar_that_is_wiped(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    path = save(tmp_path / "a", turns(2))
    assert run(capsys, "report", path)[2] == ""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    drawn = run(capsys, "report", path)[2]
    assert "━" in drawn and SHOW_CURSOR in drawn and drawn.endswith(ERASE_LINE)
