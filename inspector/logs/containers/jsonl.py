"""JSON Lines: a record a line, in a file that is only ever appended to."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, count
from operator import itemgetter

from inspector.logs.containers.api import Part, Report, StoredRecord
from inspector.logs.containers.files import COMPRESSED, FileReplaced, FileState, open_log
from inspector.logs.containers.jsonl_opening import opening_records
from inspector.logs.containers.lines import LINE_LIMIT, NEWLINE, TOO_LONG, records_of, runs_of_lines

# Enough of the last line to hold its ids and times, by which a rewritten file is told from one that grew.
_TAIL_KEPT = 2**16


class JsonLines:
    """A record's number is its line, and its key its offset in the unpacked file."""

    def parts(self, path: str, head: bytes) -> list[Part]:
        return [Part("", opening_records(path, head))]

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
        # Lines are numbered a run at a time, so that no code of ours runs for each.
        return chain.from_iterable(self._runs(final, report))

    def _rewind(self) -> None:
        self._offset = 0
        self._number = 1
        self._tail = b""

    def _runs(self, final: bool, report: Report) -> Iterator[Iterable[StoredRecord]]:
        now = FileState.of(self._path)
        if self._offset and self._seen is not None and now.inode != self._seen.inode:
            if not self._rewrites:
                return
            self._rewind()
        if now != self._seen or not self._is_at_end:
            self._seen = now
            self._is_at_end = self._has_half_line = False
            try:
                yield from self._new_runs(now, report)
                self._is_at_end = True
            except FileReplaced:
                if final:
                    raise
        if final and self._has_half_line:
            report(self._number, "it is cut short")

    def _new_runs(self, state: FileState, report: Report) -> Iterator[Iterable[StoredRecord]]:
        for lines, skipped_bytes in runs_of_lines(self._path, state, self._offset):
            if lines and lines[-1][-1] != NEWLINE and not _is_whole(lines[-1]):
                self._has_half_line = not lines.pop().isspace()
            if lines:
                yield self._numbered(lines, report)
            if skipped_bytes:
                report(self._number, f"it is {TOO_LONG}")
                self._offset += skipped_bytes
                self._number += 1
                self._tail = b""

    def _numbered(self, lines: list[bytes], report: Report) -> Iterable[StoredRecord]:
        offsets = list(accumulate(map(len, lines), initial=self._offset))
        records = zip(lines, count(self._number), offsets, strict=False)
        self._offset = offsets[-1]
        self._number += len(lines) if lines[-1][-1] == NEWLINE else len(lines) - 1
        self._tail = lines[-1][-_TAIL_KEPT:]
        first_bytes = map(itemgetter(0), lines)
        return _reporting_nul_bytes(records, report) if 0 in first_bytes else records


def _reporting_nul_bytes(records: Iterable[StoredRecord], report: Report) -> Iterator[StoredRecord]:
    """A crash leaves them in the place of what was being written. The next record may follow on the same line."""
    for line, number, offset in records:
        if line[0] == 0:
            report(number, "it opens with a run of NUL bytes")
        if line[0] != 0 or records_of(line):
            yield line, number, offset


def _is_whole(last_line: bytes) -> bool:
    """A last line without a newline is whole if it parses."""
    return last_line.rstrip().endswith(b"}") and bool(records_of(last_line))
