"""A short way through a marker cache, for nine calls in ten of a transcript.

Such a call only extends the one before, and reads exactly what that left. It gets the result and the entry that
`CacheModel` would give it, without the search. Any other request ends the run, and goes through the model.
"""

from collections.abc import Iterator
from operator import attrgetter

from msgspec.structs import replace

from inspector.tracker.cache.marker_cache import keep_head_alive
from inspector.tracker.cache.result import CacheResult
from inspector.tracker.cache.routes import Entry
from inspector.tracker.prompt import Request, Usage

# A run is held until it is added up. Beginning another after this many calls costs next to nothing.
_LONGEST_RUN = 100
_OWN_FIELDS = ("history", "time", "usage", "id", "source")
_how_sent = attrgetter(
    *(name for name in Request.__struct_fields__ if name not in _OWN_FIELDS), "history.features", "history.markers"
)


def serve_run(previous: CacheResult, requests: Iterator[Request]) -> tuple[list[CacheResult], Request | None]:
    """Serve and store requests for as long as each is such a call. Also returns the first that is not, if any."""
    route, head, lifetime = previous.route, previous.request.head.tip, previous.lifetime or 0
    entries, prices, is_long = route.entries["messages"], route.prices, bool(previous.long_write)
    entry = entries.get(previous.tip.key)
    if entry is None or not _left_exactly(previous, entry) or not _is_one_prefix(previous.request.usage, is_long):
        return [], next(requests, None)
    rates = prices.rates(previous.request.time, previous.prompt)
    drops_thinking = route.strips or route.rules.drops_old_thinking
    usual = _how_sent(
        replace(previous.request, events=(), recorded_edit=None, diagnosis=None, warmed_at=None, first_byte=0)
    )
    run: list[CacheResult] = []
    for request in requests:
        usage, time, shared = request.usage, request.time, previous.tip
        if usage is None or time is None or _how_sent(request) != usual or len(run) == _LONGEST_RUN:
            break
        if usage.read != entry.tokens or not _is_one_prefix(usage, is_long) or not entry.alive(time):
            break
        if not 0 <= time - (previous.request.time or 0) <= lifetime or prices.rates(time, usage.prompt) is not rates:
            break
        node = tip = request.history.chained(head)
        while node.depth > shared.depth and node.key not in entries:
            node = node.parent
        if node is not shared or node is tip or (drops_thinking and tip.turn != shared.turn):
            break

        read, write = entry.tokens, usage.write or 0
        entry.used = time
        entry = entries[tip.key] = Entry(read + write, True, time, time, lifetime)
        markers = [(head, lifetime), (tip, lifetime)]
        token_map = previous.token_map.with_count(tip.offset, usage.prompt)
        # By position, since keywords would triple the cost of making it.
        previous = CacheResult(
            request, route, tip, shared, markers, lifetime, token_map,
            read, True, shared, True,
            usage.prompt, read, write, usage.long_write,
        )  # fmt: skip
        run.append(previous)
    else:
        request = None
    if run:
        keep_head_alive(previous)
    return run, request


def _left_exactly(served: CacheResult, entry: Entry) -> bool:
    """Whether the entry at a request's end is as its usage has it, in a marker cache whose markers are not logged."""
    if served.request.markers_logged or served.route.rules.kind != "marker" or not served.lifetime:
        return False
    return entry.exact and entry.tokens == served.read + served.write


def _is_one_prefix(usage: Usage | None, is_long: bool) -> bool:
    """Whether it reports a read and then a write of that lifetime, and nothing else that is billed or timed."""
    if usage is None or usage.read is None or not usage.write or usage.read + usage.write > usage.prompt:
        return False
    if usage.summed or usage.extra_passes or usage.prefill_seconds is not None:
        return False
    return 0 < usage.long_write <= usage.write if is_long else not usage.long_write
