"""The reader of a format whose record is at most one call."""

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated

from msgspec import Meta

from inspector.logs.base import Reader, Record
from inspector.tracker.dialects import BodyParser, Exchange
from inspector.tracker.prompt import DigestMemo, Request, Source

ToExchange = Callable[[bytes], Exchange | None]
"""None for a record that is no model call."""

# A span of time that could be real, so that no sum with it overflows.
Milliseconds = Annotated[float, Meta(gt=-1e10, lt=1e10)]

_STATUS = re.compile(r"\b[1-5]\d\d\b")
# These take a body like a model call's, and never touch the cache.
_OTHER_CALLS = ("/count_tokens", ":countTokens", "/input_tokens", "/embeddings", "/moderations", "/count-tokens")


class ExchangeReader:
    """Gives each record's call to the parser."""

    def __init__(self, to_exchange: ToExchange, memo: DigestMemo) -> None:
        self._to_exchange = to_exchange
        self._parser = BodyParser(memo)

    def read(self, data: bytes, source: Source) -> list[Request]:
        exchange = self._to_exchange(data)
        if exchange is None or is_other_call(exchange.url):
            return []
        exchange.source = source
        return [self._parser.parse(exchange)]


def reader_of(to_exchange: ToExchange) -> Callable[[DigestMemo], Reader]:
    return partial(ExchangeReader, to_exchange)


def is_other_call(url: str) -> bool:
    return url.partition("?")[0].endswith(_OTHER_CALLS)


def with_status(response: Record, status: object) -> Record:
    """A response with its HTTP status, given as a number or as text such as `429 Too Many Requests`."""
    found = _STATUS.search(str(status))
    return response | {"status": found and found[0]}
