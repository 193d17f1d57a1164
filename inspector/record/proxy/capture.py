"""The bytes of a forwarded call, and which calls are model calls."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from inspector.logs.containers import CODINGS, UndecodableBody, decompress
from inspector.record.log_line import Call, has_prompt, text_of
from inspector.tracker.dialects import sent_body

_MODEL_PATH = re.compile(
    r"(/(messages|chat/completions|responses(/compact)?|interactions|api/chat)"
    r"|/(converse(-stream)?|invoke(-with-response-stream)?)"
    r"|(?<!count-tokens)(:|%3A)(stream)?(generateContent|rawPredict))/?$",
    re.IGNORECASE,
)


def may_be_model_call(method: str, path: str) -> bool:
    return method == "POST" and _MODEL_PATH.search(path) is not None


def readable_codings(accept_encoding: str) -> str:
    """Narrow an `Accept-Encoding` header to what can be decoded for the log."""
    offers = [offer.strip() for offer in accept_encoding.split(",")]
    return ", ".join(offer for offer in offers if offer.partition(";")[0].strip().lower() in CODINGS) or "identity"


@dataclass(slots=True)
class Capture:
    """Filled in while a call is forwarded, and decoded only afterwards, off the agent's path."""

    url: str
    headers: list[tuple[str, str]]
    request_coding: str
    request: bytes = b""
    status: int | None = None
    response_coding: str = ""
    response: list[bytes] = field(default_factory=list)
    first_byte_ms: float | None = None
    timestamp: datetime = field(default_factory=lambda: datetime.now(UTC))
    _started: float = field(default_factory=time.perf_counter)

    def begin_response(self, status: int, coding: str) -> None:
        self.status = status
        self.response_coding = coding
        self.first_byte_ms = round((time.perf_counter() - self._started) * 1000, 1)

    def model_call(self) -> Call | None:
        body = decompress(self.request, self.request_coding)
        # The same paths also take embeddings, images and MCP messages.
        if not has_prompt(body):
            return None
        call = Call(self.timestamp, self.url, self.headers, sent_body(body).fields, text_of(body))
        call.status = self.status
        call.first_byte_ms = self.first_byte_ms
        with suppress(UndecodableBody):  # The request is worth having without its usage.
            call.response = decompress(b"".join(self.response), self.response_coding)
        return call
