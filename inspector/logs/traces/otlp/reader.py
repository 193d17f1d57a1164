"""Turn batches of spans into requests: each call once, in the order in which they started."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from inspector.logs.containers import BAD_RECORD, why_bad
from inspector.logs.traces import normalised
from inspector.logs.traces.ordering import StartOrder
from inspector.logs.traces.otlp import genai, langfuse, openinference
from inspector.logs.traces.otlp.spans import Span, spans_in
from inspector.tracker.dialects import BodyParser, Exchange
from inspector.tracker.prompt import DigestMemo, Request, Source, StablePrefix

# A span may carry the attributes of several. The first holds the most.
_CONVENTIONS = (openinference, langfuse, genai)
# A provider's SDK adds a span of its own, with no prompt, to the one that a tracing library makes.
_SDK_SCOPES = ("com.anthropic.", "com.openai.")
_USUAL_PORTS = (None, 80, 443)


class _Counted(NamedTuple):
    scope: str
    start: float
    end: float


class SpanReader(StartOrder):
    """A span that cannot be read is reported for its line, and the others on that line are still read."""

    def __init__(self, memo: DigestMemo) -> None:
        super().__init__()
        self._parser = BodyParser(memo)
        self._heads = StablePrefix()
        self._counted: set[str] = set()
        """An exporter may send a span again."""
        self._inner_scopes: dict[str, str] = {}
        """For the parent of each call that was counted, the library that traced that call."""
        self._latest_by_size: dict[int, _Counted] = {}

    def read(self, data: bytes, source: Source) -> Iterator[Request]:
        problem = None
        # An inner span ends first, and is nearer to what was sent.
        for span in sorted(spans_in(data), key=lambda span: span.end or 0):
            try:
                request = self._request(span, source)
            except BAD_RECORD as error:
                problem = problem or why_bad(error)
            else:
                yield from self.add(request, span.end) if request else ()
        if problem:
            raise ValueError(problem)

    def _request(self, span: Span, source: Source) -> Request | None:
        conventions = [each for each in _CONVENTIONS if each.is_call(span)]
        if not conventions or span.id in self._counted:
            return None
        if self._inner_scopes.get(span.id, span.scope) != span.scope:
            self._count(span)
            return None
        exchange = next(filter(None, (each.exchange(span) for each in conventions)), None)
        if exchange is None:
            if span.scope.startswith(_SDK_SCOPES):
                return None
            raise ValueError(normalised.NO_CONTENT)
        request = self._parser.parse(_completed(exchange, span, source))
        if exchange.dialect is normalised.DIALECT and exchange.body.tools is None:
            request = replace(request, head=self._heads.build(None, request.head.system))
        self._count(span)
        return None if self._encloses_its_twin(span, request) else request

    def _count(self, span: Span) -> None:
        if span.id:
            self._counted.add(span.id)
        if span.parent_id:
            self._inner_scopes[span.parent_id] = span.scope

    def _encloses_its_twin(self, span: Span, request: Request) -> bool:
        """Libraries that share no context trace one call as unrelated spans, one within the other's time."""
        if request.usage is None or span.start is None or span.end is None:
            return False
        twin = self._latest_by_size.get(request.usage.prompt)
        if twin and twin.scope != span.scope and span.start <= twin.start and twin.end <= span.end:
            return True
        self._latest_by_size[request.usage.prompt] = _Counted(span.scope, span.start, span.end)
        return False


def _completed(exchange: Exchange, span: Span, source: Source) -> Exchange:
    """Add what every convention spells alike."""
    exchange.source = source
    exchange.time = span.start
    exchange.session = span.text("session.id")
    exchange.url = _server(span)
    if span.has_failed:
        exchange.response = (exchange.response or {}) | {"error": "failed"}
    return exchange


def _server(span: Span) -> str:
    if base := span.text("gen_ai.openai.api_base"):
        return base
    address, port = span.text("server.address"), span.get("server.port")
    if not address:
        return ""
    host = f"[{address}]" if ":" in address else address
    return f"//{host}" if port in _USUAL_PORTS else f"//{host}:{port}"
