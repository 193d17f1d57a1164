"""Marker caches: an entry exists only where a marker wrote it, and a marker looks only so far back."""

from math import inf

from inspector.tracker.cache.result import CacheResult, Markers, Prediction
from inspector.tracker.cache.routes import Entry, Route
from inspector.tracker.cache.rules import Rules
from inspector.tracker.cache.token_map import TokenMap
from inspector.tracker.prompt import Node, Request

# A size near the minimum is only an estimate, so it must fall well short to count as too short.
_SURELY_SHORT = 0.8
_RUN_KINDS = ("tool_use", "tool_result")
_NO_READ = Prediction(tokens=0, offset=0, exact=True)


def markers_of(request: Request, route: Route, tip: Node, previous: CacheResult | None) -> Markers:
    """Those that were sent and the one that the provider adds; or, where the log has none, the usual two."""
    if not request.markers_logged:
        lifetime = _assumed_lifetime(request, route, previous)
        return [(request.head.tip, lifetime), (tip, lifetime)]
    markers = _sent_markers(request, route, tip)
    if request.automatic_marker is not None or route.implicit:
        node = tip
        while node.depth and (node.segment.kind == "thinking" or (route.implicit and node.segment.role == "assistant")):
            node = node.parent
        if node.depth > (markers[-1][0].depth if markers else 0):
            markers.append((node, request.automatic_marker or route.lifetime))
    return markers


def _assumed_lifetime(request: Request, route: Route, previous: CacheResult | None) -> int:
    usage = request.usage
    if usage is not None and usage.read is None and usage.long_write:
        return route.rules.long_lifetime or route.lifetime
    if previous is not None and previous.route.rules is route.rules:
        return previous.lifetime or route.lifetime
    return route.lifetime


def _sent_markers(request: Request, route: Route, tip: Node) -> Markers:
    head = request.head
    depths = [(head.tip.depth + count, seconds) for count, seconds in request.history.markers]
    if request.markers:
        depths = sorted([*depths, *request.markers])
    markers = []
    node = tip
    for depth, seconds in reversed(depths):
        node = (head.tip if depth <= head.tip.depth else node).up_to(depth)
        if node.depth or not head.logged:
            markers.append((node, seconds or route.lifetime))
    markers += [(node, seconds or route.lifetime) for node, seconds in reversed(head.markers)]
    markers.reverse()
    return markers


def predict(request: Request, route: Route, markers: Markers) -> Prediction:
    """The deepest live entry that any marker reaches."""
    now = request.time
    if request.warmed_at is not None and now is not None and markers and now - request.warmed_at <= markers[-1][1]:
        now = None
    best, best_depth = _NO_READ, -1
    for marker, _ in reversed(markers):
        if marker.depth <= best_depth:
            break
        if found := _look_back(request, route, marker, markers[-1][0].turn, now, best_depth):
            node, entry = found
            best, best_depth = Prediction(entry.tokens, node.offset, entry.exact, node), node.depth
    return best


def _look_back(
    request: Request, route: Route, node: Node, turn: int, now: float | None, beyond: int
) -> tuple[Node, Entry] | None:
    """The first live entry at or before a marker, within its reach and deeper than `beyond`."""
    reach = route.rules.lookback
    # A marker that is not logged may stand anywhere after the latest entry, so the lookback counts from there.
    counting = request.markers_logged
    while reach > 0 and node.depth > beyond:
        entry = route.entries[node.segment.part].get(node.key or _hidden_head(request))
        if entry is not None:
            counting = True
            if entry.alive(now):
                thought = first_thought(node) if route.strips and node.turn != turn else None
                if thought is None:
                    return node, entry
                # Its turn has ended, so the server no longer renders its thinking, and nothing after that matches.
                if request.markers_logged:
                    reach -= node.depth - thought.depth
                node = thought
        if not node.depth:
            break
        if counting and _is_position(node, route.rules.lookback_unit):
            reach -= 1
        node = node.parent
    return None


def earliest_reached(marker: Node, rules: Rules) -> Node:
    """The earliest node at which a marker can still find an entry."""
    node, reach = marker, rules.lookback
    while node.depth:
        if _is_position(node, rules.lookback_unit):
            reach -= 1
        if reach <= 0:
            break
        node = node.parent
    return node


def first_thought(node: Node) -> Node | None:
    """The first thinking block since the user's latest prompt."""
    found, turn = None, node.turn
    while node.depth and node.turn == turn:
        if node.segment.kind == "thinking":
            found = node
        node = node.parent
    return found


def _hidden_head(request: Request) -> bytes:
    """The key for tools and a system prompt that are not logged. No other conversation is known to share them."""
    return request.thread.id.encode() if request.thread else b""


def _is_position(node: Node, unit: str) -> bool:
    """Whether stepping back from this node uses up one position of the lookback."""
    segment, parent = node.segment, node.parent.segment
    if unit == "message":
        return segment.role != "assistant" and parent.role == "assistant"
    return unit == "block" or segment.kind != parent.kind or segment.kind not in _RUN_KINDS


def predicted_writes(route: Route, markers: Markers, token_map: TokenMap, read: int) -> tuple[int, int]:
    """All tokens written, and those written with the longer lifetime."""
    write = long_write = 0
    for node, seconds in markers:
        tokens = token_map.at(node.offset)
        if tokens >= route.rules.minimum * _SURELY_SHORT and tokens > read:
            write = tokens - read
            if seconds > (route.rules.lifetime or 0):
                long_write = write
    return write, long_write


def long_part_of(write: int, route: Route, markers: Markers, token_map: TokenMap, read: int) -> int:
    """How much of a reported write had the longer lifetime, which gateways do not say."""
    long = [seconds > (route.rules.lifetime or 0) for _, seconds in markers]
    if not any(long):
        return 0
    return write if all(long) else min(write, predicted_writes(route, markers, token_map, read)[1])


def store(served: CacheResult) -> None:
    """Refresh the entry that was read, and refresh or write one at each marker."""
    request, markers = served.request, served.markers
    usage, cached = request.usage, served.read + served.write
    # Without a write count, usage does not say where the last entry ends.
    measured = usage is not None and usage.write is not None and usage.read is not None and not usage.summed
    if not markers or (measured and not cached):
        return
    if served.read and (hit := served.predicted_node) is not None:
        entry = served.route.entries[hit.segment.part][hit.key or _hidden_head(request)]
        entry.used = request.time
        if served.as_predicted and measured:
            # Usage gives no size for an inner marker until a request reads up to it.
            entry.tokens, entry.exact = served.read, True
    last = markers[-1][0]
    for node, seconds in markers:
        lifetime = seconds if request.markers_logged else served.lifetime or seconds
        _write(served, node, lifetime, cached if measured and node is last else None)


def keep_head_alive(served: CacheResult) -> None:
    """Refresh the head's entry, for the last of some requests that would each have done so in time."""
    head = served.request.head.tip
    if entry := served.route.entries[head.segment.part].get(head.key or _hidden_head(served.request)):
        entry.used = served.request.time


def _write(served: CacheResult, node: Node, lifetime: int, reported: int | None) -> None:
    request, now = served.request, served.request.time
    table, key = served.route.entries[node.segment.part], node.key or _hidden_head(request)
    entry = table.get(key)
    if entry is not None and entry.alive(now):
        entry.used = now
        if lifetime > entry.lifetime:
            entry.lifetime = lifetime
        if reported is not None:
            entry.tokens, entry.exact = reported, True
        return
    if reported is not None:
        tokens, exact = reported, True
    elif entry is not None and entry.exact:
        # An entry that expired and is written again has the size that it had.
        tokens, exact = entry.tokens, True
    else:
        tokens, exact = served.token_map.at(node.offset), False
    if reported is not None or tokens >= served.route.rules.minimum * _SURELY_SHORT:
        table[key] = Entry(tokens, exact, ready_at(request, entry), now, lifetime)


def ready_at(request: Request, replaced: Entry | None) -> float:
    """When an entry that this request writes can be read. Of requests that write it at once, the fastest counts."""
    if request.time is None:
        return -inf
    ready = request.time + request.first_byte
    return min(ready, replaced.ready) if replaced is not None and replaced.ready > request.time else ready


def unreached(served: CacheResult, previous: CacheResult) -> int:
    """The size of the previous request's deepest entry that is intact and alive, but out of every marker's reach."""
    reached = served.predicted_node.depth if served.predicted_node else 0
    for node, _ in reversed(previous.markers):
        entry = served.route.entries[node.segment.part].get(node.key)
        if entry is None or not entry.alive(served.request.time) or not reached < node.depth <= served.shared.depth:
            continue
        if not (served.route.strips and node.turn != served.tip.turn and first_thought(node)):
            return entry.tokens
    return 0
