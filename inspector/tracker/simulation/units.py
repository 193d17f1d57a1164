"""What a cost is counted in: money, else a local server's prefill time, else tokens computed."""

from typing import Literal, NamedTuple

from inspector.tracker.cache import CacheResult
from inspector.tracker.text import duration, money, tokens

Unit = Literal["usd", "seconds", "tokens"]


class TokenPrices(NamedTuple):
    """What one token cost a request, if the cache served it and if it did not."""

    unit: Unit
    read: float
    missed: float
    output: float = 0


def token_prices(served: CacheResult) -> TokenPrices:
    usage, missed = served.request.usage, served.prompt - served.read
    rates = served.route.prices.rates(served.request.time, served.prompt)
    if rates is not None:
        missed_cost = rates.cost(missed, 0, served.write, served.long_write)
        return TokenPrices("usd", rates.read, missed_cost / missed if missed else rates.plain, rates.output or 0)
    if usage is not None and usage.prefill_seconds is not None:
        return TokenPrices("seconds", 0, usage.prefill_seconds / max(missed, 1))
    return TokenPrices("tokens", 0, 1)


def amount(value: float, unit: Unit, exact: bool = False) -> str:
    if unit == "usd":
        return money(value, exact)
    if unit == "tokens":
        return f"{tokens(round(value), exact)} tokens"
    return f"-{duration(-value, exact)}" if value < 0 else duration(value, exact)
