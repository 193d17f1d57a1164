"""JSON Lines: a record a line, in a file that is only ever appended to."""

from collections.abc import Iterator
from io import DEFAULT_BUFFER_SIZE

from inspector.logs.containers.api import Part, Report, StoredRecord
from inspector.logs.containers.files import COMPRESSED, FileReplaced, FileState, open_log
from inspector.logs.containers.jsonl_opening import opening_records
from inspector.logs.containers.lines import LINE_LIMIT, LONG_LINE, NEWLINE, TOO_LONG, LineMeasure, records_of

# A line that straddles two reads is copied twice, and a request log's lines run to hundreds of KB.
_READ_AHEAD = 4 * 2**20
# Enough of the last line to hold its ids and times, by which a rewritten file is told from one that grew.
_TAIL_KEPT = 2**16


class JsonLines:
    """A record's number is its line, and its key its offset in the unpacked file."""

    def parts(self, path: str, head: bytes) -> list[Part]:
        return [Part("", opening_records(path))]

    def open(self, path: str, part: str, rewrites: bool) -> "LineCursor":
        return LineCursor(path, rewrites)

    def fetch(self, path: str, part: str, key: int) -> bytes:
        with open_log(path) as file:
            file.seek(key)
            return file.readline(LINE_LIMIT)


JSON_LINES = JsonLines()


class LineCursor:
    """How far one file has been read, and whether what was read is still there."""

    def __init__(self, path: str, rewrites: bool) -> None:
        self._path = path
        self._rewrites = rewrites
        self._seen: FileState | None = None
        self._is_at_end = False
        self._has_half_line = False
        self._rewind()

    def is_outdated(self) -> bool:
        """Whether the file is another, shorter, or differs in the last line read."""
        now, seen = FileState.of(self._path), self._seen
        if seen is None or now == seen or not self._offset:
            return False
        if now.inode != seen.inode:
            return not self._rewrites
        if self._path.endswith(COMPRESSED) or now.size < self._offset:
            return True
        # An agent that rewrites its file also overwrites bytes that do not matter, such as a title.
        if now.size == seen.size and not self._rewrites:
            return True
        with open_log(self._path) as file:
            file.seek(self._offset - len(self._tail))
            return file.read(len(self._tail)) != self._tail

    def records(self, final: bool, report: Report) -> Iterator[StoredRecord]:
        now = FileState.of(self._path)
        if self._offset and self._seen is not None and now.inode != self._seen.inode:
            if not self._rewrites:
                return
            self._rewind()
        if now != self._seen or not self._is_at_end:
            self._seen = now
            try:
                yield from self._new_lines(now, report)
            except FileReplaced:
                if final:
                    raise
        if final and self._has_half_line:
            report(self._number, "it is cut short")

    def _rewind(self) -> None:
        self._offset = 0
        self._number = 1
        self._tail = b""

    def _new_lines(self, state: FileState, report: Report) -> Iterator[StoredRecord]:
        self._is_at_end = self._has_half_line = False
        unread = max(state.size - self._offset, DEFAULT_BUFFER_SIZE)
        measure = LineMeasure(self._path, state)
        with open_log(self._path, min(unread, _READ_AHEAD), state) as file:
            file.seek(self._offset)
            while line := file.readline(LONG_LINE):
                number, offset = self._number, self._offset
                if len(line) == LONG_LINE and line[-1] != NEWLINE:
                    rest = measure.rest_of_line(offset + LONG_LINE)
                    if LONG_LINE + rest > LINE_LIMIT:
                        self._offset = file.seek(offset + LONG_LINE + rest)
                        self._number += 1
                        self._tail = b""
                        report(number, f"it is {TOO_LONG}")
                        continue
                    line += file.read(rest)
                if line[-1] == NEWLINE:
                    self._number = number + 1
                elif not _is_whole(line):
                    self._has_half_line = not line.isspace()
                    break
                self._offset = offset + len(line)
                self._tail = line
                if line[0] == 0:
                    report(number, "it opens with a run of NUL bytes")
                    if not records_of(line):
                        continue
                yield line, number, offset
        self._tail = self._tail[-_TAIL_KEPT:]
        self._is_at_end = True


def _is_whole(last_line: bytes) -> bool:
    """A last line without a newline is whole if it parses."""
    return last_line.rstrip().endswith(b"}") and bool(records_of(last_line))
