"""A private file that grows by whole lines."""

import os
import secrets
import stat
import sys
import threading
from contextlib import suppress
from datetime import datetime
from io import FileIO
from pathlib import Path

_OWNER_ONLY = 0o600
_WRITING = threading.Lock()


def new_log_path(folder: Path) -> Path:
    return folder / f"{datetime.now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(3)}.jsonl"


def make_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def append_line(path: Path, line: bytes) -> None:
    """Add the whole line, or none of it and raise `OSError`.

    The file is opened each time, so that nothing waits in a buffer and a deleted log starts again.
    """
    make_folder(path.parent)
    with _WRITING, FileIO(path, "a+", opener=lambda name, flags: os.open(name, flags, _OWNER_ONLY)) as file:
        _exclude_other_processes(file)
        before = os.fstat(file.fileno())
        if stat.S_ISREG(before.st_mode) and stat.S_IMODE(before.st_mode) != _OWNER_ONLY:
            path.chmod(_OWNER_ONLY)
        if before.st_size:
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # A writer was killed part of the way through a line.
                line = b"\n" + line
        written = 0
        try:
            while written < len(line):
                written += file.write(line[written:])
        except OSError:
            if written:
                file.truncate(before.st_size)
            raise


def _exclude_other_processes(file: FileIO) -> None:
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(file, fcntl.LOCK_EX)
