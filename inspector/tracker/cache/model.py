"""The provider's cache: what it is predicted to serve, set beside what it reported.

A prediction reads only what earlier requests reported. It is a lower bound, since a cache may be warm from elsewhere.
"""

from inspector.tracker.cache import automatic_cache, marker_cache
from inspector.tracker.cache.result import CacheResult, Prediction
from inspector.tracker.cache.routes import Routes
from inspector.tracker.cache.rules import RuleBook, Rules
from inspector.tracker.cache.state import lacks_its_apis_markers
from inspector.tracker.cache.token_map import TokenMap
from inspector.tracker.prompt import ROOT, DigestMemo, Node, Request

# How far off an interpolated size can be, as a share of its distance from the nearest reported count.
_ESTIMATE_ERROR = 0.3


class CacheModel:
    """The caches behind one log."""

    def __init__(self, rules: RuleBook, memo: DigestMemo) -> None:
        self._routes = Routes(rules)
        self._memo = memo

    def serve(self, request: Request, tip: Node, previous: CacheResult | None) -> CacheResult:
        """Work out what the cache does for a request, and leave the cache as it is."""
        route = self._routes.of(request)
        rules, usage = route.rules, request.usage
        shared = _shared(request, tip, previous)
        if rules.kind == "marker":
            same_bytes = shared.offset
            markers = marker_cache.markers_of(request, route, tip, previous)
            predicted = marker_cache.predict(request, route, markers)
        else:
            same_bytes = automatic_cache.shared_bytes(previous, tip, shared, route, self._memo)
            markers = []
            predicted = automatic_cache.predict(request, route, tip, shared, same_bytes, previous)

        token_map = _token_map(request, tip, rules, previous, same_bytes)
        prompt = max(token_map.at(tip.offset), predicted.tokens) if usage is None else usage.prompt
        lifetime = markers[-1][1] if markers else rules.lifetime
        as_predicted = True
        if usage is None or usage.read is None:
            read = 0 if usage and lacks_its_apis_markers(request, rules) else min(predicted.tokens, prompt)
            write, long_write = marker_cache.predicted_writes(route, markers, token_map, read)
        else:
            read = min(usage.read, prompt)
            write = usage.write or 0
            long_write = min(usage.long_write, write)
            if write and markers and not request.markers_logged:
                lifetime = rules.long_lifetime if long_write else rules.lifetime
            elif write and markers and not usage.lifetimes_reported:
                long_write = marker_cache.long_part_of(write, route, markers, token_map, read)
            if read != predicted.tokens:
                estimated_from = previous.token_map if previous and predicted.offset <= same_bytes else token_map
                as_predicted = not usage.summed and _within_error(read, predicted, estimated_from, rules)
                if as_predicted and rules.step == 1:
                    token_map = token_map.corrected(predicted.offset, read)
            if write and markers and markers[-1][0] is not tip and request.markers_logged and not usage.summed:
                # What was read and written ends at the last marker.
                token_map = token_map.corrected(markers[-1][0].offset, read + write)
        return CacheResult(
            request=request,
            route=route,
            tip=tip,
            shared=shared,
            markers=markers,
            lifetime=lifetime,
            token_map=token_map,
            predicted=predicted.tokens,
            predicted_exactly=predicted.exact,
            predicted_node=predicted.node,
            as_predicted=as_predicted,
            prompt=prompt,
            read=read,
            write=write,
            long_write=long_write,
        )

    def store(self, served: CacheResult, previous: CacheResult | None) -> None:
        """Write and refresh the entries of a request that was answered."""
        if served.route.rules.kind == "marker":
            marker_cache.store(served)
        else:
            automatic_cache.store(served, previous)
        if previous is not None and served.shared.depth < previous.tip.depth:
            previous.request.history.unchain(previous.request.head.tip, served.shared.depth)
        self._routes.forget_expired(served.request.time)

    def count_appends(self, run: list[CacheResult]) -> None:
        """Take note of the requests that an `AppendRun` has served and stored."""
        self._routes.forget_expired(run[-1].request.time, len(run))


def _shared(request: Request, tip: Node, previous: CacheResult | None) -> Node:
    if previous is None:
        return ROOT
    head, old_head = request.head.tip, previous.request.head.tip
    if head is not old_head and (shared := head.shared_with(old_head)).depth < min(head.depth, old_head.depth):
        # The messages need not be walked.
        return shared
    return tip.shared_with(previous.tip)


def _token_map(request: Request, tip: Node, rules: Rules, previous: CacheResult | None, same_bytes: int) -> TokenMap:
    """What the previous request's map says of the bytes that both share, with this prompt's reported size."""
    usage = request.usage
    measured = None if usage is None or usage.summed else usage.prompt
    if previous is not None:
        token_map = previous.token_map.truncated(same_bytes)
    elif measured is not None and not request.head.logged:
        token_map = TokenMap.with_hidden_head(tip.offset, measured, rules.bytes_per_token)
    else:
        token_map = TokenMap.empty(rules.bytes_per_token)
    return token_map if measured is None else token_map.with_count(tip.offset, measured)


def _within_error(read: int, predicted: Prediction, token_map: TokenMap, rules: Rules) -> bool:
    """Whether a read differs from the prediction only because the size of that prefix was an estimate."""
    if predicted.exact or not read or not predicted.tokens:
        return False
    if predicted.node is ROOT and read < predicted.tokens:
        # What is not logged may lie in the head or in the first message, so any smaller read can be the head.
        return True
    distance: float = token_map.uncertainty(predicted.offset)
    if predicted.node is not None:
        # A marker cache reads up to an entry and nowhere else, so a nearby read can only be that entry.
        distance = max(distance, predicted.tokens / 2)
    return abs(read - predicted.tokens) <= distance * _ESTIMATE_ERROR + rules.step - 1
