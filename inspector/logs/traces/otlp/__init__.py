"""OpenTelemetry spans in OTLP JSON, with one module for each set of attribute names.

A call that several libraries traced counts once, from the innermost span that holds its prompt.
"""

from inspector.logs.base import Format, Record, Shows, rotated_header
from inspector.logs.containers import JSON_LINES, OBJECT_START, JsonDocument
from inspector.logs.traces.otlp.reader import SpanReader


def _recognises(record: Record) -> bool:
    return isinstance(record.get("resourceSpans") or record.get("scopeSpans"), list)


def _first_start(record: Record) -> object:
    resource = record["resourceSpans"][0] if "resourceSpans" in record else record
    return resource["scopeSpans"][0]["spans"][0]["startTimeUnixNano"]


FORMAT = Format(
    name="OpenTelemetry",
    recognises=_recognises,
    reader=SpanReader,
    header=rotated_header(_first_start),
    # A file that is one batch may be pretty-printed.
    containers=(JSON_LINES, JsonDocument(("resourceSpans",), opening=OBJECT_START + rb'\s*\n\s*"resourceSpans"')),
    rotates=True,
    shows=Shows.ARGUMENTS,
)
