"""A short way through a marker cache, for nine calls in ten of a transcript.

Such a call only extends the one before, and reads exactly what that left. It gets the result and the entry that
`CacheModel` would give it, without the search. Any other request ends the run, and goes through the model.
"""

from collections.abc import Iterator

from msgspec.structs import astuple, replace

from inspector.tracker.cache.marker_cache import keep_head_alive
from inspector.tracker.cache.result import CacheResult
from inspector.tracker.cache.routes import Entry
from inspector.tracker.prompt import Request, Usage

# The fields before it are the head, the model, and what each call has of its own.
_FROM_THREAD_ON = slice(Request.__struct_fields__.index("thread"), None)


class AppendRun:
    """Such calls of one conversation, after a request that was stored. Other conversations' may come in between."""

    __slots__ = ("_drops_thinking", "_rates", "_usual", "latest", "longest_pause", "served")

    def __init__(self, previous: CacheResult) -> None:
        route, request = previous.route, previous.request
        self.served: list[CacheResult] = []
        self.longest_pause = 0.0
        self.latest = previous
        self._rates = route.prices.rates(request.time, previous.prompt)
        self._drops_thinking = route.strips or route.rules.drops_old_thinking
        self._usual = _how_sent(
            replace(request, events=(), recorded_edit=None, diagnosis=None, warmed_at=None, first_byte=0)
        )

    @staticmethod
    def can_follow(served: CacheResult) -> bool:
        """Whether it went to a marker cache, with markers that are not logged, and its usage tells what it left."""
        if served.request.markers_logged or served.route.rules.kind != "marker" or not served.lifetime:
            return False
        return _is_one_prefix(served.request.usage, bool(served.long_write))

    def extend(self, request: Request, later: Iterator[Request], most: int) -> Request | None:
        """Serve and store requests for as long as each is such a call. Returns the first that is left, if any."""
        previous, run = self.latest, self.served
        route, head, lifetime = previous.route, previous.request.head.tip, previous.lifetime or 0
        entries, thread, is_long = route.entries["messages"], request.thread, previous.long_write > 0
        entry = entries.get(previous.tip.key)
        if entry is None or not entry.exact or entry.tokens != previous.read + previous.write:
            return request
        left: Request | None = request
        while left is not None and most and left.thread is thread:
            request = left
            usage, time, shared = request.usage, request.time, previous.tip
            if usage is None or time is None or usage.read != entry.tokens or _how_sent(request) != self._usual:
                break
            pause = time - (previous.request.time or 0)
            if not 0 <= pause <= lifetime or not entry.alive(time) or not _is_one_prefix(usage, is_long):
                break
            if route.prices.rates(time, usage.prompt) is not self._rates:
                break
            node = tip = request.history.chained(head)
            while node.depth > shared.depth and node.key not in entries:
                node = node.parent
            if node is not shared or node is tip or (self._drops_thinking and tip.turn != shared.turn):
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
            if pause > self.longest_pause:
                self.longest_pause = pause
            most -= 1
            left = next(later, None)
        if previous is not self.latest:
            self.latest = previous
            keep_head_alive(previous)
        return left


def _how_sent(request: Request) -> tuple[object, ...]:
    history = request.history
    return request.head, request.model, history.features, history.markers, astuple(request)[_FROM_THREAD_ON]


def _is_one_prefix(usage: Usage | None, is_long: bool) -> bool:
    """Whether it reports a read and then a write of that lifetime, and nothing else that is billed or timed."""
    if usage is None or usage.read is None or not usage.write or usage.read + usage.write > usage.prompt:
        return False
    if usage.summed or usage.extra_passes or usage.prefill_seconds is not None:
        return False
    return 0 < usage.long_write <= usage.write if is_long else not usage.long_write
