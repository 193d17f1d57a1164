"""A prompt that was spread over many attributes, of which a span keeps only so many."""

import orjson
from msgspec import Raw

from inspector.logs.base import Record
from inspector.logs.traces import normalised
from inspector.logs.traces.otlp.spans import Span
from inspector.tracker.dialects import Body, Exchange


def flattened_exchange(span: Span, messages: list[Record], tools: list[str]) -> Exchange:
    """Given messages in chat form, and each tool as JSON."""
    if span.has_lost_attributes:
        raise ValueError("a span lost part of its prompt to the limit on attributes; raise OTEL_ATTRIBUTE_COUNT_LIMIT")
    body = Body(messages=[Raw(orjson.dumps(each)) for each in messages], tools=[Raw(each) for each in tools])
    return Exchange(body, markers_logged=False, rebuilt_by=normalised.REBUILT_BY)
