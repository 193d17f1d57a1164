"""The provider's cache: where entries are written, how long they live, and which a request can reach.

A prediction reads only what earlier requests reported. It is a lower bound, since a cache may be warm from elsewhere.
"""

from math import inf

from msgspec import Struct

from inspector.tracker.chain import ROOT, Node
from inspector.tracker.changes import unchanged_bytes
from inspector.tracker.memo import DigestMemo
from inspector.tracker.request import Request
from inspector.tracker.routes import Entry, Route, Routes
from inspector.tracker.rules import RuleBook
from inspector.tracker.tokens import Ruler

# A size near the minimum is only an estimate, so it must fall well short to count as too short.
_SURELY_SHORT = 0.8
_RUN_KINDS = ("tool_use", "tool_result")


class Served(Struct, frozen=True, eq=False):
    """One request as the cache saw it."""

    request: Request
    route: Route
    tip: Node
    shared: Node
    """The last node that the previous request had too."""
    markers: list[tuple[Node, int]]
    """Marked nodes with their lifetimes, in order."""
    ruler: Ruler
    predicted: int
    predicted_exactly: bool
    predicted_node: Node | None
    """The entry that a marker cache is predicted to read."""
    prompt: int
    read: int
    write: int
    long_write: int
    """These four are as reported, or else as predicted."""
    lifetime: int | None
    """Of the entry at its end."""

    @property
    def cost(self) -> float | None:
        rates = self.route.prices.rates(self.request.time, self.prompt)
        return rates and rates.cost(self.prompt, self.read, self.write, self.long_write)


class CacheModel:
    """The caches behind one log."""

    def __init__(self, rules: RuleBook, memo: DigestMemo, lifetime: int | None = None) -> None:
        """`lifetime` replaces that of every marker."""
        self._routes = Routes(rules)
        self._memo, self._lifetime = memo, lifetime

    def serve(self, request: Request, tip: Node, previous: Served | None) -> Served:
        """Work out what the cache does for a request, and leave the cache as it is."""
        route = self._routes.of(request)
        rules, usage = route.rules, request.usage
        if previous is None:
            shared, ruler = ROOT, Ruler(None, 0, 0, True, rules.bytes_per_token)
        else:
            shared = tip.shared_with(previous.tip)
            ruler = previous.ruler.cut(shared.offset)

        node, markers, lifetime = None, [], rules.lifetime
        if rules.kind == "marker":
            markers = _markers(request, route, tip, previous)
            if self._lifetime:
                markers = [(marked, self._lifetime) for marked, _ in markers]
            node, entry = _deepest_marked(request, route, markers)
            predicted, exactly = (entry.tokens, entry.exact) if entry else (0, True)
            lifetime = markers[-1][1] if markers else lifetime
        else:
            predicted, exactly = self._longest_prefix(request, route, tip, shared, previous), False

        if usage is None or usage.summed:
            prompt = usage.prompt if usage else max(ruler.at(tip.offset), predicted)
        else:
            prompt = usage.prompt
            if previous is None and not request.head.logged:
                hidden = max(prompt - round(tip.offset / rules.bytes_per_token), 0)
                ruler = Ruler(None, 0, hidden, False, rules.bytes_per_token)
            ruler = ruler.pin(tip.offset, prompt)

        read = min(predicted, prompt) if usage is None or usage.read is None else usage.read
        write = long_write = 0
        if usage is not None and usage.read is not None:
            write = usage.write or 0
            long_write = min(usage.long_write, write)
            if write and not request.markers_logged:
                lifetime = rules.long_lifetime if long_write else rules.lifetime
        else:
            for marked, seconds in markers:
                if (tokens := ruler.at(marked.offset)) >= rules.minimum * _SURELY_SHORT and tokens > read:
                    write = tokens - read
                    long_write = write if seconds > (rules.lifetime or 0) else long_write
        return Served(
            request,
            route,
            tip,
            shared,
            markers,
            ruler,
            predicted,
            exactly,
            node,
            prompt,
            read,
            write,
            long_write,
            lifetime,
        )

    def store(self, served: Served) -> None:
        """Write and refresh the entries of a request that was answered."""
        if served.route.rules.kind == "marker":
            _store_marked(served)
        else:
            _store_prefixes(served)
        self._routes.forget_expired(served.request.time)

    def _longest_prefix(self, request: Request, route: Route, tip: Node, shared: Node, previous: Served | None) -> int:
        rules, now = route.rules, request.time
        node, tokens = tip, 0
        while node.depth > shared.depth or (node.depth and (previous is None or rules.whole_requests)):
            entry = route.entries[node.segment.part].get(node.key)
            if entry is not None and entry.alive(now):
                break
            node = node.parent
        entry = route.entries[node.segment.part].get(node.key)
        if entry is not None and entry.alive(now) and not (rules.system_first and node.segment.part == "tools"):
            tokens = entry.tokens
        if previous is not None and not rules.whole_requests and _left_warm(previous, request):
            offset = self._shared_bytes(previous, tip, shared, route)
            tokens = max(tokens, previous.ruler.at(offset) if offset >= 0 else 0)
        if rules.kind == "local" and node is tip:
            # The last token is always computed, to start the reply from.
            tokens -= 1
        if rules.held_back and (tip.offset - node.offset) / rules.bytes_per_token < rules.held_back:
            tokens -= rules.held_back
        tokens -= (tokens - rules.phase) % rules.step
        return tokens if tokens >= max(rules.minimum, 1) else 0

    def _shared_bytes(self, previous: Served, tip: Node, shared: Node, route: Route) -> int:
        """The bytes that both prompts open with, in the order rendered; -1 if a setting parts them altogether."""
        old_entries = previous.route.entries
        if old_entries["tools"] is not route.entries["tools"]:
            return -1
        head = previous.request.head.tip
        if old_entries["messages"] is not route.entries["messages"] and shared.depth >= head.depth:
            return head.offset
        if shared.depth == previous.tip.depth:
            return shared.offset
        start, old, new = shared.offset, previous.tip.after(shared.depth), tip.after(shared.depth)
        if route.rules.system_first and any(nodes and nodes[0].segment.part != "messages" for nodes in (old, new)):
            start = 0
            old, new = (sorted(end.after(0), key=lambda n: n.segment.part != "system") for end in (previous.tip, tip))
        for was, now in zip(old, new, strict=False):
            if was.segment.digest != now.segment.digest:
                return start + unchanged_bytes(was.segment, now.segment, self._memo).start
            start += now.segment.size
        return start


def _left_warm(previous: Served, request: Request) -> bool:
    rules, then = previous.route.rules, request.warmed_at or previous.request.time
    lifetime = rules.usual_lifetime or rules.lifetime
    return lifetime is None or then is None or request.time is None or request.time - then <= lifetime


def _markers(request: Request, route: Route, tip: Node, previous: Served | None) -> list[tuple[Node, int]]:
    default, head = route.lifetime, request.head
    if not request.markers_logged:
        lifetime = (previous.lifetime if previous and previous.route.rules is route.rules else None) or default
        if request.usage is not None and request.usage.read is None and request.usage.long_write:
            lifetime = route.rules.long_lifetime or default
        return [(head.tip, lifetime), (tip, lifetime)]
    markers = [(node, seconds or default) for node, seconds in head.markers]
    depths = [(head.tip.depth + count, seconds) for count, seconds in request.history.markers]
    if request.markers:
        depths = sorted([*depths, *request.markers])
    found, node = [], tip
    for depth, seconds in reversed(depths):
        node = (head.tip if depth <= head.tip.depth else node).up_to(depth)
        if node.depth or not head.logged:
            found.append((node, seconds or default))
    markers += reversed(found)
    if request.automatic_marker is not None or route.implicit:
        node = tip
        while node.depth and (node.segment.kind == "thinking" or (route.implicit and node.segment.role == "assistant")):
            node = node.parent
        if node.depth and not (markers and markers[-1][0].depth >= node.depth):
            markers.append((node, request.automatic_marker or default))
    return markers


def _deepest_marked(
    request: Request, route: Route, markers: list[tuple[Node, int]]
) -> tuple[Node | None, Entry | None]:
    rules, now, entries = route.rules, request.time, route.entries
    if request.warmed_at is not None and markers:
        now = None if now is None or now - request.warmed_at <= markers[-1][1] else now
    best: tuple[Node | None, Entry | None] = None, None
    floor = -1
    for marked, _ in reversed(markers):
        node, reach = marked, rules.lookback if request.markers_logged else inf
        while reach and node.depth > floor:
            entry = entries[node.segment.part].get(node.key if node.depth else _hidden_head(request))
            if entry is not None and entry.alive(now) and not (route.strips and _stripped(node, markers[-1][0])):
                best, floor = (node, entry), node.depth
            if not node.depth:
                break
            reach -= _is_position(node, rules.lookback_unit)
            node = node.parent
    return best


def _hidden_head(request: Request) -> bytes:
    """The key for tools and a system prompt that are not logged. No other conversation is known to share them."""
    return request.thread.id.encode() if request.thread else b""


def _is_position(node: Node, unit: str) -> bool:
    """Whether stepping back from this node uses up one position of the lookback."""
    segment, parent = node.segment, node.parent.segment
    if unit == "message":
        return segment.role != "assistant" and parent.role == "assistant"
    return unit == "block" or segment.kind != parent.kind or segment.kind not in _RUN_KINDS


def _stripped(node: Node, tip: Node) -> bool:
    """Whether the entry holds thinking from a turn that has since ended, which the server no longer renders."""
    return node.turn != tip.turn and thought_this_turn(node)


def thought_this_turn(node: Node) -> bool:
    while node.depth and not node.segment.is_prompt:
        if node.segment.kind == "thinking":
            return True
        node = node.parent
    return False


def _store_marked(served: Served) -> None:
    request, rules, entries = served.request, served.route.rules, served.route.entries
    usage, now = request.usage, request.time
    # Without a write count, usage does not say where the last entry ends.
    measured = usage is not None and usage.read is not None and usage.write is not None and not usage.summed
    cached = served.read + served.write
    if measured and not cached:
        return
    last = served.markers[-1][0] if served.markers else None
    written = served.markers
    if (hit := served.predicted_node) is not None and served.read:
        written = [(hit, 0), *written]
    for node, seconds in written:
        table, key = entries[node.segment.part], node.key or _hidden_head(request)
        entry = table.get(key)
        if entry is None or not entry.alive(now):
            tokens = served.ruler.at(node.offset)
            if tokens < rules.minimum * _SURELY_SHORT and not (measured and node is last):
                continue
            ready = -inf if now is None else now + request.first_byte
            entry = table[key] = Entry(tokens, False, ready, now, seconds or served.route.lifetime)
        else:
            entry.used = now
            if seconds > entry.lifetime:
                entry.lifetime = seconds
        if node is last:
            if measured:
                entry.tokens, entry.exact = cached, True
            if not request.markers_logged and served.lifetime:
                entry.lifetime = served.lifetime
        elif node is hit and measured and not entry.exact and abs(served.read - entry.tokens) < entry.tokens / 2:
            # Usage gives no size for an inner marker until a request reads up to it.
            entry.tokens, entry.exact = served.read, True


def _store_prefixes(served: Served) -> None:
    rules, entries, now = served.route.rules, served.route.entries, served.request.time
    lifetime = rules.usual_lifetime or rules.lifetime or inf
    ready = -inf if now is None else now + served.request.first_byte
    node, ruler = served.tip, served.ruler
    while node.depth:
        table = entries[node.segment.part]
        known = table.get(node.key)
        if known is not None and known.alive(now) and node is not served.tip:
            known.used = now
            break
        ruler = ruler.covering(node.offset)
        table[node.key] = Entry(ruler.at(node.offset), False, known.ready if known else ready, now, lifetime)
        if rules.whole_requests:
            break
        node = node.parent


def unreached(served: Served, previous: Served) -> int:
    """The size of the previous request's deepest entry that is intact and alive, but out of every marker's reach."""
    reached = served.predicted_node.depth if served.predicted_node else 0
    for node, _ in reversed(previous.markers):
        entry = served.route.entries[node.segment.part].get(node.key)
        usable = entry is not None and entry.alive(served.request.time) and reached < node.depth <= served.shared.depth
        if entry is not None and usable and not (served.route.strips and _stripped(node, served.tip)):
            return entry.tokens
    return 0
