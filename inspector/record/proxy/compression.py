"""Undo HTTP content codings for the log. What is forwarded stays as it came."""

import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from inspector.record.errors import UnloggableError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LARGEST_BODY = 256 * 2**20
# Fed in small steps, so that a body past the limit is refused before it fills the memory.
_STEP = 1024
_inflate = partial(zlib.decompressobj, zlib.MAX_WBITS | 32)  # With either header, gzip's or zlib's.
_DECODERS: dict[str, Callable[[], Any]] = {
    "gzip": _inflate,
    "x-gzip": _inflate,
    "deflate": _inflate,
    "zstd": zstd.ZstdDecompressor,
}


def readable_codings(accept_encoding: str) -> str:
    """Narrow an `Accept-Encoding` header to what `decompress` can read."""
    offers = [offer.strip() for offer in accept_encoding.split(",")]
    return ", ".join(offer for offer in offers if offer.partition(";")[0].strip().lower() in _DECODERS) or "identity"


def decompress(body: bytes, content_encoding: str) -> bytes:
    """Decode a body as far as it is intact."""
    for coding in reversed(content_encoding.lower().replace(",", " ").split()):
        if coding in _DECODERS:
            body = b"".join(_pieces(body, _DECODERS[coding]))
        elif coding != "identity":
            raise UnloggableError("its body is compressed with something other than gzip, deflate or zstd")
    return body


def _pieces(body: bytes, new_decoder: Callable[[], Any]) -> Iterator[bytes]:
    decoder, position, size = new_decoder(), 0, 0
    with suppress(zlib.error, zstd.ZstdError):
        while step := body[position : position + _STEP]:
            piece = decoder.decompress(step)
            position += len(step) - len(decoder.unused_data)
            size += len(piece)
            if size > LARGEST_BODY:
                raise UnloggableError(f"its body expands to over {LARGEST_BODY >> 20} MiB")
            yield piece
            if decoder.eof:  # A stream may be compressed an event at a time.
                decoder = new_decoder()
