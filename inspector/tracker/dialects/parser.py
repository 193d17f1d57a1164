"""Turn a request body and its response into a `Request`."""

import re
from functools import lru_cache
from hashlib import sha256
from urllib.parse import unquote, urlsplit

from msgspec import Struct, ValidationError
from msgspec.json import encode
from msgspec.structs import replace

from inspector.tracker.dialects.apis import DIALECTS, anthropic, responses
from inspector.tracker.dialects.body import Body, Dialect, Layout, field
from inspector.tracker.dialects.histories import RecentHistories, StoredResponse, StoredResponses
from inspector.tracker.dialects.injected_markers import inject_markers
from inspector.tracker.dialects.replies import final_text
from inspector.tracker.dialects.usage import UsageReader, is_from_local_server, served_settings
from inspector.tracker.prompt import (
    NOT_LOGGED,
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
    lifetime,
    unlogged,
)

SESSION_HEADERS = ("x-claude-code-session-id", "session-id", "session_id", "x-session-id")
_MODEL_IN_PATH = re.compile(r"/models?/(.+?)(?:/(?:converse|invoke)[\w-]*|:[a-z]\w+)$|/deployments/([^/]+)/")
_GLOBAL_PROFILE = re.compile(r"\bglobal\.\w+\.")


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
    dialect: Dialect | None = None
    """For a body in a shape that no API has, such as a trace's own."""
    rebuilt_by: str = ""


class _Address(Struct, frozen=True):
    host: str
    path: str
    model: str
    """Empty unless the path names one."""


@lru_cache(256)
def _address(url: str) -> _Address:
    parts = urlsplit(url)
    path = unquote(parts.path).rstrip("/")
    named = _MODEL_IN_PATH.search(path)
    return _Address(parts.netloc.rpartition("@")[2].lower(), path, (named[1] or named[2]) if named else "")


def settings_of(values: Json) -> Settings:
    """Sorted pairs of text, without those that are None."""
    pairs = [
        (name, value if isinstance(value, str) else encode(value).decode())
        for name, value in values.items()
        if value is not None
    ]
    return tuple(sorted(pairs))


class BodyParser:
    """Parses the bodies of one log. Its work follows the bytes that it has not seen before."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._prefix = StablePrefix()
        self._usage = UsageReader()
        self._recent = RecentHistories()
        self._stored = StoredResponses()
        self._served_models: dict[str, str] = {}

    def parse(self, exchange: Exchange) -> Request:
        """Raises `MalformedRequest` for a body that no provider would take, unless its answer says just that."""
        try:
            return self._parse(exchange)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            refused = Request(NOT_LOGGED, History(), time=exchange.time, source=exchange.source)
            refused = replace(refused, model=exchange.body.model or "", status=_status(exchange.response or {}))
            if refused.failed:
                return refused
            if isinstance(error, ValueError) and not isinstance(error, ValidationError):
                raise
            problem = f"the field {error} is missing" if isinstance(error, KeyError) else "a field has the wrong type"
            raise MalformedRequest(problem) from error

    def _parse(self, exchange: Exchange) -> Request:
        body = exchange.body
        response = exchange.response or {}
        address = _address(exchange.url)
        dialect = exchange.dialect or _dialect_of(body, address.path)
        layout = dialect.lay_out(body)
        headers = {name.lower(): value for name, value in exchange.headers.items()} if exchange.headers else {}
        parent = self._stored.get(layout.follows) if layout.follows else None
        if parent and layout.inherits_head:
            settings = parent.settings
            automatic_marker = parent.automatic_marker
        else:
            betas = {"betas": _betas(body, headers)}
            settings = settings_of(layout.settings | betas | served_settings(response, address.host))
            automatic_marker = None if body.cache_control is None else lifetime(body.cache_control)
        head, history = self._prompt(body, layout, parent)
        model = self._model(body.model or body.modelId or address.model, response)
        usage = self._usage.read(response, dialect, address.host, model)
        if usage and layout.settings.get("cache_mode") == "stored":
            usage = replace(usage, write=0)  # Stored content is written by a call of its own.
        thread = headers.get("thread-id")
        request = Request(
            head=head,
            history=history,
            model=model,
            time=exchange.time,
            usage=usage,
            id=_text(response.get("id") or response.get("responseId")) or None,
            source=exchange.source,
            markers_logged=exchange.markers_logged and (parent is not None or not layout.inherits_head),
            settings=settings,
            status=_status(response),
            pending=exchange.pending,
            host=address.host,
            provider=_text(response.get("provider")) or exchange.provider,
            session=exchange.session or _session(body, headers),
            subagent_id="" if thread == headers.get("session-id") else _text(thread),
            cache_key=_text(body.prompt_cache_key) + _text(body.cache_salt),
            follows=parent.id if parent else None,
            automatic_marker=automatic_marker,
            recorded_edit="compaction" if parent and parent.compacted else None,
            first_byte=exchange.first_byte,
            diagnosis=anthropic.diagnosis(response) or responses.diagnosis(response),
            local=is_from_local_server(response),
            errored=_is_error(response),
            rebuilt_by=exchange.rebuilt_by,
            asks_for_summary=address.path.endswith("/responses/compact"),
            takes_markers=dialect.takes_markers,
            reply=final_text(response),
        )
        if (body.thread or dialect is responses.DIALECT) and request.answered:
            stored = self._store(request, dialect.reply(response), layout)
            for name in (request.id, layout.follows if body.conversation else None):
                if name:
                    self._stored.keep(name, stored)
        return request

    def _model(self, asked: str, response: Json) -> str:
        """The model that served the call. An answer that names none is no model switch."""
        served = _text(response.get("model") or response.get("modelVersion"))
        if not served:
            return self._served_models.get(asked, asked)
        # Bedrock's answer leaves out that the profile was the global one, which costs less.
        if "global." in asked and (profile := _GLOBAL_PROFILE.search(asked)) and not served.startswith(profile[0]):
            served = profile[0] + served
        self._served_models[asked] = served
        return served

    def _prompt(self, body: Body, layout: Layout, parent: StoredResponse | None) -> tuple[Head, History]:
        messages = self._memo.messages(*layout.messages)
        if layout.inherits_head:
            head = parent.head if parent else self._prefix.build(None, None)
            return head, self._history(messages, layout, parent)
        tools = self._memo.messages(*layout.tools)
        system = [message for parse, pieces in layout.system for message in self._memo.messages(parse, pieces)]
        if body.cache_control_injection_points:
            inject_markers(body.cache_control_injection_points, tools, system, messages, layout.first_position)
        if parent and parent.history.first_position:
            # Its tools or instructions were input items, which the server holds with the rest.
            tools = tools or list(parent.head.tools or ())
            system = system or list(parent.head.system or ())
        return self._prefix.build(tools, system), self._history(messages, layout, parent)

    def _history(self, messages: list[Message], layout: Layout, parent: StoredResponse | None) -> History:
        if parent:
            return parent.history.extend(messages)
        if layout.follows:
            return History().extend([unlogged(self._memo, "assistant", layout.follows), *messages])
        return self._recent.history(messages, layout.first_position)

    def _store(self, request: Request, reply: list[Json] | None, layout: Layout) -> StoredResponse:
        """What the server holds after this reply. The reply to a call for a summary is the whole history."""
        if reply is None:
            added = [unlogged(self._memo, "assistant", request.id or "")]
        else:
            added = [layout.messages[0](self._memo, item) for item in reply]
        earlier = History(request.history.first_position) if request.asks_for_summary else request.history
        return StoredResponse(
            id=request.id,
            head=request.head,
            history=earlier.extend(added),
            settings=request.settings,
            automatic_marker=request.automatic_marker,
            compacted=request.asks_for_summary or any(message.resets for message in added),
        )


def _dialect_of(body: Body, path: str) -> Dialect:
    for dialect in DIALECTS:
        if dialect.recognises(body, path):
            return dialect
    raise MalformedRequest("the body has no messages, input or contents")


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _status(response: Json) -> int | None:
    status = str(response.get("status"))
    return int(status) if status.isdecimal() else None


def _is_error(response: Json) -> bool:
    """vLLM and AWS have shapes of their own."""
    if response.get("usage"):
        return False
    return bool(response.get("error")) or response.get("object") == "error" or "__type" in response


def _betas(body: Body, headers: Json) -> str | None:
    """They are a set, so their order and spacing are no change."""
    named = headers.get("anthropic-beta") or headers.get("x-anthropic-beta") or body.anthropic_beta or body.betas
    if not named and (body.extra_headers or body.additionalModelRequestFields):
        named = field(body.extra_headers, "anthropic-beta") or field(
            body.additionalModelRequestFields, "anthropic_beta"
        )
    if not named:
        return None
    names = named.split(",") if isinstance(named, str) else named
    return ",".join(sorted({name.strip() for name in names}))


def _session(body: Body, headers: Json) -> str:
    named = next(filter(None, map(headers.get, SESSION_HEADERS)), None)
    found = named or body.session_id or field(body.metadata, "user_id") or body.prompt_cache_key
    # `user_id` can name an account, and only equality matters here.
    return sha256(str(found).encode()).hexdigest()[:16] if found else ""
