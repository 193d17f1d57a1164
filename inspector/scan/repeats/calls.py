"""A log's calls in brief: just enough to recognise each of them in another log."""

import math

from msgspec import Struct
from msgspec.json import Decoder, Encoder

from inspector.logs import FORMATS, Stream
from inspector.logs.base import Shows
from inspector.tracker.cache import CacheResult
from inspector.tracker.verdicts import Verdict

# Among a billion calls, no two different keys are likely to share this much.
_KEY_BYTES = 8
# Packed, a call takes a quarter of the memory.
_PACKED_AT_ONCE = 1000


class Call(Struct, frozen=True, array_like=True, gc=False):
    """What a log says of one completed request. What it does not say is None."""

    id: str | None
    time: float | None
    prompt: int | None
    read: int | None
    failed: bool
    key: bytes | None
    """The start of its chain key, where the log holds requests. A rebuilt history's key says little."""


_encode = Encoder().encode_lines
_decode = Decoder(Call).decode_lines


class Calls(Struct, frozen=True):
    """All the calls of a log. They stay packed, since only logs that overlap in time are ever compared."""

    format: str
    project: str
    size: int
    """The bytes that they were read from."""
    count: int
    first: Call
    start: float
    end: float
    """Without times, a log spans all time."""
    packed: bytes

    @property
    def shows(self) -> Shows:
        return FORMATS[self.format].shows

    def unpack(self) -> list[Call]:
        return _decode(self.packed)


class CallList:
    """Collects the calls of one log as it is read."""

    def __init__(self, first_stream: Stream) -> None:
        self._stream = first_stream
        self._has_keys = FORMATS[first_stream.format].shows > Shows.HISTORY
        self._unpacked: list[Call] = []
        self._lines = bytearray()
        self._count = 0
        self._first: Call | None = None
        self._span: list[float] = []
        """The earliest time and the latest, if there are times."""

    def call_of(self, served: CacheResult) -> Call:
        request = served.request
        key = served.tip.key[:_KEY_BYTES] if self._has_keys else None
        usage = request.usage
        if usage is None:
            return Call(request.id, request.time, None, None, request.failed, key)
        return Call(request.id, request.time, usage.prompt, usage.read, request.failed, key)

    def add(self, served: CacheResult) -> Call:
        """A pending request is no call yet, and is not kept."""
        call = self.call_of(served)
        if not served.request.pending:
            self._unpacked.append(call)
            self._pack_if_many()
        return call

    def add_answered(self, run: list[CacheResult]) -> None:
        self._unpacked += map(self.call_of, run)
        self._pack_if_many()

    def packed(self, size: int) -> Calls | None:
        self._pack()
        if self._first is None:
            return None
        return Calls(
            format=self._stream.format,
            project=self._stream.header.project,
            size=size,
            count=self._count,
            first=self._first,
            start=min(self._span, default=-math.inf),
            end=max(self._span, default=math.inf),
            packed=bytes(self._lines),
        )

    def _pack_if_many(self) -> None:
        if len(self._unpacked) >= _PACKED_AT_ONCE:
            self._pack()

    def _pack(self) -> None:
        calls, self._unpacked = self._unpacked, []
        if calls:
            self._first = self._first or calls[0]
            self._count += len(calls)
            self._lines += _encode(calls)
        if times := [call.time for call in calls if call.time is not None] + self._span:
            self._span = [min(times), max(times)]


def is_counted(verdict: Verdict, call: Call, repeats: frozenset[Call]) -> bool:
    """In a log that shares calls, a pending request may be about to become one of those."""
    return not repeats or not (verdict.served.request.pending or call in repeats)
