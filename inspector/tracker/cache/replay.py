"""The cache model, for requests that are sent again with nothing of their usage but the size of each prompt."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from inspector.tracker.cache.automatic_cache import rounded_read
from inspector.tracker.cache.model import CacheModel
from inspector.tracker.cache.result import CacheResult
from inspector.tracker.cache.rules import RuleBook, Rules
from inspector.tracker.prompt import DigestMemo, Request, Usage


class Bill(NamedTuple):
    """What requests are predicted to cost."""

    computed: int
    """Tokens not read from the cache."""
    usd: float | None
    """None if any request is unpriced."""


class ColdCache:
    """Starts empty, and adds up the bill of the requests that it is sent."""

    def __init__(self, rules: RuleBook, memo: DigestMemo) -> None:
        self._model = CacheModel(rules, memo)
        self._latest: dict[str, CacheResult] = {}
        self.bill = Bill(0, 0.0)

    def send(self, conversation: str, request: Request) -> CacheResult:
        if (usage := request.usage) is not None:
            request = replace(request, usage=Usage(usage.prompt, long_write=usage.long_write, summed=usage.summed))
        previous = self._latest.get(conversation)
        served = self._model.serve(request, request.history.chained(request.head.tip), previous)
        self._model.store(served, previous)
        self._latest[conversation] = served
        cost, (computed, usd) = served.cost, self.bill
        self.bill = Bill(computed + served.prompt - served.read, None if usd is None or cost is None else usd + cost)
        return served


def replay(requests: Iterable[tuple[str, Request]], rules: RuleBook, memo: DigestMemo) -> Iterator[CacheResult]:
    """Each request comes with its conversation."""
    cache = ColdCache(rules, memo)
    return (cache.send(conversation, request) for conversation, request in requests)


def appended(rules: Rules, prompts: Sequence[int], before: int | None, warm: int) -> tuple[int, int]:
    """The tokens read and written by a run of requests that each extend a live entry for the whole of the last.

    `before` is the size of the request before the run. With None, the run's first request reads `warm` tokens.
    """
    if rules.kind == "marker":
        first_read = min(warm, prompts[0]) if before is None else before
        return first_read + sum(prompts) - prompts[-1], prompts[-1] - first_read
    read = min(warm, prompts[0]) if before is None else rounded_read(rules, before, prompts[0] - before)
    return read + sum(rounded_read(rules, last, prompt - last) for last, prompt in pairwise(prompts)), 0
