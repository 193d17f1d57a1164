"""The provider's cache: what it is predicted to serve, set beside what it reported.

A prediction reads only what earlier requests reported. It is a lower bound, since a cache may be warm from elsewhere.
"""

from inspector.tracker.cache import automatic_cache, marker_cache
from inspector.tracker.cache.result import CacheResult, Markers
from inspector.tracker.cache.routes import Routes
from inspector.tracker.cache.rules import RuleBook
from inspector.tracker.cache.token_map import TokenMap
from inspector.tracker.prompt import ROOT, DigestMemo, Node, Request

# How far off an interpolated size can be, as a share of its distance from the nearest reported count.
_ESTIMATE_ERROR = 0.3


class CacheModel:
    """The caches behind one log."""

    def __init__(self, rules: RuleBook, memo: DigestMemo, lifetime: int | None = None) -> None:
        """`lifetime` replaces that of every marker."""
        self._routes = Routes(rules)
        self._memo, self._lifetime = memo, lifetime

    def serve(self, request: Request, tip: Node, previous: CacheResult | None) -> CacheResult:
        """Work out what the cache does for a request, and leave the cache as it is."""
        route = self._routes.of(request)
        rules, usage = route.rules, request.usage
        if previous is None:
            shared, same, token_map = ROOT, 0, TokenMap(None, 0, 0, True, rules.bytes_per_token)
        else:
            shared = tip.shared_with(previous.tip)
            same = shared.offset
            if rules.kind != "marker":
                same = automatic_cache.shared_bytes(previous, tip, shared, route, self._memo)
            token_map = previous.token_map.truncated(same)

        markers: Markers = []
        node, lifetime, predicted, exactly, offset = None, rules.lifetime, 0, True, 0
        if rules.kind == "marker":
            markers = marker_cache.markers_of(request, route, tip, previous)
            if self._lifetime:
                markers = [(each, self._lifetime) for each, _ in markers]
            if markers:
                lifetime = markers[-1][1]
            if found := marker_cache.deepest_entry(request, route, markers):
                node, entry = found
                predicted, exactly, offset = entry.tokens, entry.exact, node.offset
        else:
            predicted, offset = automatic_cache.longest_prefix(request, route, tip, shared, same, previous)
            exactly = False

        if usage is None:
            prompt = max(token_map.at(tip.offset), predicted)
        else:
            prompt = usage.prompt
            if not usage.summed:
                if previous is None and not request.head.logged:
                    hidden = max(prompt - round(tip.offset / rules.bytes_per_token), 0)
                    token_map = TokenMap(None, 0, hidden, False, rules.bytes_per_token)
                token_map = token_map.with_count(tip.offset, prompt)

        if usage is None or usage.read is None:
            read, as_predicted = min(predicted, prompt), True
            write, long_write = marker_cache.predicted_writes(route, markers, token_map, read)
        else:
            read, write = min(usage.read, prompt), usage.write or 0
            long_write, as_predicted = min(usage.long_write, write), read == predicted
            if write and markers and not request.markers_logged:
                lifetime = rules.long_lifetime if long_write else rules.lifetime
            if not (as_predicted or exactly or usage.summed) and read and predicted:
                distance = (previous.token_map if previous and offset <= same else token_map).uncertainty(offset)
                # A marker cache reads up to an entry and nowhere else, so a nearby read can only be that entry.
                error = max(distance, predicted / 2 if node else 0) * _ESTIMATE_ERROR
                # What is not logged may lie in the head or in the first message, so any smaller read can be the head.
                unlogged_head = node is ROOT and read < predicted
                as_predicted = unlogged_head or abs(read - predicted) <= error + rules.step - 1
                if as_predicted and rules.step == 1:
                    token_map = token_map.corrected(offset, read)
        # Positional, since keywords would double the cost of making it.
        cache = request, route, tip, shared, markers, lifetime, token_map
        return CacheResult(*cache, predicted, exactly, node, as_predicted, prompt, read, write, long_write)

    def store(self, served: CacheResult, previous: CacheResult | None) -> None:
        """Write and refresh the entries of a request that was answered."""
        if served.route.rules.kind == "marker":
            marker_cache.store(served)
        else:
            automatic_cache.store(served, previous)
        if previous is not None and served.shared.depth < previous.tip.depth:
            previous.request.history.unchain(previous.request.head.tip, served.shared.depth)
        self._routes.forget_expired(served.request.time)
