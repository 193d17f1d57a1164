"""A file's lines, of which a long one is measured before it is held."""

import re
from collections.abc import Iterator
from io import BufferedIOBase, BytesIO
from typing import Any

from inspector.logs.containers.files import BUFFER, COMPRESSED, FileState, open_log
from inspector.logs.containers.repair import objects_in

# Four times the largest request that a provider takes.
LINE_LIMIT = 128 * 2**20
TOO_LONG = f"longer than {LINE_LIMIT >> 20} MiB"
LONG_LINE = 4 * 2**20
"""A line is read up to here before its length is asked for. A million tokens of text fit."""
NEWLINE = ord("\n")

OPENS_OBJECT = re.compile(rb"[\s\0\xef\xbb\xbf]*{")


class LineMeasure:
    """Reads ahead of a file's own reader. It only moves forward, since a packed file goes back by starting again."""

    def __init__(self, path: str, state: FileState) -> None:
        self._path = path
        self._state = state
        self._file: BufferedIOBase | None = None

    def rest_of_line(self, offset: int) -> int:
        """How many bytes lie between an offset and the end of its line, the newline included."""
        if self._file is None:
            self._file = open_log(self._path, BUFFER, self._state)
        self._file.seek(offset)
        length = 0
        while piece := self._file.readline(BUFFER):
            length += len(piece)
            if piece[-1] == NEWLINE:
                break
        return length


def runs_of_lines(path: str, state: FileState, offset: int) -> Iterator[tuple[list[bytes], int]]:
    """The lines from an offset on, in runs, each with the length of a line past the limit that follows it, or 0."""
    measure = LineMeasure(path, state)
    with open_log(path, state=state) as file:
        file.seek(offset)
        # Unlike `read`, `read1` gives what a cut archive holds before it raises.
        read = file.read1 if path.endswith(COMPRESSED) else file.read
        while lines := BytesIO(read(BUFFER)).readlines():
            skipped = 0
            if lines[-1][-1] != NEWLINE:
                more = file.readline(LONG_LINE)
                is_long = len(more) == LONG_LINE and more[-1] != NEWLINE
                rest = measure.rest_of_line(file.tell()) if is_long else 0
                if len(lines[-1]) + len(more) + rest > LINE_LIMIT:
                    skipped = len(lines.pop()) + len(more) + rest
                    file.seek(file.tell() + rest)
                elif rest and not path.endswith(COMPRESSED):
                    # Read in one piece, a long line is never held twice.
                    begun = len(lines[-1]) + len(more)
                    file.seek(file.tell() - begun)
                    lines[-1] = file.read(begun + rest)
                else:
                    lines[-1] = b"".join((lines[-1], more, file.read(rest)))
            yield lines, skipped


def records_of(line: bytes) -> list[dict[str, Any]]:
    """The objects on a line; none if it is damaged."""
    if not OPENS_OBJECT.match(line):
        return []
    try:
        return objects_in(line)
    except (ValueError, RecursionError):
        return []
