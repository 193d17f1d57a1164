"""Which requests share cache entries: the same model, host and cache key and, tier by tier, the same settings."""

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.cache.prices import Prices, Terms, prices_of
from inspector.tracker.cache.rules import Deployment, RuleBook, Rules, model_name
from inspector.tracker.prompt import CITATIONS, IMAGES, Part, Request, lifetime

_SWEEP_EVERY = 2000
# Lines come out of time order, so an expired entry is kept this much longer.
_GRACE = 3600


class Entry(Struct, gc=False):
    """A prefix that the cache holds."""

    tokens: int
    exact: bool
    ready: float
    used: float | None
    lifetime: float

    def alive(self, now: float | None) -> bool:
        return now is None or self.used is None or self.ready <= now <= self.used + self.lifetime


Entries = dict[bytes, Entry]


class Route(Struct, frozen=True, eq=False):
    """The cache that a request goes to: its rules, its prices and its entries."""

    rules: Rules
    prices: Prices
    scope: tuple[str, str, str]
    """Model, host and cache key."""
    settings: dict[str, str]
    """Without those spelled out at their default."""
    entries: dict[Part, Entries]
    lifetime: int
    """Of a marker that names none."""
    implicit: bool
    """The provider marks the last input by itself."""
    strips: bool
    """The provider drops earlier thinking at each new user turn."""

    def __repr__(self) -> str:
        return f"Route({self.scope[0]!r}, {self.rules.kind})"


class Routes:
    """The routes of one log, made as requests need them."""

    def __init__(self, rules: RuleBook) -> None:
        self._rules = rules
        self._routes: dict[tuple[object, ...], Route] = {}
        self._tiers: dict[tuple[object, ...], Entries] = {}
        self._until_sweep = _SWEEP_EVERY

    def of(self, request: Request) -> Route:
        history = request.history
        marked = bool(history.markers or request.head.markers or request.markers)
        server = request.model, request.host, request.local, request.provider
        key = server, request.cache_key, request.settings, history.features, marked
        return self._routes.get(key) or self._routes.setdefault(key, self._make(request, marked))

    def _make(self, request: Request, marked: bool) -> Route:
        deployment = Deployment(request.model, request.host, request.local, request.provider)
        settings = dict(request.settings)
        rules = self._rules_for(deployment, settings, marked)
        if settings.get("effort") == rules.default_effort:
            del settings["effort"]
        # Content that counts as a setting, where the rules list it.
        for name, feature in (("images", IMAGES), ("citations", CITATIONS)):
            if request.history.features & feature and name in (*rules.system_settings, *rules.message_settings):
                settings[name] = "present"
        scope = model_name(request.model), request.host, request.cache_key if rules.keyed else ""
        return Route(
            rules=rules,
            prices=prices_of(self._rules, deployment, Terms(*(settings.get(name, "") for name in Terms._fields))),
            scope=scope,
            settings=settings,
            entries=self._entries(scope, rules, settings),
            lifetime=lifetime({"ttl": settings.get("cache_lifetime")}) or rules.lifetime or 0,
            implicit=rules.implicit and "cache_mode" not in settings,
            strips=rules.strips_thinking and "keep_thinking" not in settings,
        )

    def _rules_for(self, deployment: Deployment, settings: dict[str, str], marked: bool) -> Rules:
        """Some providers have two caches, and each request chooses."""
        rules = self._rules.rules(*deployment)
        if settings.get("cache_mode") == "stored":
            return self._rules.family("stored")
        if marked and rules.honours_markers and rules.kind == "automatic":
            return replace(self._rules.family("marked"), assumed=rules.assumed)
        if settings.get("cache_mode") == "explicit" and rules.implicit:
            # Only the markers that are sent are looked up.
            return replace(rules, lookback=1, lookback_unit="block")
        if settings.get("cache_retention") == "in_memory" and rules.memory_lifetime:
            return replace(rules, usual_lifetime=rules.memory_lifetime)
        return rules

    def _entries(self, scope: tuple[str, ...], rules: Rules, settings: dict[str, str]) -> dict[Part, Entries]:
        """Each part's entries, shared with every route that has the same settings up to that part."""
        invalidating: dict[Part, tuple[str, ...]] = {
            "tools": rules.tool_settings,
            "system": rules.system_settings,
            "messages": rules.message_settings,
        }
        entries = {}
        key: tuple[object, ...] = (*scope, rules.kind)
        for part, names in invalidating.items():
            key += (part, *map(settings.get, names))
            entries[part] = self._tiers.setdefault(key, {})
        return entries

    def forget_expired(self, now: float | None, requests: int = 1) -> None:
        """Now and then, at a cost in proportion to the requests in between."""
        self._until_sweep -= requests
        if self._until_sweep > 0 or now is None:
            return
        for entries in self._tiers.values():
            for key in [key for key, e in entries.items() if e.used and e.used + e.lifetime + _GRACE < now]:
                del entries[key]
        self._until_sweep = max(_SWEEP_EVERY, len(self._tiers) + sum(map(len, self._tiers.values())) // 10)
