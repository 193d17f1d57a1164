"""Undo the content codings of an HTTP body."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from inspector.logs.containers.files import zstd

# Eight times the largest request that a provider takes.
LARGEST_BODY = 256 * 2**20
# Fed in small steps, so that a body past the limit is refused before it fills the memory.
_STEP = 1024
_inflate = partial(zlib.decompressobj, zlib.MAX_WBITS | 32)  # With either header, gzip's or zlib's.


class UndecodableBody(ValueError):
    """Its coding is unknown, or it expands past the limit."""


def decompress(body: bytes, content_encoding: str) -> bytes:
    """Decode a body as far as it is intact."""
    for coding in reversed(content_encoding.lower().replace(",", " ").split()):
        if coding in CODINGS:
            body = _bounded(CODINGS[coding](body))
        elif coding != "identity":
            raise UndecodableBody("its body is compressed with something other than gzip, deflate, brotli or zstd")
    return body


def _bounded(pieces: Iterator[bytes]) -> bytes:
    body = bytearray()
    for piece in pieces:
        body += piece
        if len(body) > LARGEST_BODY:
            raise UndecodableBody(f"its body expands to over {LARGEST_BODY >> 20} MiB")
    return bytes(body)


def _frames(new_decoder: Callable[[], Any], body: bytes) -> Iterator[bytes]:
    decoder = new_decoder()
    position = 0
    with suppress(zlib.error, zstd.ZstdError):
        while step := body[position : position + _STEP]:
            yield decoder.decompress(step)
            position += len(step) - len(decoder.unused_data)
            if decoder.eof:  # A stream may be compressed an event at a time.
                decoder = new_decoder()


def _brotli(body: bytes) -> Iterator[bytes]:
    import brotli  # type: ignore[import-untyped]

    # A single step of brotli can expand without bound, so its output is limited instead.
    with suppress(brotli.error):
        yield brotli.Decompressor().process(body, output_buffer_limit=LARGEST_BODY + 1)


CODINGS: dict[str, Callable[[bytes], Iterator[bytes]]] = {
    "gzip": partial(_frames, _inflate),
    "x-gzip": partial(_frames, _inflate),
    "deflate": partial(_frames, _inflate),
    "zstd": partial(_frames, zstd.ZstdDecompressor),
    "br": _brotli,
}
