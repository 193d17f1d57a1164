"""What is done differently on Windows, with its system calls stood in for."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from inspector.record import LogWriter, log_file
from inspector.record.proxy import Supervisor, process
from tests.record.mock_provider import read_log

WINDOWS = SimpleNamespace(platform="win32")


@pytest.fixture
def windows(monkeypatch):
    """Keeps each system call with the size that the log had then."""
    system = SimpleNamespace(calls=[], icacls_status=0)

    def locking(descriptor, mode, length):
        size = os.fstat(descriptor).st_size
        assert os.lseek(descriptor, 0, os.SEEK_CUR) > size, "a lock on the text would keep its readers out"
        system.calls.append((mode, size))

    def run(command, **options):
        assert command[2:] == ["/inheritance:r", "/grant:r", "*S-1-3-4:F"]
        system.calls.append(("private", os.path.getsize(command[1])))  # noqa: PTH202
        return SimpleNamespace(returncode=system.icacls_status)

    monkeypatch.setattr(log_file, "sys", WINDOWS)
    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, LK_LOCK="lock", LK_UNLCK="unlock"))
    return system


def test_a_log_is_made_private_before_its_first_line_and_locked_for_each(windows, tmp_path):
    path = tmp_path / "log.jsonl"
    log_file.append_line(path, b"1\n")
    log_file.append_line(path, b"2\n")
    assert windows.calls == [("lock", 0), ("private", 0), ("unlock", 2), ("lock", 2), ("unlock", 4)]
    assert path.read_bytes() == b"1\n2\n"


def test_nothing_is_written_to_a_log_that_cannot_be_made_private(windows, tmp_path, caplog):
    windows.icacls_status = 5
    writer = LogWriter(tmp_path / "log.jsonl")
    assert not writer.append({"input": "a"})
    assert (read_log(writer.path), "cannot be made private" in caplog.text) == ([], True)


def test_a_command_is_found_through_its_cmd_shim(tmp_path, monkeypatch):
    shim = tmp_path / "codex.cmd"
    shim.write_text("#!/bin/sh\nexit $1\n")
    shim.chmod(0o700)
    monkeypatch.setattr(process, "sys", WINDOWS)
    monkeypatch.setattr(process.shutil, "which", {"codex": str(shim)}.get)
    with Supervisor() as supervisor:
        assert supervisor.run(["codex", "7"], {}) == 7
