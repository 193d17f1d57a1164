"""Automatic caches and local servers: any prefix of tokens seen before is served, rounded down to a step."""

from collections.abc import Iterator
from math import inf

from inspector.tracker.cache.marker_cache import ready_at
from inspector.tracker.cache.result import CacheResult, Prediction
from inspector.tracker.cache.routes import Entry, Route
from inspector.tracker.cache.rules import Rules
from inspector.tracker.edits import unchanged_bytes
from inspector.tracker.prompt import DigestMemo, Node, Request

# Only a branch reads an entry far back in what was sent before, and each pause would otherwise cost the whole chain.
_OLD_SEGMENTS_CACHED = 1000
# An edit gives every later segment a new key. Only those at either end get entries, as branches part there.
_REKEYED_SEGMENTS_CACHED = 24


def _entry_points(request: Request, tip: Node, shared: Node, previous: CacheResult | None) -> Iterator[Node]:
    """From the end: what is new, the last of what was sent before, and the head."""
    node, head = tip, request.head.tip
    if previous is not None and shared.depth < previous.tip.depth:
        opening = max(shared.depth, head.depth) + _REKEYED_SEGMENTS_CACHED
        while node.depth > max(opening, tip.depth - _REKEYED_SEGMENTS_CACHED):
            yield node
            node = node.parent
        node = node.up_to(opening)
    skip_from = shared.depth - _OLD_SEGMENTS_CACHED
    while node.depth:
        yield node
        node = head if head.depth < node.depth == skip_from else node.parent


def predict(
    request: Request, route: Route, tip: Node, shared: Node, same_bytes: int, previous: CacheResult | None
) -> Prediction:
    """The longest prefix that is still held. The first `same_bytes` are as in the previous request."""
    rules = route.rules
    tokens = offset = 0
    # The previous request refreshed all of its prefix, so stored entries matter only beyond what it shares.
    if previous is not None and not rules.whole_requests and _left_warm(previous, request, route):
        settings_differ = previous.route.entries["messages"] is not route.entries["messages"]
        offset = min(same_bytes, request.head.tip.offset) if settings_differ else same_bytes
        tokens = previous.token_map.at(offset)
    for node in _entry_points(request, tip, shared, previous):
        if node.offset <= offset:
            break
        part = node.segment.part
        entry = route.entries[part].get(node.key)
        if entry is not None and entry.alive(request.time) and not (rules.system_first and part == "tools"):
            tokens, offset = max(tokens, entry.tokens), node.offset
            break
    return Prediction(rounded_read(rules, tokens, (tip.offset - offset) / rules.bytes_per_token), offset, exact=False)


def rounded_read(rules: Rules, tokens: int, following: float) -> int:
    """What is served of a matching prefix of `tokens`, where `following` more come after it."""
    if rules.kind == "local" and not following:
        # The last token is always computed, to start the reply from.
        tokens -= 1
    if following < rules.held_back:
        tokens -= rules.held_back
    tokens -= (tokens - rules.phase) % rules.step
    return tokens if tokens >= max(rules.minimum, 1) else 0


def _held_for(rules: Rules) -> float:
    return rules.usual_lifetime or rules.lifetime or inf


def _left_warm(previous: CacheResult, request: Request, route: Route) -> bool:
    then = max(request.warmed_at or 0, previous.request.time or 0)
    in_time = not then or request.time is None or request.time - then <= _held_for(route.rules)
    return in_time and previous.route.entries["tools"] is route.entries["tools"]


def shared_bytes(previous: CacheResult | None, tip: Node, shared: Node, route: Route, memo: DigestMemo) -> int:
    """The bytes that both prompts open with, in the order rendered."""
    if previous is None or shared.depth == previous.tip.depth:
        return shared.offset
    start = shared.offset
    old, new = ([chain.up_to(shared.depth + 1)] if chain.depth > shared.depth else [] for chain in (previous.tip, tip))
    if route.rules.system_first and any(node.segment.part != "messages" for node in (*old, *new)):
        start = 0
        old, new = system_first(previous.tip), system_first(tip)
    for was, now in zip(old, new, strict=False):
        if was.segment.digest != now.segment.digest:
            return start + unchanged_bytes(was.segment, now.segment, memo).start
        start += now.segment.size
    return start


def system_first(tip: Node) -> list[Node]:
    """A chain in the order of most chat templates."""
    return sorted(tip.after(0), key=lambda node: node.segment.part != "system")


def store(served: CacheResult, previous: CacheResult | None) -> None:
    """Write an entry at each new segment, and refresh the deepest one that is there."""
    request, rules, entries = served.request, served.route.rules, served.route.entries
    if rules.kind == "local" and previous is not None and previous.route is served.route:
        # A slot holds one branch, so what the conversation left behind is overwritten.
        for node in previous.tip.after(served.shared.depth):
            entries[node.segment.part].pop(node.key, None)
    now, lifetime = request.time, _held_for(rules)
    token_map = served.token_map
    for node in _entry_points(request, served.tip, served.shared, previous):
        table = entries[node.segment.part]
        known = table.get(node.key)
        if known is not None and known.alive(now):
            known.used = now
            if node is served.tip:
                known.tokens = token_map.at(node.offset)
            break
        token_map = token_map.covering(node.offset)
        table[node.key] = Entry(token_map.at(node.offset), False, ready_at(request, known), now, lifetime)
        if rules.whole_requests:
            break
