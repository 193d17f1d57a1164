"""How far one file has been read, and whether what was read is still there."""

import os
from collections.abc import Iterator
from io import DEFAULT_BUFFER_SIZE
from pathlib import Path

from inspector.logs.containers.lines import COMPRESSED, LINE_LIMIT, open_log, records_of, skip_line

# A line that straddles two reads is copied twice, and a request log's lines run to hundreds of KB.
_READ_AHEAD = 4 * 2**20


class Cursor:
    def __init__(self, path: str) -> None:
        self.path = path
        self.offset = 0
        self.line = 1
        """The number of the line at `offset`."""
        self.waiting = False
        """A half-written line follows."""
        self._last = b""
        self._seen: os.stat_result | None = None
        self._finished = False

    def has_news(self) -> bool:
        """By size as well as time, since Windows lets a file grow while its time stands still."""
        now, seen = Path(self.path).stat(), self._seen
        return seen is None or not self._finished or _stamp(now) != _stamp(seen)

    def was_replaced(self, touches: bool = False) -> bool:
        """Whether the file is another, shorter, or differs in the last line read. Raises `OSError` if it is gone.

        A write that keeps the size counts too, unless the agent `touches` bytes that do not matter, such as a title.
        """
        now, seen = Path(self.path).stat(), self._seen
        if seen is None or _stamp(now) == _stamp(seen) or not self.offset:
            return False
        if now.st_ino != seen.st_ino or self.path.endswith(COMPRESSED) or now.st_size < self.offset:
            return True
        if now.st_size == seen.st_size and not touches:
            return True
        with Path(self.path).open("rb") as file:
            file.seek(self.offset - len(self._last))
            return file.read(len(self._last)) != self._last

    def was_swapped(self) -> bool:
        """Whether another file was renamed over this one."""
        return self._seen is not None and Path(self.path).stat().st_ino != self._seen.st_ino

    def lines(self) -> Iterator[tuple[bytes | None, int, int]]:
        """Each new line with its number and offset; None for one past the limit. A half-written line waits."""
        self._seen, self._finished, self.waiting = Path(self.path).stat(), False, False
        unread = max(self._seen.st_size - self.offset, DEFAULT_BUFFER_SIZE)
        with open_log(self.path, min(unread, _READ_AHEAD)) as file:
            if self.offset:
                file.seek(self.offset)
            read = file.readline
            while line := read(LINE_LIMIT):
                number, offset, ended = self.line, self.offset, line[-1] == 10
                if not ended and len(line) == LINE_LIMIT:
                    self.offset, self.line, self._last = offset + len(line) + skip_line(file), number + 1, b""
                    yield None, number, offset
                    continue
                # A last line without a newline is whole if it parses.
                if not ended and not (line.rstrip().endswith(b"}") and records_of(line)):
                    self.waiting = not line.isspace()
                    break
                self.offset, self.line, self._last = offset + len(line), number + ended, line
                yield line, number, offset
        self._finished = True


def _stamp(stat: os.stat_result) -> tuple[int, int, int]:
    return stat.st_ino, stat.st_size, stat.st_mtime_ns
