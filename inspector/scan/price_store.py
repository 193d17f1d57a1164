"""Prices that were looked up before, so that a run need not import the price list, which takes 0.2 s."""

from contextlib import closing
from typing import Any

from xxhash import xxh3_128_hexdigest

from inspector.scan.index import Index, Slot
from inspector.tracker.cache import keep_prices_in

_NAME = "prices"


class _PriceStore:
    """It holds no connection between two look-ups, so it is safe in any thread and in a forked worker."""

    def get(self, key: str, shape: Any) -> Any:
        with closing(Index(_NAME)) as index:
            return index.get(_slot(key), None, shape)

    def put(self, key: str, value: object) -> None:
        with closing(Index(_NAME)) as index:
            index.put(_slot(key), None, value)


def _slot(key: str) -> Slot:
    """A key may name a private host, and these entries outlive the logs."""
    return Slot("", "", xxh3_128_hexdigest(ascii(key).encode()))


def remember_prices() -> None:
    """Have this process keep its look-ups between runs."""
    keep_prices_in(_PriceStore())
