"""Prices that were looked up before, so that a run need not import the price list, which takes 0.2 s."""

from collections.abc import Callable
from contextlib import closing

from xxhash import xxh3_128_hexdigest

from inspector.helper import call_in_helper
from inspector.price_list import keep_prices_in
from inspector.scan.index import Index, Slot, Value

_NAME = "prices"


class _PriceStore:
    """It holds no connection between two look-ups, so it is safe in any thread and in a forked worker."""

    def value_of(self, key: str, shape: type[Value], look_up: Callable[[], Value]) -> Value:
        with closing(Index(_NAME)) as index:
            value = index.get(_slot(key), None, shape)
            if value is None:
                value = call_in_helper(look_up)
                index.put(_slot(key), None, value)
        return value


def _slot(key: str) -> Slot:
    """A key may name a private host, and these entries outlive the logs."""
    return Slot("", "", xxh3_128_hexdigest(ascii(key).encode()))


def remember_prices() -> None:
    """Have this process keep its look-ups between runs."""
    keep_prices_in(_PriceStore())
