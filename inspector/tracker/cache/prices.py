"""API prices of input tokens, offline, at the date of a request."""

from bisect import bisect_left
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from inspector.tracker.cache.rules import Rules, model_name
from inspector.tracker.prompt import Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

# Prices change on dates and on the half hour.
_PERIOD = 1800
# The tracker has no clock, so a request without a time gets the latest listed price.
_LATEST = datetime(2100, 1, 1, 12, tzinfo=UTC).timestamp()
_PROVIDERS = {"claude": "anthropic", "gpt": "openai", "gpt-breakpoints": "openai", "gemini": "google", "nova": "aws"}
_FIELDS = ("input_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok", "output_mtok")


class Rates(NamedTuple):
    """Dollars a token."""

    plain: float
    read: float
    write: float
    long_write: float
    output: float | None = None

    def cost(self, prompt: int, read: int, write: int, long_write: int) -> float:
        plain = max(prompt - read - write, 0)
        return plain * self.plain + read * self.read + (write - long_write) * self.write + long_write * self.long_write

    def extra(self, lost: int, write: int, long_write: int) -> float:
        """What lost tokens cost beyond a read. They lie first after the boundary, so they are written first."""
        written = min(lost, write)
        return self.cost(lost, 0, written, min(written, long_write)) - lost * self.read


class PriceList:
    """One model's rates, by date and by the size of the prompt."""

    def __init__(self, model: str, host: str, rules: Rules, fast: bool) -> None:
        self._name, self._rules, self._fast = (model, host, rules.family), rules, fast
        self._periods: dict[float, tuple[list[int], list[Rates]] | None] = {}

    def rates(self, time: float | None, prompt: int) -> Rates | None:
        """None for a model without a price."""
        period = (time or _LATEST) // _PERIOD
        try:
            tiers = self._periods[period]
        except KeyError:
            tiers = self._periods[period] = self._tiers(period * _PERIOD)
        return None if tiers is None else tiers[1][bisect_left(tiers[0], prompt)]

    def output_cost(self, usage: Usage | None, time: float | None) -> float | None:
        """Of the reply and of every extra pass's output. None without a count or a price."""
        if usage is None or usage.output is None:
            return None
        rates = self.rates(time, usage.prompt)
        if rates is None or rates.output is None:
            return None
        extra = (self._of_model(model).output_cost(each, time) for model, each in usage.extra_passes)
        return usage.output * rates.output + sum(filter(None, extra))

    def extra_input_cost(self, usage: Usage, time: float | None) -> float:
        """Of the input of the passes that the usage's own counts leave out."""
        cost = 0.0
        for model, each in usage.extra_passes:
            if rates := self._of_model(model).rates(time, each.prompt):
                cost += rates.cost(each.prompt, each.read or 0, each.write or 0, each.long_write)
        return cost

    def _of_model(self, model: str) -> "PriceList":
        return PriceList(model, self._name[1], self._rules, fast=False) if model else self

    def _tiers(self, time: float) -> tuple[list[int], list[Rates]] | None:
        if self._rules.prices:
            return [], [Rates(*(price / 1e6 for price in self._rules.prices))]
        if self._rules.kind == "local" or (info := _find(*self._name)) is None:
            return None
        listed = info.get_prices(datetime.fromtimestamp(time, UTC), {"speed": "fast"} if self._fast else None)
        prices = tuple(_steps(vars(listed).get(name)) for name in _FIELDS)
        return _tiered(prices, self._rules.long_write_multiple, self._rules.family == "claude") if prices[0] else None


_Steps = tuple[tuple[int, float], ...]


def _steps(price: Any) -> _Steps:
    """A price as pairs of the prompt size above which it applies, and dollars a token."""
    if price is None:
        return ()
    tiers = [(tier.start, tier.price) for tier in getattr(price, "tiers", ())]
    return tuple((start, float(value) / 1e6) for start, value in [(-1, getattr(price, "base", price)), *tiers])


@lru_cache(256)
def _tiered(prices: tuple[_Steps, ...], long_multiple: float | None, claude: bool) -> tuple[list[int], list[Rates]]:
    starts = sorted({start for steps in prices for start, _ in steps})
    tiers = []
    for above in starts:
        plain, read, write, long, output = (
            [value for start, value in steps if start <= above][-1:] for steps in prices
        )
        # Gateways' lists often lack Claude's 1-hour rate, which is twice the input's on every model.
        multiple = long_multiple or (2.0 if claude and not long else None)
        long = [plain[0] * multiple] if multiple else long or write or plain
        tiers.append(Rates(plain[0], (read or plain)[0], (write or plain)[0], long[0], *output))
    return starts[1:], tiers


@cache
def _find(model: str, host: str, family: str) -> "ModelInfo | None":
    # Importing the price list takes a fifth of a second, so it waits for the first price.
    from genai_prices.data_snapshot import get_snapshot

    name = model_name(model)
    attempts: list[tuple[str, str | None, str | None]] = [(model, None, f"https://{host}/")] if host else []
    attempts += [(each, _PROVIDERS.get(family), None) for each in (model, name)]
    for reference, provider, url in attempts:
        try:
            return get_snapshot().find_provider_model(reference, None, provider, url)[1]
        except LookupError:
            continue
    return None
