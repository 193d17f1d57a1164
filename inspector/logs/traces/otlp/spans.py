"""The spans of a batch, with their attributes by name."""

from collections.abc import Callable
from typing import Any, TypeVar

import orjson
from msgspec import Struct, ValidationError
from msgspec.json import Decoder

from inspector.logs.base import Record, times
from inspector.logs.containers import decode_repairing
from inspector.tracker.dialects import assemble, field

Value = TypeVar("Value")

_ERROR = (2, "STATUS_CODE_ERROR")


class _Attribute(Struct, gc=False):
    key: str
    value: Record = {}


class _Span(Struct, gc=False):
    spanId: str = ""
    parentSpanId: str | None = None
    startTimeUnixNano: Any = None
    endTimeUnixNano: Any = None
    attributes: list[_Attribute] | None = None
    droppedAttributesCount: int = 0
    status: Any = None


class _Scope(Struct):
    scope: Any = None
    spans: list[_Span] | None = None


class _Resource(Struct):
    scopeSpans: list[_Scope] | None = None


class _Batch(_Resource):
    """A line holds several resources, and a pretty-printed file gives them one by one."""

    resourceSpans: list[_Resource] | None = None


_decode_batch = Decoder(_Batch).decode


class Span:
    """One span, with the name of the library that wrote it as its scope."""

    def __init__(self, span: _Span, scope: str) -> None:
        self.scope = scope
        self.id = span.spanId
        self.parent_id = span.parentSpanId
        self.start = times.seconds(span.startTimeUnixNano)
        self.end = times.seconds(span.endTimeUnixNano)
        self.has_failed = field(span.status, "code") in _ERROR
        self.has_lost_attributes = span.droppedAttributesCount > 0
        self._attributes = {attribute.key: attribute.value for attribute in span.attributes or ()}

    def __contains__(self, key: str) -> bool:
        return key in self._attributes

    def get(self, *keys: str) -> Any:
        """The first of these attributes that the span has."""
        for key in keys:
            if key in self._attributes:
                return _plain(self._attributes[key])
        return None

    def text(self, *keys: str) -> str:
        return str(self.get(*keys) or "")

    def decoded(self, key: str, decode_json: Callable[[bytes], Value]) -> Value | None:
        """An attribute that is JSON in a string, or a structured value."""
        if (value := self.get(key)) is None:
            return None
        text = value.encode() if isinstance(value, str) else orjson.dumps(value)
        try:
            return decode_repairing(decode_json, text)
        except ValidationError as error:
            raise ValueError(f"a span's {key} has another shape than expected: {error}") from error
        except ValueError as error:
            raise ValueError(f"a span's {key} is not whole JSON; it was hidden, or cut by a length limit") from error

    def response(self, key: str) -> Record:
        """An attribute that is a JSON object. What cannot be read is left out."""
        return assemble(self.text(key).encode())

    def listed(self, prefix: str) -> list[Any]:
        """The list that was flattened into attributes such as `PREFIX.0.role`."""
        tree: Record = {}
        for key in self._attributes:
            if key.startswith(prefix + "."):
                *outer_names, name = key[len(prefix) + 1 :].split(".")
                holder = tree
                for outer_name in outer_names:
                    holder = holder.setdefault(outer_name, {})
                holder[name] = self.get(key)
        return in_order(tree)


def spans_in(data: bytes) -> list[Span]:
    batch = _decode_batch(data)
    return [
        Span(span, str(field(scope.scope, "name") or ""))
        for resource in batch.resourceSpans or [batch]
        for scope in resource.scopeSpans or ()
        for span in scope.spans or ()
    ]


def in_order(numbered: Record | None) -> list[Any]:
    """The values of a list that was flattened."""
    return [numbered[key] for key in sorted(numbered, key=int)] if numbered else []


def _plain(value: Record) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if "stringValue" in value:
        return value["stringValue"]
    if "intValue" in value:
        return int(value["intValue"])
    if "arrayValue" in value:
        return [_plain(each) for each in value["arrayValue"].get("values") or ()]
    if "kvlistValue" in value:
        return {each["key"]: _plain(each.get("value") or {}) for each in value["kvlistValue"].get("values") or ()}
    return next(iter(value.values()), None)
