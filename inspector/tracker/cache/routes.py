"""Which requests share cache entries: the same model, host and cache key and, tier by tier, the same settings."""

from msgspec import Struct

from inspector.tracker.cache.prices import PriceList
from inspector.tracker.cache.rules import RuleBook, Rules, model_name
from inspector.tracker.prompt import CITATIONS, IMAGES, Part, Request, lifetime

_SWEEP_EVERY = 2000
# Lines come out of time order, so an expired entry is kept this much longer.
_GRACE = 3600


class Entry(Struct, gc=False):
    tokens: int
    exact: bool
    ready: float
    used: float | None
    lifetime: float

    def alive(self, now: float | None) -> bool:
        return now is None or self.used is None or self.ready <= now <= self.used + self.lifetime


Entries = dict[bytes, Entry]


class Route(Struct, frozen=True, eq=False):
    rules: Rules
    prices: PriceList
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
    def __init__(self, rules: RuleBook) -> None:
        self._rules = rules
        self._routes: dict[tuple[object, ...], Route] = {}
        self._tiers: dict[tuple[object, ...], Entries] = {}
        self._until_sweep = _SWEEP_EVERY

    def of(self, request: Request) -> Route:
        key = request.model, request.host, request.cache_key, request.settings, request.history.features, request.local
        return self._routes.get(key) or self._routes.setdefault(key, self._make(request))

    def _make(self, request: Request) -> Route:
        rules = self._rules.rules(request.model, request.host, request.local)
        settings = dict(request.settings)
        if settings.get("effort") == rules.default_effort:
            del settings["effort"]
        for name, feature in (("images", IMAGES), ("citations", CITATIONS)):
            if request.history.features & feature and name in (*rules.system_settings, *rules.message_settings):
                settings[name] = "present"
        scope = model_name(request.model), request.host, request.cache_key if rules.keyed else ""
        tiers: dict[Part, tuple[str, ...]] = {
            "tools": rules.tool_settings,
            "system": rules.system_settings,
            "messages": rules.message_settings,
        }
        entries, key = {}, tuple[object, ...](scope)
        for part, names in tiers.items():
            key += (part, *map(settings.get, names))
            entries[part] = self._tiers.setdefault(key, {})
        return Route(
            rules=rules,
            prices=PriceList(request.model, request.host, rules, settings.get("speed") == "fast"),
            scope=scope,
            settings=settings,
            entries=entries,
            lifetime=lifetime({"ttl": settings.get("cache_lifetime")}) or rules.lifetime or 0,
            implicit=rules.implicit and "cache_mode" not in settings,
            strips=rules.strips_thinking and "keep_thinking" not in settings,
        )

    def forget_expired(self, now: float | None) -> None:
        """Now and then, at a cost in proportion to the requests in between."""
        self._until_sweep -= 1
        if self._until_sweep > 0 or now is None:
            return
        for entries in self._tiers.values():
            for key in [key for key, e in entries.items() if e.used and e.used + e.lifetime + _GRACE < now]:
                del entries[key]
        self._until_sweep = max(_SWEEP_EVERY, len(self._tiers) + sum(map(len, self._tiers.values())) // 10)
