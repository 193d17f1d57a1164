"""Pass one call to the upstream and its answer back, keeping a copy if it is a model call."""

import os
import ssl
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BytesIO
from urllib.parse import urlsplit

import aiohttp
import orjson
import truststore
from aiohttp import web
from aiohttp.http import HttpProcessingError
from yarl import URL

from inspector.record.proxy.capture import Capture, may_be_model_call, readable_codings
from inspector.record.proxy.notices import WEBSOCKET
from inspector.record.proxy.routes import Routes
from inspector.record.proxy.upstream import Upstream, is_loopback

_CONNECT_SECONDS = 30
# aiohttp's default is tighter than a provider's, and must not be what fails a call.
LONGEST_HEADER = 2**17
_HOP_HEADERS = {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "host", "expect"}
_HOP_HEADERS |= {"proxy-authenticate", "proxy-authorization", "proxy-connection"}
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")


def open_session() -> aiohttp.ClientSession:
    """Make a client that adds nothing of its own: no headers, cookies, decoding, queueing or deadline."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, ssl=_trusted_authorities()),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        auto_decompress=False,
        max_line_size=LONGEST_HEADER,
        max_field_size=LONGEST_HEADER,
    )


def _trusted_authorities() -> ssl.SSLContext:
    """The system's, which python.org's build for macOS does not use by itself, and any that the agent was given."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for variable in _CERTIFICATE_VARIABLES:
        if file := os.environ.get(variable):
            with suppress(OSError):
                context.load_verify_locations(file)
    return context


class Forwarder:
    """Handles the proxy's requests. `keep` gets each model call when it ends, and `notify` each notice."""

    def __init__(
        self,
        routes: Routes,
        session: aiohttp.ClientSession,
        keep: Callable[[Capture], object],
        notify: Callable[[str], object],
    ) -> None:
        self._routes = routes
        self._network_proxies = {upstream: upstream.network_proxy() for upstream in routes.upstreams}
        self._session = session
        self._keep = keep
        self._notify = notify

    async def handle(self, request: web.Request) -> web.StreamResponse:
        if _may_be_from_a_web_page(request):
            return web.json_response(
                text=_error("calls from web pages, or to another host's name, are refused"), status=403
            )
        if request.headers.get("Upgrade", "").lower() == "websocket":
            self._notify(WEBSOCKET)
            return web.json_response(text=_error("WebSockets are not recorded; use HTTP streaming"), status=426)
        destination = self._routes.destination(request.rel_url.raw_path, "anthropic-version" in request.headers)
        if destination is None:
            paths = ", ".join(f"/to/{name}" for name in self._routes.named)
            return web.json_response(text=_error(f"no upstream has this path; the routes are {paths}"), status=404)
        upstream = destination.upstream
        url = upstream.locate(destination.path, request.rel_url.raw_query_string)
        if not may_be_model_call(request.method, url.raw_path):
            return await self._forward(request, upstream, url, None)
        capture = Capture(str(url), list(request.headers.items()), request.headers.get("Content-Encoding", ""))
        capture.request = await request.content.read()
        try:
            return await self._forward(request, upstream, url, capture)
        finally:
            # Also reached by cancellation, when the agent hangs up or the proxy stops.
            self._keep(capture)

    async def _forward(
        self, request: web.Request, upstream: Upstream, url: URL, capture: Capture | None
    ) -> web.StreamResponse:
        headers = _end_to_end(request.headers.items())
        if capture:
            headers = [(n, readable_codings(v) if n.lower() == "accept-encoding" else v) for n, v in headers]
        try:
            answer = await self._session.request(
                request.method,
                url.with_user(None) if "Authorization" in request.headers else url,
                headers=headers,
                data=BytesIO(capture.request) if capture else _stream(request),
                allow_redirects=False,
                proxy=self._network_proxies[upstream],
            )
        except (aiohttp.ClientError, OSError, ValueError) as error:
            text = _error(f"no answer from {upstream}: {_reason(error)}")
            if capture:
                capture.status = 502
                capture.response = [text.encode()]
            return web.json_response(text=text, status=502)
        async with answer:
            return await _relay(request, answer, capture)


def _may_be_from_a_web_page(request: web.Request) -> bool:
    """A browser names the page that sent a request, and the host name that it resolved, which may be a hostile one."""
    host = request.headers.get("Host", "")
    try:
        name = urlsplit(f"//{host}").hostname
    except ValueError:
        return True
    if not is_loopback(name) or "@" in host:
        return True
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        return True
    # For an image or a link a browser sends no `Origin`.
    return request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")


def _stream(request: web.Request) -> aiohttp.StreamReader | None:
    return request.content if request.body_exists else None


async def _relay(request: web.Request, answer: aiohttp.ClientResponse, capture: Capture | None) -> web.StreamResponse:
    if capture:
        capture.begin_response(answer.status, answer.headers.get("Content-Encoding", ""))
    response = web.StreamResponse(
        status=answer.status, reason=answer.reason, headers=_end_to_end(answer.headers.items())
    )
    try:
        await response.prepare(request)
        async for piece in answer.content.iter_any():
            if capture:
                capture.response.append(piece)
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
    error = {"type": "api_error", "message": f"inspector record: {message}"}
    return orjson.dumps({"type": "error", "error": error}).decode()
