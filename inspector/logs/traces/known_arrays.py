"""Spare the decoder what a long line repeats of an earlier one: the start of its messages, and of its tools.

Those bytes are compared and cut out, a placeholder is decoded in their place, and the elements are put back. If a
placeholder turns up anywhere else than was expected, the line is decoded as it is.
"""

import os
import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from msgspec import Raw

from inspector.tracker.dialects import Body

Line = TypeVar("Line")

_FIELDS = ("tools", "messages", "input", "contents")
_OPENS_ARRAY = re.compile(rb"( ?)\[")
# No log can hold it by chance.
_PLACEHOLDER = b'"%b"' % os.urandom(16).hex().encode()
# A shorter line is decoded sooner than it is searched, and a longer one would take too much memory to keep.
_LINE_BYTES = range(2**15, 2**22)
# Markers move on with each request, so the last few elements seldom come back as they were.
_UNSETTLED = 4
# The tools and the messages of four conversations.
_ARRAYS_KEPT = 8
# A sliding window keeps the first message, and so differs at the second.
_OPENING_ELEMENTS = 2


class _Start(NamedTuple):
    """The first elements of an array."""

    elements: list[Raw]
    spelled: bytes

    def extended(self, elements: list[Raw], separator: bytes) -> "_Start":
        """`elements` begin with its own. They are copied, or each would keep its whole line alive."""
        if len(elements) <= len(self.elements):
            return self
        own = self.elements + [each.copy() for each in elements[len(self.elements) :]]
        return _Start(own, separator.join(own))


class KnownArrays(Generic[Line]):
    """Decodes the lines of one log. `body_of` gives the body in a decoded line."""

    def __init__(self, decode: Callable[[bytes], Line], body_of: Callable[[Line], Body]) -> None:
        self._decode = decode
        self._body_of = body_of
        self._starts: deque[_Start] = deque(maxlen=_ARRAYS_KEPT)
        self._openings: deque[bytes] = deque(maxlen=_ARRAYS_KEPT)
        self._separator = b","
        self._fields: list[str] = []
        """Those that the last long line had, in their order there."""

    def decode(self, data: bytes) -> Line:
        if len(data) not in _LINE_BYTES:
            return self._decode(data)
        cut, shortened = self._shortened(data)
        line = None
        with suppress(ValueError):
            line = self._restored(self._decode(shortened), cut) if cut else None
        if line is None:
            line, cut = self._decode(data), {}
        self._learn(self._body_of(line), cut, data)
        return line

    def _shortened(self, data: bytes) -> tuple[dict[str, _Start], bytes]:
        """It stops at an array that is not known, since searching past that takes as long as decoding it."""
        cut: dict[str, _Start] = {}
        kept: list[bytes | memoryview] = []
        done = 0
        for name in self._fields:
            if not (opening := _array_of(name, data, done)):
                break
            self._separator = b"," + opening[1]
            known = next((each for each in self._starts if data.startswith(each.spelled, opening.end())), None)
            if known is None:
                break
            cut[name] = known
            kept += data[done : opening.end()], _PLACEHOLDER
            done = opening.end() + len(known.spelled)
        return cut, b"".join((*kept, memoryview(data)[done:])) if cut else data

    def _restored(self, line: Line, cut: dict[str, _Start]) -> Line | None:
        body = self._body_of(line)
        for name, known in cut.items():
            elements = getattr(body, name)
            if not isinstance(elements, list) or elements[:1] != [Raw(_PLACEHOLDER)]:
                return None
            elements[:1] = known.elements
        return line

    def _learn(self, body: Body, cut: dict[str, _Start], data: bytes) -> None:
        arrays = {name: array for name in _FIELDS if isinstance(array := getattr(body, name), list)}
        settled = {name: array[:-_UNSETTLED] for name, array in arrays.items() if len(array) > _UNSETTLED}
        if not settled.keys() <= set(self._fields) or not set(self._fields) <= arrays.keys():
            self._fields = sorted(settled, key=lambda name: data.find(_key(name)))
        for name in self._fields:
            elements = settled.get(name, [])
            if name in cut:
                self._starts = deque((each for each in self._starts if each is not cut[name]), _ARRAYS_KEPT)
                self._starts.appendleft(cut[name].extended(elements, self._separator))
                continue
            if elements and self._has_come_before(elements):
                self._starts.appendleft(_Start([], b"").extended(elements, self._separator))
            return

    def _has_come_before(self, elements: list[Raw]) -> bool:
        """An array that opens otherwise each time, as with a clock or a sliding window, is not worth keeping."""
        opening = b"".join(elements[:_OPENING_ELEMENTS])
        is_known = opening in self._openings
        self._openings.append(opening)
        return is_known


def _key(name: str) -> bytes:
    return b'"%b":' % name.encode()


def _array_of(name: str, data: bytes, start: int) -> re.Match[bytes] | None:
    """What opens the first array under that name, with the space before it, if any."""
    place = data.find(_key(name), start)
    return _OPENS_ARRAY.match(data, place + len(_key(name))) if place >= 0 else None
