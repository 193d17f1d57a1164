"""Pass one call to the upstream and its answer back, keeping a copy if it is a model call."""

import json
import os
from collections.abc import Callable, Iterable
from io import BytesIO

import aiohttp
from aiohttp import web
from aiohttp.http import HttpProcessingError
from yarl import URL

from inspector.record.proxy.capture import Exchange, may_be_model_call
from inspector.record.proxy.compression import readable_codings
from inspector.record.proxy.upstream import Upstream

_CONNECT_SECONDS = 30
# aiohttp's default is tighter than a provider's, and must not be what fails a call.
LONGEST_HEADER = 2**17
_HOP_HEADERS = {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "host", "expect"}
_HOP_HEADERS |= {"proxy-authenticate", "proxy-authorization", "proxy-connection"}


def open_session() -> aiohttp.ClientSession:
    """Make a client that adds nothing of its own: no headers, cookies, decoding, queueing or deadline."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        auto_decompress=False,
        max_line_size=LONGEST_HEADER,
        max_field_size=LONGEST_HEADER,
    )


class Forwarder:
    def __init__(self, upstream: Upstream, session: aiohttp.ClientSession, keep: Callable[[Exchange], object]) -> None:
        self._upstream = upstream
        self._network_proxy = upstream.network_proxy()
        self._session = session
        self._keep = keep

    async def handle(self, request: web.Request) -> web.StreamResponse:
        if request.headers.get("Upgrade", "").lower() == "websocket":
            return web.json_response(text=_error("WebSockets are not recorded; use HTTP streaming"), status=426)
        url = self._upstream.locate(request.rel_url.raw_path, request.rel_url.raw_query_string)
        if not may_be_model_call(request.method, url.raw_path):
            return await self._forward(request, url, None)
        exchange = Exchange(str(url), list(request.headers.items()), request.headers.get("Content-Encoding", ""))
        exchange.request = await request.content.read()
        try:
            return await self._forward(request, url, exchange)
        finally:
            # Also reached by cancellation, when the agent hangs up or the proxy stops.
            self._keep(exchange)

    async def _forward(self, request: web.Request, url: URL, exchange: Exchange | None) -> web.StreamResponse:
        headers = _end_to_end(request.headers.items())
        if exchange:
            headers = [(n, readable_codings(v) if n.lower() == "accept-encoding" else v) for n, v in headers]
        try:
            answer = await self._session.request(
                request.method,
                url.with_user(None) if "Authorization" in request.headers else url,
                headers=headers,
                data=BytesIO(exchange.request) if exchange else _stream(request),
                allow_redirects=False,
                proxy=self._network_proxy,
            )
        except (aiohttp.ClientError, OSError, ValueError) as error:
            text = _error(f"no answer from {self._upstream}: {_reason(error)}")
            if exchange:
                exchange.status, exchange.response = 502, [text.encode()]
            return web.json_response(text=text, status=502)
        async with answer:
            return await _relay(request, answer, exchange)


def _stream(request: web.Request) -> aiohttp.StreamReader | None:
    return request.content if request.body_exists else None


async def _relay(request: web.Request, answer: aiohttp.ClientResponse, exchange: Exchange | None) -> web.StreamResponse:
    if exchange:
        exchange.begin_response(answer.status, answer.headers.get("Content-Encoding", ""))
    response = web.StreamResponse(
        status=answer.status, reason=answer.reason, headers=_end_to_end(answer.headers.items())
    )
    try:
        await response.prepare(request)
        async for piece in answer.content.iter_any():
            if exchange:
                exchange.response.append(piece)
            await response.write(piece)
    except (aiohttp.ClientError, HttpProcessingError, OSError):
        # Hang up without the closing chunk, or the agent would take a cut stream for a whole one.
        if request.transport:
            request.transport.close()
    return response


def _end_to_end(headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    pairs = list(headers)
    named = {word.strip() for name, value in pairs if name.lower() == "connection" for word in value.lower().split(",")}
    dropped = _HOP_HEADERS | named
    return [(name, value) for name, value in pairs if name.lower() not in dropped]


def _reason(error: Exception) -> str:
    """Name a failure without its own text, which may quote the URL or a header."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "its certificate is not trusted (SSL_CERT_FILE names the authorities to trust)"
    if isinstance(error, aiohttp.ClientSSLError):
        return "the TLS handshake failed"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "the host name was not found"
    if isinstance(error, TimeoutError):
        return f"no connection within {_CONNECT_SECONDS} seconds"
    if isinstance(error, aiohttp.ServerDisconnectedError):
        return "it closed the connection"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    return type(error).__name__


def _error(message: str) -> str:
    """Word an error of our own in the shape that both Anthropic's and OpenAI's clients show."""
    return json.dumps({"type": "error", "error": {"type": "api_error", "message": f"inspector record: {message}"}})
