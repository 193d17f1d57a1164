"""Marker caches: an entry exists only where a marker wrote it, and a marker looks only so far back."""

from math import inf

from inspector.tracker.cache.result import CacheResult, Markers
from inspector.tracker.cache.routes import Entry, Route
from inspector.tracker.cache.rules import Rules
from inspector.tracker.cache.token_map import TokenMap
from inspector.tracker.prompt import Node, Request

# A size near the minimum is only an estimate, so it must fall well short to count as too short.
_SURELY_SHORT = 0.8
_RUN_KINDS = ("tool_use", "tool_result")


def markers_of(request: Request, route: Route, tip: Node, previous: CacheResult | None) -> Markers:
    default, head = route.lifetime, request.head
    if not request.markers_logged:
        lifetime = (previous.lifetime if previous and previous.route.rules is route.rules else None) or default
        usage = request.usage
        if usage is not None and usage.read is None and usage.long_write:
            lifetime = route.rules.long_lifetime or default
        return [(head.tip, lifetime), (tip, lifetime)]
    depths = [(head.tip.depth + count, seconds) for count, seconds in request.history.markers]
    if request.markers:
        depths = sorted([*depths, *request.markers])
    markers, node = [], tip
    for depth, seconds in reversed(depths):
        node = (head.tip if depth <= head.tip.depth else node).up_to(depth)
        if node.depth or not head.logged:
            markers.append((node, seconds or default))
    markers += [(node, seconds or default) for node, seconds in reversed(head.markers)]
    markers.reverse()
    if request.automatic_marker is not None or route.implicit:
        node = tip
        while node.depth and (node.segment.kind == "thinking" or (route.implicit and node.segment.role == "assistant")):
            node = node.parent
        if node.depth and not (markers and markers[-1][0].depth >= node.depth):
            markers.append((node, request.automatic_marker or default))
    return markers


def deepest_entry(request: Request, route: Route, markers: Markers) -> tuple[Node, Entry] | None:
    now, entries, logged = request.time, route.entries, request.markers_logged
    if request.warmed_at is not None and now is not None and markers and now - request.warmed_at <= markers[-1][1]:
        now = None
    best, floor = None, -1
    for node, _ in reversed(markers):
        # A marker that is not logged may stand anywhere after the latest entry, so the lookback counts from there.
        reach, counting = route.rules.lookback, logged
        while reach > 0 and node.depth > floor:
            if (entry := entries[node.segment.part].get(node.key or _hidden_head(request))) is not None:
                counting = True
                if entry.alive(now):
                    thought = first_thought(node) if route.strips and node.turn != markers[-1][0].turn else None
                    if thought is None:
                        best, floor = (node, entry), node.depth
                        break
                    # Its turn has ended, so the server no longer renders its thinking, and nothing after that matches.
                    reach -= (node.depth - thought.depth) * logged
                    node = thought
            if not node.depth:
                break
            if counting:
                reach -= _is_position(node, route.rules.lookback_unit)
            node = node.parent
    return best


def earliest_reached(marker: Node, rules: Rules) -> Node:
    """The earliest node at which a marker can still find an entry."""
    node, reach = marker, rules.lookback
    while node.depth and (reach := reach - _is_position(node, rules.lookback_unit)) > 0:
        node = node.parent
    return node


def first_thought(node: Node) -> Node | None:
    """The first thinking block since the user's latest prompt."""
    found, turn = None, node.turn
    while node.depth and node.turn == turn:
        found = node if node.segment.kind == "thinking" else found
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
        if (tokens := token_map.at(node.offset)) >= route.rules.minimum * _SURELY_SHORT and tokens > read:
            write = tokens - read
            long_write = write if seconds > (route.rules.lifetime or 0) else long_write
    return write, long_write


def store(served: CacheResult) -> None:
    request, route, markers = served.request, served.route, served.markers
    usage, now, cached = request.usage, request.time, served.read + served.write
    # Without a write count, usage does not say where the last entry ends.
    measured = usage is not None and usage.write is not None and usage.read is not None and not usage.summed
    if not markers or (measured and not cached):
        return
    if served.read and (hit := served.predicted_node) is not None:
        read = route.entries[hit.segment.part][hit.key or _hidden_head(request)]
        read.used = now
        if served.as_predicted and measured:
            # Usage gives no size for an inner marker until a request reads up to it.
            read.tokens, read.exact = served.read, True
    last = markers[-1][0]
    for node, seconds in markers:
        table, key = route.entries[node.segment.part], node.key or _hidden_head(request)
        entry, pinned = table.get(key), measured and node is last
        if not request.markers_logged:
            seconds = served.lifetime or seconds
        if entry is not None and entry.alive(now):
            entry.used = now
            if seconds > entry.lifetime:
                entry.lifetime = seconds
            if pinned:
                entry.tokens, entry.exact = cached, True
            continue
        # An entry that expired and is written again has the size that it had.
        tokens = cached if pinned else entry.tokens if entry and entry.exact else served.token_map.at(node.offset)
        if pinned or tokens >= route.rules.minimum * _SURELY_SHORT:
            ready = -inf if now is None else now + request.first_byte
            table[key] = Entry(tokens, pinned or bool(entry and entry.exact), ready, now, seconds)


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
