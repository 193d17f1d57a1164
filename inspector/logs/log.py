"""One log: its streams read through one reader into one tracker."""

import time
from bisect import insort
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from inspector.logs.base import Closes, HoldsBack, KnowsSessions, Problem, read_repaired
from inspector.logs.containers import BAD_RECORD, COMPRESSED, NOT_STRICT, UNREADABLE, Cursor, why_bad, why_unreadable
from inspector.logs.merge import by_time, in_turn
from inspector.logs.registry import FORMATS, Stream
from inspector.logs.text_loader import load_text
from inspector.tracker.cache import RuleBook
from inspector.tracker.edits import DEFAULT_WINDOW
from inspector.tracker.prompt import (
    TEXT_BUDGET,
    Activity,
    DigestMemo,
    Hash,
    Origin,
    Request,
    Source,
    Thread,
    standard_hash,
)
from inspector.tracker.verdicts import Tracker, Verdict

PROBLEMS_KEPT = 1000
# Parsing a stretch and then tracking it is a sixth faster than taking turns, as each stage stays in the CPU's caches.
_BATCH_BYTES = 2**20
# The records of one reply come within seconds of each other.
_SETTLED_SECONDS = 60
# An edit touches one conversation's context, and a million tokens fit in this. Older text is fetched from the log.
_TEXT_HELD = 4_000_000

OnRead = Callable[[int], None]
"""Is given the bytes read since it was last called."""


class Log:
    """`read` can be called again and again, and gives the verdicts for what was added in between."""

    def __init__(
        self,
        streams: Iterable[Stream],
        rules: RuleBook | None = None,
        window: int = DEFAULT_WINDOW,
        text_budget: int | None = None,
        hash: Hash = standard_hash,
    ) -> None:
        self.streams: list[Stream] = []
        self._cursors: dict[str, Cursor] = {}
        for stream in streams:
            self.add(stream)
        log_format = FORMATS[self.streams[0].format]
        # Fetching from a packed file unpacks all that comes before, so more is held.
        is_packed = any(stream.path.endswith(COMPRESSED) for stream in self.streams)
        if text_budget is None:
            text_budget = TEXT_BUDGET if is_packed else _TEXT_HELD
        self._memo = DigestMemo(
            load=partial(load_text, format_name=log_format.name),
            budget=text_budget,
            hash=hash,
            holds_on_demand=log_format.seldom_needs_text and not is_packed,
        )
        self._reader = log_format.reader(self._memo)
        self._holder = self._reader if isinstance(self._reader, HoldsBack) else None
        self._closer = self._reader if isinstance(self._reader, Closes) else None
        self.tracker = Tracker(window=window, rules=rules, memo=self._memo)
        self.problems: list[Problem] = []
        """The first `PROBLEMS_KEPT`."""
        self.problem_count = 0
        self.bytes_read = 0

    def add(self, stream: Stream) -> None:
        if stream.id not in self._cursors:
            self._cursors[stream.id] = stream.container.open(stream.path, stream.part, FORMATS[stream.format].rewrites)
            insort(self.streams, stream, key=lambda each: (each.header.order, each.id))

    def outdated(self) -> bool:
        """Whether what was read has changed or gone, so that the log has to be read anew as another `Log`."""
        if self._holder is not None and self._holder.outdated:
            return True
        try:
            return any(cursor.is_outdated() for cursor in self._cursors.values())
        except UNREADABLE:
            return True

    def sessions(self) -> Iterable[tuple[Thread, Activity]]:
        """What each main conversation's agent was doing at the last record read, where the format tells."""
        return self._reader.sessions() if isinstance(self._reader, KnowsSessions) else ()

    def read(self, final: bool = False, on_read: OnRead = lambda size: None) -> Iterator[Verdict]:
        """A pending verdict is replaced by a later one with the same conversation and number.

        With `final`, a record that is cut short is a problem, and not something to wait for.
        """
        return self.tracker.observe_each(self.requests(final, on_read))

    def requests(self, final: bool = False, on_read: OnRead = lambda size: None) -> Iterator[Request]:
        """What `read` gives to the tracker."""
        streams = [self._requests_in(stream, final, on_read) for stream in self.streams]
        if len(streams) == 1:
            return streams[0]
        if FORMATS[self.streams[0].format].rotates:
            return in_turn(streams)
        return by_time(streams, [stream.header.start for stream in self.streams])

    def _requests_in(self, stream: Stream, final: bool, on_read: OnRead) -> Iterator[Request]:
        for batch, size in self._batches(stream.id, final):
            self.bytes_read += size
            on_read(size)
            yield from batch
        if self._holder is not None:
            yield from self._holder.finish(stream.id, final or _is_settled(stream))
        if final and self._closer is not None:
            for thread in self._closer.close(stream.id):
                self.tracker.forget(thread)

    def _batches(self, stream_id: str, final: bool) -> Iterator[tuple[list[Request], int]]:
        """Runs of requests, each with the bytes that it was read from."""
        report = partial(self._note, stream_id)
        memo, read = self._memo, self._reader.read
        batch: list[Request] = []
        size = 0
        try:
            for data, number, key in self._cursors[stream_id].records(final, report):
                memo.origin = Origin(stream_id, key)
                source = Source(stream_id, number)
                try:
                    try:
                        if requests := read(data, source):
                            batch += requests
                    except NOT_STRICT:
                        batch += read_repaired(read, data, source)
                except BAD_RECORD as error:
                    report(number, why_bad(error))
                size += len(data)
                if size > _BATCH_BYTES:
                    yield batch, size
                    batch, size = [], 0
        except UNREADABLE as error:
            report(0, why_unreadable(error))
        yield batch, size

    def _note(self, stream_id: str, number: int, reason: str) -> None:
        self.problem_count += 1
        if len(self.problems) < PROBLEMS_KEPT:
            self.problems.append(Problem(stream_id, number, reason))


def _is_settled(stream: Stream) -> bool:
    try:
        return time.time() - Path(stream.path).stat().st_mtime > _SETTLED_SECONDS
    except OSError:
        return True
