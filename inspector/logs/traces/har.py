"""HTTP archives, as mitmproxy, browsers and other debugging proxies write them."""

import base64
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from inspector.logs.base import Format, Record, Shows, times
from inspector.logs.containers import OBJECT_START, JsonDocument
from inspector.logs.traces.http import CALL_WORDS, is_model_address, model_body, proves_a_call
from inspector.logs.traces.ordering import StartOrder
from inspector.logs.traces.reader import ExchangeReader, Milliseconds, with_status
from inspector.tracker.dialects import Exchange, assemble
from inspector.tracker.prompt import DigestMemo, Request, Source

# An archive of a call that got no answer has the status 0. A proxy would have answered this.
_NO_ANSWER = 502
_SWITCHED_TO_WEBSOCKET = 101


class _Header(Struct):
    name: str = ""
    value: Any = None


class _Content(Struct):
    """Its text is decompressed already, though the headers still name a coding."""

    text: str | None = None
    encoding: str | None = None
    mimeType: str | None = None

    def data(self) -> bytes:
        text = self.text or ""
        return base64.b64decode(text) if self.encoding == "base64" else text.encode()


class _Request(Struct):
    method: str
    url: str
    headers: list[_Header] | None = None
    postData: _Content | None = None


class _Response(Struct):
    status: Any = None
    content: _Content | None = None


class _Timings(Struct):
    """A stage that does not apply has -1."""

    send: Milliseconds | None = None
    wait: Milliseconds | None = None


class _Entry(Struct):
    request: _Request
    response: _Response | None = None
    startedDateTime: Any = None
    timings: _Timings | None = None


_decode = Decoder(_Entry).decode


def _exchange(data: bytes) -> Exchange | None:
    entry = _decode(data)
    request, response = entry.request, entry.response or _Response()
    if response.status == _SWITCHED_TO_WEBSOCKET and is_model_address(request.url):
        raise ValueError("its model calls went over a WebSocket, which is not read")
    body = model_body(request.method, request.url, (request.postData or _Content()).data())
    if body is None:
        return None
    content, timings = response.content or _Content(), entry.timings or _Timings()
    return Exchange(
        body=body,
        response=with_status(
            assemble(content.data(), content.mimeType or ""), _NO_ANSWER if response.status == 0 else response.status
        ),
        url=request.url,
        time=times.seconds(entry.startedDateTime),
        headers={header.name: header.value for header in request.headers or ()},
        first_byte=(max(timings.send or 0, 0) + max(timings.wait or 0, 0)) / 1000,
    )


class _HarReader(StartOrder):
    """An archive's entries may be in any order."""

    def __init__(self, memo: DigestMemo) -> None:
        super().__init__()
        self._reader = ExchangeReader(_exchange, memo)

    def read(self, data: bytes, source: Source) -> list[Request]:
        return [due for request in self._reader.read(data, source) for due in self.add(request, request.time)]


def _recognises(record: Record) -> bool:
    return proves_a_call(record, _exchange)


FORMAT = Format(
    name="HAR",
    recognises=_recognises,
    reader=_HarReader,
    containers=(
        JsonDocument(
            ("log", "entries"),
            opening=OBJECT_START + rb'\s*"log"\s*:\s*{\s*"(?:version|creator|browser|pages|entries|comment|_\w+)"',
            holds=CALL_WORDS,
        ),
    ),
    shows=Shows.REQUESTS,
)
