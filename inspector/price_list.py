"""List prices from genai-prices, as plain values.

Importing that package takes longer than a small report. So it waits for the first price, and what was looked up
can be kept from one run to the next. This module imports no other of ours, so that the helper process need not either.
"""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

if TYPE_CHECKING:
    from genai_prices.data_snapshot import DataSnapshot
    from genai_prices.types import ModelInfo, ModelPrice

Value = TypeVar("Value")

DAY = 86400
# Off-peak prices begin and end on the half hour.
_HALF_HOUR = 1800
_PRICE_KEYS = ("input_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok", "output_mtok")
# The list has no date of its own, and other dates in it announce changes to come.
_CHECKED_ON = re.compile(r"(?:released|verified|checked|as of)(?: on)? (\d{4}-\d\d-\d\d)", re.IGNORECASE)


class Listing(NamedTuple):
    """Where to look for a model: with the provider at this URL, or of this name, or else with the model's maker."""

    model: str
    provider: str | None = None
    url: str | None = None


class Tier(NamedTuple):
    """Dollars a token for prompts of more than `above` tokens. None is not listed."""

    above: int
    plain: float | None
    read: float | None
    write: float | None
    long_write: float | None
    output: float | None


class Schedule(NamedTuple):
    """One model's prices over time."""

    changes: list[float]
    """When they change, in epoch seconds."""
    periods: list[list[list[Tier]]]
    """Before the first change and after each: the tiers of each equal part of the day, in UTC."""
    has_service_tier: bool
    """The list has prices of its own for the service tier that was asked for."""


class PriceStore(Protocol):
    """Keeps look-ups between runs. It must forget them when genai-prices is upgraded."""

    def value_of(self, key: str, shape: type[Value], look_up: Callable[[], Value]) -> Value:
        """What is kept under this key, decoded by msgspec as `shape`; or else a new look-up, which can be pickled."""


_store: PriceStore | None = None


def keep_prices_in(store: PriceStore | None) -> None:
    """Have this process ask `store` before it imports the price list."""
    global _store
    _store = store


def _load_price_list() -> "DataSnapshot":
    from genai_prices.data_snapshot import get_snapshot

    return get_snapshot()


def price_list_date() -> str:
    """The latest day on which the installed list says that it added or checked a price, as YYYY-MM-DD."""
    return _kept("date", str, _latest_check)


@lru_cache(1024)
def schedule_of(listings: tuple[Listing, ...], service_tier: str, speed: str) -> Schedule | None:
    """From the first listing that exists."""
    question = listings, service_tier, speed
    found = _kept(repr(question), list[Schedule], partial(_find, *question))
    return found[0] if found else None


def _kept(key: str, shape: type[Value], look_up: Callable[[], Value]) -> Value:
    return look_up() if _store is None else _store.value_of(key, shape, look_up)


def _latest_check() -> str:
    providers = _load_price_list().providers
    comments = [provider.price_comments for provider in providers]
    comments += [model.price_comments for provider in providers for model in provider.models]
    return str(max(_CHECKED_ON.findall("\n".join(filter(None, comments))), default="unknown"))


def _find(listings: tuple[Listing, ...], service_tier: str, speed: str) -> list[Schedule]:
    """One schedule, or none."""
    for listing in listings:
        try:
            _, model = _load_price_list().find_provider_model(listing.model, None, listing.provider, listing.url)
        except LookupError:
            continue
        return [_schedule(model, service_tier, speed)]
    return []


def _schedule(model: "ModelInfo", service_tier: str, speed: str) -> Schedule:
    tier_key = "processing" if service_tier == "batch" else "service_tier"
    context = {key: value for key, value in ((tier_key, service_tier), ("speed", speed)) if value}
    variants = model.price_variants or []
    conditional = model.prices if isinstance(model.prices, list) else []
    constraints: list[Any] = [each.constraint for each in conditional] + [each.constraint for each in variants]
    dates = sorted({each.start_date for each in constraints if hasattr(each, "start_date")})
    step = _HALF_HOUR if any(hasattr(each, "start_time") for each in constraints) else DAY

    def tiers_through(midnight: float) -> list[list[Tier]]:
        moments = (datetime.fromtimestamp(midnight + seconds, UTC) for seconds in range(0, DAY, step))
        return [_tiers(model.get_prices(moment, context)) for moment in moments]

    changes = [_midnight(day) for day in dates]
    has_service_tier = any(variant.when.get(tier_key) == service_tier for variant in variants)
    return Schedule(changes, [tiers_through(midnight) for midnight in (0, *changes)], has_service_tier)


def _midnight(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp()


def _tiers(listed: "ModelPrice") -> list[Tier]:
    prices = [vars(listed).get(key) for key in _PRICE_KEYS]
    starts = sorted({tier.start for price in prices for tier in getattr(price, "tiers", ())})
    return [Tier(above, *(_price_above(above, price) for price in prices)) for above in (-1, *starts)]


def _price_above(size: int, price: Any) -> float | None:
    if price is None:
        return None
    reached = [tier.price for tier in getattr(price, "tiers", ()) if tier.start <= size]
    per_million = reached[-1] if reached else getattr(price, "base", price)
    return float(per_million) / 1e6
