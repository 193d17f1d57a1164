"""Interleave the requests of a log's streams by time, reading each stream as late as it can be."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heapify, heappop, heapreplace

from inspector.tracker.prompt import Request


def by_time(streams: Sequence[Iterator[Request]], starts: Sequence[float]) -> Iterator[Request]:
    """A stream may build on those before it, so it is first asked when they have been read up to its start.

    A start of 0 is unknown, and then those before it are read whole.
    """
    last_unknown = max((index for index, start in enumerate(starts) if not start), default=0)
    sources = [iter(list(stream)) if index < last_unknown else stream for index, stream in enumerate(streams)]
    # Each stream's next time, and its next request unless it has not been asked yet.
    upcoming: list[tuple[float, int, Request | None]] = [
        (0 if index < last_unknown else start, index, None) for index, start in enumerate(starts)
    ]
    heapify(upcoming)
    while upcoming:
        _, index, request = upcoming[0]
        if request is not None:
            yield request
        if (following := next(sources[index], None)) is None:
            heappop(upcoming)
        else:
            heapreplace(upcoming, (following.time or 0, index, following))


def in_turn(streams: Iterable[Iterator[Request]]) -> Iterator[Request]:
    """The pieces of a rotated file. Rotating by copying can leave a call in two of them, and it counts once."""
    earlier: set[tuple[str, float]] = set()
    for stream in streams:
        calls = set()
        for request in stream:
            if request.id is None or request.time is None:
                yield request
            elif (request.id, request.time) not in earlier:
                calls.add((request.id, request.time))
                yield request
        earlier |= calls
