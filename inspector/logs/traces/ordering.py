"""Put calls that were written as they ended into the order in which they started."""

from heapq import heappop, heappush
from itertools import count

from inspector.tracker.prompt import Request

# An exporter's largest batch by default. Calls are rarely further out of place, and holding them all would cost memory.
WINDOW = 512


class StartOrder:
    """The base of a reader that holds the latest requests back, and gives them earliest first."""

    def __init__(self) -> None:
        self.outdated = False
        self._held: list[tuple[float, int, Request]] = []
        self._arrivals = count()
        self._last_start = 0.0
        self._given_until: dict[str, float] = {}
        """For each stream, the latest start that `finish` gave."""

    def add(self, request: Request, ended: float | None) -> list[Request]:
        """Returns the request that now leaves the window, if any."""
        # Calls that overlap may be judged in either order. One that was over before another began has to come first.
        if request.source and ended is not None and ended < self._given_until.get(request.source.path, 0):
            self.outdated = True
        self._last_start = request.time or self._last_start
        heappush(self._held, (self._last_start, next(self._arrivals), request))
        return [heappop(self._held)[-1]] if len(self._held) > WINDOW else []

    def finish(self, stream_id: str, settled: bool) -> list[Request]:
        held = sorted(self._held)
        self._held = []
        if held:
            self._given_until[stream_id] = max(held[-1][0], self._given_until.get(stream_id, 0))
        return [request for _, _, request in held]
