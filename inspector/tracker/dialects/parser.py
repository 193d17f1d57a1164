"""Turn a request body and its response into a `Request`."""

import re
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from msgspec import Struct, ValidationError
from msgspec.json import encode

from inspector.tracker.dialects import anthropic, responses
from inspector.tracker.dialects.body import Body, Dialect, Layout, field
from inspector.tracker.dialects.registry import DIALECTS
from inspector.tracker.prompt import (
    AppendOnlyLog,
    DigestMemo,
    Head,
    History,
    Json,
    MalformedRequest,
    Message,
    Request,
    Settings,
    Source,
    StablePrefix,
    Usage,
    lifetime,
    unlogged,
)

SESSION_HEADERS = ("x-claude-code-session-id", "session-id", "session_id", "x-session-id")
RECENT_HISTORIES = 64
_OPENING_MESSAGES = 4
_MODEL_IN_PATH = re.compile(r"/models?/(.+?)(?:/(?:converse|invoke)[\w-]*|:[a-z]\w+)$|/deployments/([^/]+)/")


class Exchange(Struct, gc=False):
    """A body, with what is known about its sending and its answer."""

    body: Body
    response: Json | None = None
    url: str = ""
    time: float | None = None
    session: str = ""
    headers: Json | None = None
    first_byte: float = 0
    source: Source | None = None
    pending: bool = False
    markers_logged: bool = True
    provider: str = ""
    """As the log names it, where it gives no URL."""


class _Stored(NamedTuple):
    """What a server keeps for the requests that continue a response."""

    request: Request
    history: History


@lru_cache(256)
def _address(url: str) -> tuple[str, str, str]:
    """The host, the path, and the model if the path names one."""
    parts = urlsplit(url)
    path = unquote(parts.path).rstrip("/")
    named = _MODEL_IN_PATH.search(path)
    return parts.netloc.rpartition("@")[2].lower(), path, (named[1] or named[2]) if named else ""


def settings_of(values: Json) -> Settings:
    return tuple(
        (name, value if isinstance(value, str) else encode(value).decode())
        for name, value in sorted(values.items())
        if value is not None
    )


def usage_of(response: Json, dialect: Dialect) -> Usage | None:
    reported = response.get("usage") or response.get("usageMetadata") or response.get("usage_metadata")
    if not reported:
        return None
    # Anthropic's key is also in a Responses usage, where it counts the cached tokens too.
    shaped = (each for each in DIALECTS if each.usage_key in reported and each is not anthropic.DIALECT)
    messages_shaped = "input_tokens" in reported and dialect is not responses.DIALECT
    usage = next(shaped, anthropic.DIALECT if messages_shaped else dialect).usage(reported, response)
    return usage if usage and usage.prompt else None


class BodyParser:
    """Parses the bodies of one log. Its work follows the bytes that it has not seen before."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._prefix = StablePrefix()
        self._logs: dict[tuple[object, ...], AppendOnlyLog] = {}
        self._stored: dict[str, _Stored] = {}
        self._served_models: dict[str, str] = {}

    def parse(self, exchange: Exchange) -> Request:
        """Raises `MalformedRequest` for a body that no provider would take."""
        try:
            return self._parse(exchange)
        except (AttributeError, KeyError, TypeError, ValidationError) as error:
            problem = f"the field {error} is missing" if isinstance(error, KeyError) else "a field has the wrong type"
            raise MalformedRequest(problem) from error

    def _parse(self, exchange: Exchange) -> Request:
        body, response = exchange.body, exchange.response or {}
        host, path, model = _address(exchange.url)
        dialect = next((each for each in DIALECTS if each.recognises(body, path)), None)
        if dialect is None:
            raise MalformedRequest("the body has no messages, input or contents")
        layout = dialect.lay_out(body)
        headers = {name.lower(): value for name, value in (exchange.headers or {}).items()}
        parent = self._stored.get(layout.follows) if layout.follows else None
        settings = settings_of(layout.settings | {"betas": headers.get("anthropic-beta")})
        automatic = None if body.cache_control is None else lifetime(body.cache_control)
        if parent and layout.inherits_head:
            settings, automatic = parent.request.settings, parent.request.automatic_marker
        status = str(response.get("status"))
        request = Request(
            head=self._head(layout, parent),
            history=self._history(layout, parent),
            model=self._model(body.model or body.modelId or model, response),
            time=exchange.time,
            usage=usage_of(response, dialect),
            id=_text(response.get("id") or response.get("responseId")) or None,
            source=exchange.source,
            markers_logged=exchange.markers_logged and (parent is not None or not layout.inherits_head),
            settings=settings,
            status=int(status) if status.isdecimal() else None,
            pending=exchange.pending,
            host=host,
            provider=_text(response.get("provider")) or exchange.provider,
            session=exchange.session or _session(body, headers),
            subagent_id=_text(headers.get("thread-id"))
            if headers.get("thread-id") != headers.get("session-id")
            else "",
            cache_key=_text(body.prompt_cache_key) + _text(body.cache_salt),
            follows=parent.request.id if parent else None,
            automatic_marker=automatic,
            first_byte=exchange.first_byte,
            diagnosis=anthropic.diagnosis(response) or responses.diagnosis(response),
            local="timings" in response,
            errored=bool(response.get("error")) and not response.get("usage"),
        )
        if request.answered and (body.thread or dialect is responses.DIALECT):
            self._store(request, dialect.reply(response), layout, body)
        return request

    def _model(self, asked: str, response: Json) -> str:
        """The model that served the call. An answer that names none is no model switch."""
        if served := _text(response.get("model") or response.get("modelVersion")):
            self._served_models[asked] = served
        return self._served_models.get(asked, asked)

    def _head(self, layout: Layout, parent: _Stored | None) -> Head:
        if layout.inherits_head:
            return parent.request.head if parent else self._prefix.build(None, None)
        tools = self._memo.messages(*layout.tools)
        system = [message for parse, pieces in layout.system for message in self._memo.messages(parse, pieces)]
        if parent and parent.request.history.first_position:
            # Its tools or instructions were input items, which the server holds with the rest.
            held = parent.request.head
            tools, system = tools or list(held.tools or ()), system or list(held.system or ())
        return self._prefix.build(tools, system)

    def _history(self, layout: Layout, parent: _Stored | None) -> History:
        messages = self._memo.messages(*layout.messages)
        if parent:
            return parent.history.extend(messages)
        if layout.follows:
            return History().extend([unlogged(self._memo, "assistant", layout.follows), *messages])
        opening = (layout.first_position, *messages[:_OPENING_MESSAGES])
        log = self._logs.pop(opening, None) or AppendOnlyLog(layout.first_position)
        self._logs[opening] = log
        if len(self._logs) > RECENT_HISTORIES:
            del self._logs[next(iter(self._logs))]
        log.sync(messages)
        return log.history

    def _store(self, request: Request, reply: list[Any] | None, layout: Layout, body: Body) -> None:
        parse = layout.messages[0]
        added: list[Message] = [parse(self._memo, item) for item in reply or ()]
        if reply is None:
            added = [unlogged(self._memo, "assistant", request.id or "")]
        stored = _Stored(request, request.history.extend(added))
        for name in (request.id, layout.follows if body.conversation else None):
            if name:
                self._stored[name] = stored


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _session(body: Body, headers: Json) -> str:
    named = (headers.get(name) for name in SESSION_HEADERS)
    found = next(filter(None, named), None) or body.session_id or field(body.metadata, "user_id")
    found = found or body.prompt_cache_key
    # `user_id` can name an account, and only equality matters here.
    return sha256(str(found).encode()).hexdigest()[:16] if found else ""
