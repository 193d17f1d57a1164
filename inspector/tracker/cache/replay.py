"""Run requests through a cold cache, with nothing of their usage but the size of each prompt."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from inspector.tracker.cache.model import CacheModel
from inspector.tracker.cache.result import CacheResult
from inspector.tracker.cache.rules import RuleBook
from inspector.tracker.prompt import DigestMemo, Request, Usage


class Bill(NamedTuple):
    computed: int
    """Tokens not read from the cache."""
    usd: float | None
    """None if any request is unpriced."""


def replay(
    requests: Iterable[tuple[str, Request]], rules: RuleBook, memo: DigestMemo, lifetime: int | None = None
) -> Iterator[CacheResult]:
    """Each request comes with its conversation. `lifetime` replaces that of every marker."""
    cache = CacheModel(rules, memo, lifetime)
    latest: dict[str, CacheResult] = {}
    for conversation, request in requests:
        if (usage := request.usage) is not None:
            request = replace(request, usage=Usage(usage.prompt, long_write=usage.long_write, summed=usage.summed))
        tip = request.history.chained(request.head.tip)
        previous = latest.get(conversation)
        served = latest[conversation] = cache.serve(request, tip, previous)
        cache.store(served, previous)
        yield served


def bill(replayed: Iterable[CacheResult]) -> Bill:
    computed, usd, priced = 0, 0.0, True
    for served in replayed:
        cost = served.cost
        computed, usd, priced = computed + served.prompt - served.read, usd + (cost or 0), priced and cost is not None
    return Bill(computed, usd if priced else None)
