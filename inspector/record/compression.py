"""Undo HTTP content codings for the log. What is forwarded stays as it came."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress

import zstandard

from inspector.record.errors import UnloggableError

LARGEST_BODY = 256 * 2**20
# Fed in small steps, so that a body past the limit is refused before it fills the memory.
_STEP = 1024


def _inflate() -> Callable[[bytes], bytes]:
    return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress  # With either header, gzip's or zlib's.


_DECODERS: dict[str, Callable[[], Callable[[bytes], bytes]]] = {
    "gzip": _inflate,
    "x-gzip": _inflate,
    "deflate": _inflate,
    "zstd": lambda: zstandard.ZstdDecompressor().decompressobj(read_across_frames=True).decompress,
}


def readable_codings(accept_encoding: str) -> str:
    """Narrow an `Accept-Encoding` header to what `decompress` can read."""
    offers = [offer.strip() for offer in accept_encoding.split(",")]
    return ", ".join(offer for offer in offers if offer.partition(";")[0].strip().lower() in _DECODERS) or "identity"


def decompress(body: bytes, content_encoding: str) -> bytes:
    """Decode a body as far as it is intact."""
    for coding in reversed(content_encoding.lower().replace(",", " ").split()):
        if coding in _DECODERS:
            body = b"".join(_pieces(body, _DECODERS[coding]()))
        elif coding != "identity":
            raise UnloggableError("its body is compressed with something other than gzip, deflate or zstd")
    return body


def _pieces(body: bytes, decode: Callable[[bytes], bytes]) -> Iterator[bytes]:
    size = 0
    with suppress(zlib.error, zstandard.ZstdError):
        for start in range(0, len(body), _STEP):
            piece = decode(body[start : start + _STEP])
            size += len(piece)
            if size > LARGEST_BODY:
                raise UnloggableError(f"its body expands to over {LARGEST_BODY >> 20} MiB")
            yield piece
