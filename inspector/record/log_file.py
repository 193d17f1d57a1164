"""Private files that several threads and processes may append to."""

import os
import secrets
import stat
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from io import FileIO
from pathlib import Path

_OWNER_ONLY = 0o600
# Windows keeps readers out of a locked range, so the lock is on a byte that no log reaches.
_WINDOWS_LOCK_OFFSET = 2**40
_WINDOWS_OWNER = "*S-1-3-4"
_WRITING = threading.Lock()
_made_private_on_windows: set[Path] = set()


def new_log_path(folder: Path) -> Path:
    return folder / f"{datetime.now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(3)}.jsonl"


def make_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def append_line(path: Path, line: bytes) -> None:
    """Add the whole line, or none of it and raise `OSError`.

    The file is opened each time, so that nothing waits in a buffer and a deleted log starts again.
    """
    with _open_alone(path) as file:
        size = file.seek(0, os.SEEK_END) if file.seekable() else 0
        if size:
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # A writer was killed part of the way through a line.
                line = b"\n" + line
        written = 0
        try:
            while written < len(line):
                written += file.write(line[written:])
        except OSError:
            if written:
                file.truncate(size)
            raise


def create_once(path: Path, content: bytes) -> bytes:
    """What the file holds, which is `content` if it held nothing."""
    with _open_alone(path) as file:
        file.seek(0)
        if held := file.readall():
            return held
        file.write(content)
        return content


@contextmanager
def _open_alone(path: Path) -> Iterator[FileIO]:
    """Open a file for appending that only its owner can read, and keep other writers waiting."""
    make_folder(path.parent)
    with _WRITING, FileIO(path, "a+", opener=partial(os.open, mode=_OWNER_ONLY)) as file, _locked(file):
        _make_private(path, os.fstat(file.fileno()))
        yield file


@contextmanager
def _locked(file: FileIO) -> Iterator[None]:
    if sys.platform == "win32":
        import msvcrt

        file.seek(_WINDOWS_LOCK_OFFSET)
        msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
        try:
            yield
        finally:
            file.seek(_WINDOWS_LOCK_OFFSET)
            msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)
    else:
        import fcntl

        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _make_private(path: Path, status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        return
    if sys.platform == "win32":
        if status.st_size == 0 or path not in _made_private_on_windows:
            _grant_to_owner_alone(path)
            _made_private_on_windows.add(path)
    elif stat.S_IMODE(status.st_mode) != _OWNER_ONLY:
        path.chmod(_OWNER_ONLY)


def _grant_to_owner_alone(path: Path) -> None:
    """Windows ignores a file's mode, and gives it the access list of its folder."""
    program = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "icacls.exe")
    command = [str(program), str(path), "/inheritance:r", "/grant:r", f"{_WINDOWS_OWNER}:F"]
    if subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode:
        raise PermissionError(0, "it cannot be made private")
