"""One log: its files read through one reader into one tracker."""

from bisect import insort
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from heapq import merge

import msgspec

from inspector.logs.base import Problem
from inspector.logs.containers import BAD_LINE, LINE_LIMIT, UNREADABLE, Cursor, repaired, why_bad, why_unreadable
from inspector.logs.registry import FORMATS, LogFile
from inspector.logs.text_loader import load_text
from inspector.tracker.cache import RuleBook
from inspector.tracker.edits import DEFAULT_WINDOW
from inspector.tracker.prompt import DigestMemo, Origin, Request, Source
from inspector.tracker.verdicts import Tracker, Verdict

PROBLEMS_KEPT = 1000
# Parsing a stretch and then tracking it is a sixth faster than taking turns, as each stage stays in the CPU's caches.
_BATCH_BYTES = 2**20


class Log:
    """`read` can be called again and again, and gives the verdicts for what was appended in between."""

    def __init__(self, files: Iterable[LogFile], rules: RuleBook | None = None, window: int = DEFAULT_WINDOW) -> None:
        self.files: list[LogFile] = []
        self._cursors: dict[str, Cursor] = {}
        for file in files:
            self.add(file)
        self._format = FORMATS[self.files[0].format]
        self._memo = DigestMemo(partial(load_text, format_name=self._format.name))
        self._reader = self._format.reader(self._memo)
        self.tracker = Tracker(window=window, rules=rules, memo=self._memo)
        self.problems: list[Problem] = []
        """The first `PROBLEMS_KEPT`."""
        self.problem_count = 0

    @property
    def bytes_read(self) -> int:
        return sum(cursor.offset for cursor in self._cursors.values())

    def add(self, file: LogFile) -> None:
        if file.path not in self._cursors:
            self._cursors[file.path] = Cursor(file.path)
            insort(self.files, file, key=lambda each: (each.header.order, each.path))

    def outdated(self) -> bool:
        """Whether a file was truncated, replaced or deleted, so that the log has to be read anew as another `Log`."""
        try:
            return any(
                cursor.was_replaced(self._format.rewrites) and not self._takes_rewrite(cursor)
                for cursor in self._cursors.values()
            )
        except OSError:
            return True

    def read(self, final: bool = False, on_read: Callable[[int], None] = lambda size: None) -> Iterator[Verdict]:
        """A pending verdict is replaced by a later one with the same conversation and number.

        With `final`, a last line that is cut short is a problem, and not something to wait for. `on_read` is given
        the bytes read since it was last called.
        """
        streams: list[Iterable[Request]] = [self._requests(file.path, final, on_read) for file in self.files]
        if len(streams) > 1:
            # A file may build on one before it, so they are read in turn, and then take effect in order of time.
            streams = [merge(*[list(stream) for stream in streams], key=lambda request: request.time or 0)]
        return map(self.tracker.observe, streams[0])

    def _takes_rewrite(self, cursor: Cursor) -> bool:
        return self._format.rewrites and cursor.was_swapped()

    def _requests(self, path: str, final: bool, on_read: Callable[[int], None]) -> Iterator[Request]:
        for batch, size in self._batches(path, final):
            on_read(size)
            yield from batch

    def _batches(self, path: str, final: bool) -> Iterator[tuple[list[Request], int]]:
        cursor, memo, read = self._cursors[path], self._memo, self._reader.read
        batch: list[Request] = []
        start = cursor.offset
        try:
            if self._takes_rewrite(cursor):
                cursor = self._cursors[path] = Cursor(path)
                start = 0
            for line, number, offset in cursor.lines() if cursor.has_news() else ():
                if offset - start > _BATCH_BYTES:
                    yield batch, offset - start
                    batch, start = [], offset
                if line is None:
                    self._note(path, number, f"it is longer than {LINE_LIMIT >> 20} MiB")
                    continue
                memo.origin, source = Origin(path, offset), Source(path, number)
                try:
                    try:
                        batch += read(line, source)
                    except (msgspec.DecodeError, UnicodeError):
                        if line[0] == 0:
                            self._note(path, number, "it opens with a run of NUL bytes")
                        for record in repaired(line):
                            batch += read(record, source)
                except BAD_LINE as error:
                    if line[0] != 0:
                        self._note(path, number, why_bad(error))
            if final and cursor.waiting:
                self._note(path, cursor.line, "it is cut short")
        except UNREADABLE as error:
            self._note(path, 0, why_unreadable(error))
        yield batch, cursor.offset - start

    def _note(self, path: str, line: int, reason: str) -> None:
        self.problem_count += 1
        if len(self.problems) < PROBLEMS_KEPT:
            self.problems.append(Problem(path, line, reason))
