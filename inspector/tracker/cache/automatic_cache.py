"""Automatic caches and local servers: any prefix of tokens seen before is served, rounded down to a step."""

from collections.abc import Iterator
from math import inf

from inspector.tracker.cache.result import CacheResult
from inspector.tracker.cache.routes import Entry, Route
from inspector.tracker.edits import unchanged_bytes
from inspector.tracker.prompt import DigestMemo, Node, Request

# Only a branch reads an entry far back in what was sent before, and each pause would otherwise cost the whole chain.
_OLD_SEGMENTS_CACHED = 1000


def _entry_points(request: Request, tip: Node, shared: Node) -> Iterator[Node]:
    """From the end: what is new, the last of what was sent before, and the head."""
    node, head, cut = tip, request.head.tip, shared.depth - _OLD_SEGMENTS_CACHED
    while node.depth:
        yield node
        node = head if head.depth < node.depth == cut else node.parent


def longest_prefix(
    request: Request, route: Route, tip: Node, shared: Node, same: int, previous: CacheResult | None
) -> tuple[int, int]:
    """The tokens predicted to be read, and the byte at which they end. `same` bytes are as in the previous request."""
    rules, now = route.rules, request.time
    tokens = offset = 0
    # The previous request refreshed all of its prefix, so stored entries matter only beyond what it shares.
    continues = previous is not None and not rules.whole_requests and _left_warm(previous, request, route)
    if previous is not None and continues:
        settings_differ = previous.route.entries["messages"] is not route.entries["messages"]
        offset = min(same, request.head.tip.offset) if settings_differ else same
        tokens = previous.token_map.at(offset)
    for node in _entry_points(request, tip, shared):
        if continues and node.offset <= offset:
            break
        entry = route.entries[node.segment.part].get(node.key)
        if entry is not None and entry.alive(now) and not (rules.system_first and node.segment.part == "tools"):
            tokens, offset = max(tokens, entry.tokens), node.offset
            break
    if rules.kind == "local" and offset == tip.offset:
        # The last token is always computed, to start the reply from.
        tokens -= 1
    if rules.held_back and (tip.offset - offset) / rules.bytes_per_token < rules.held_back:
        tokens -= rules.held_back
    tokens -= (tokens - rules.phase) % rules.step
    return (tokens if tokens >= max(rules.minimum, 1) else 0), offset


def _left_warm(previous: CacheResult, request: Request, route: Route) -> bool:
    then = max(request.warmed_at or 0, previous.request.time or 0)
    lifetime = route.rules.usual_lifetime or route.rules.lifetime or inf
    in_time = not then or request.time is None or request.time - then <= lifetime
    return in_time and previous.route.entries["tools"] is route.entries["tools"]


def shared_bytes(previous: CacheResult, tip: Node, shared: Node, route: Route, memo: DigestMemo) -> int:
    """The bytes that both prompts open with, in the order rendered."""
    if shared.depth == previous.tip.depth:
        return shared.offset
    start, old, new = shared.offset, previous.tip.after(shared.depth), tip.after(shared.depth)
    if route.rules.system_first and any(nodes and nodes[0].segment.part != "messages" for nodes in (old, new)):
        start, old, new = 0, system_first(previous.tip), system_first(tip)
    for was, now in zip(old, new, strict=False):
        if was.segment.digest != now.segment.digest:
            return start + unchanged_bytes(was.segment, now.segment, memo).start
        start += now.segment.size
    return start


def system_first(tip: Node) -> list[Node]:
    """A chain in the order of most chat templates."""
    return sorted(tip.after(0), key=lambda node: node.segment.part != "system")


def store(served: CacheResult, previous: CacheResult | None) -> None:
    rules, entries, now = served.route.rules, served.route.entries, served.request.time
    if rules.kind == "local" and previous is not None and previous.route is served.route:
        # A slot holds one branch, so what the conversation left behind is overwritten.
        for node in previous.tip.after(served.shared.depth):
            entries[node.segment.part].pop(node.key, None)
    lifetime = rules.usual_lifetime or rules.lifetime or inf
    ready = -inf if now is None else now + served.request.first_byte
    token_map = served.token_map
    for node in _entry_points(served.request, served.tip, served.shared):
        table = entries[node.segment.part]
        known = table.get(node.key)
        if known is not None and known.alive(now):
            known.used = now
            if node is served.tip:
                known.tokens = token_map.at(node.offset)
            break
        token_map = token_map.covering(node.offset)
        table[node.key] = Entry(token_map.at(node.offset), False, ready, now, lifetime)
        if rules.whole_requests:
            break
