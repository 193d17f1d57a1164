"""One request as the provider's cache saw it."""

from msgspec import Struct

from inspector.tracker.cache.routes import Route
from inspector.tracker.cache.token_map import TokenMap
from inspector.tracker.prompt import Node, Request

Markers = list[tuple[Node, int]]
"""Marked nodes with their lifetimes, in order."""


class Prediction(Struct, frozen=True, gc=False):
    """The read that earlier requests lead one to expect."""

    tokens: int
    offset: int
    """The byte at which it ends."""
    exact: bool
    node: Node | None = None
    """The entry, in a marker cache."""


class CacheResult(Struct, frozen=True, eq=False, gc=False):
    """A request with its chain, and what the cache read and wrote of it."""

    request: Request
    route: Route
    tip: Node
    shared: Node
    """The last node that the previous request had too."""
    markers: Markers
    lifetime: int | None
    """Of the entry at its end."""
    token_map: TokenMap
    predicted: int
    predicted_exactly: bool
    predicted_node: Node | None
    """The entry that a marker cache is predicted to read."""
    as_predicted: bool
    """The read is the prediction, give or take the error of an estimated size."""
    prompt: int
    read: int
    write: int
    long_write: int
    """These four are as reported, or else as predicted."""

    @property
    def cost(self) -> float | None:
        """Of the input, in dollars. None for a model without a price."""
        prices, usage, time = self.route.prices, self.request.usage, self.request.time
        rates = prices.rates(time, self.prompt)
        if rates is None:
            return None
        cost = rates.cost(self.prompt, self.read, self.write, self.long_write)
        if usage is not None and usage.extra_passes:
            cost += prices.extra_input_cost(usage, time)
        return cost

    @property
    def output_cost(self) -> float | None:
        return self.route.prices.output_cost(self.request.usage, self.request.time)

    @property
    def expires_at(self) -> float | None:
        """When its entry goes unless it is read. None where nothing was cached or no lifetime is promised."""
        if not (self.route.rules.promised and self.read + self.write and self.lifetime) or self.request.failed:
            return None
        return None if self.request.time is None else self.request.time + self.lifetime

    @property
    def at_risk_usd(self) -> float | None:
        """The extra that the next request pays if the entry expires first."""
        rates = self.route.prices.rates(self.request.time, self.prompt)
        cached = self.read + self.write
        is_long = (self.lifetime or 0) > (self.route.rules.lifetime or 0)
        return None if rates is None else rates.extra(cached, cached, cached if is_long else 0)
