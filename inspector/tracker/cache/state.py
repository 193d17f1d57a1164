"""Whether a request could be cached at all, and whether what it left is still there."""

from inspector.tracker.cache.result import CacheResult
from inspector.tracker.cache.rules import Rules
from inspector.tracker.prompt import Request


def never_marked(served: CacheResult) -> bool:
    """Whether nothing was cached for want of a marker. A model that is unknown is judged by the API it is sent to."""
    request, rules = served.request, served.route.rules
    if served.write or served.markers:
        return False
    if rules.kind == "marker":
        return not served.read
    return lacks_its_apis_markers(request, rules) and request.usage is not None and not request.usage.read


def lacks_its_apis_markers(request: Request, rules: Rules) -> bool:
    """Whether an unknown model got no marker, on an API that caches only up to them."""
    return rules.family == "other" and request.takes_markers and request.markers_logged and not sends_markers(request)


def sends_markers(request: Request) -> bool:
    return bool(request.head.markers or request.history.markers or request.automatic_marker is not None)


def too_short(served: CacheResult) -> bool:
    """Whether nothing was cached because the prefix to cache is under the model's minimum."""
    if served.read or served.write:
        return False
    cacheable = served.token_map.at(served.markers[-1][0].offset) if served.markers else served.prompt
    return cacheable < served.route.rules.minimum


def usual_lifetime(served: CacheResult) -> int | None:
    """The seconds after which its entries are gone: as promised, or else as is usual. None if they stay."""
    rules = served.route.rules
    return served.lifetime if rules.promised else rules.usual_lifetime or served.lifetime


def is_cold(served: CacheResult, later: Request) -> bool:
    """Whether its entries had expired by the time of a later request."""
    lifetime, then = usual_lifetime(served), served.request.time
    return lifetime is not None and then is not None and later.time is not None and later.time - then > lifetime
