"""What Python agents pass to their SDKs and get back, as the JSON that it stands for. No SDK is imported.

`Tracker.track` and `LogWriter` both come through here, so a call is judged the same live and from its log.
"""

import inspect
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, get_origin

import msgspec
import orjson

from inspector.tracker.dialects.body import Body
from inspector.tracker.dialects.streams import assemble, assemble_events, well_formed
from inspector.tracker.prompt import Json, MalformedRequest

_SENTINELS = ("NotGiven", "Omit")
# Arguments that steer the client, and are no part of the body.
_CLIENT_OPTIONS = ("extra_query", "timeout", "client")
# The HTTP headers, as boto3 and google-genai add them to a response, and the latter's copy of the history.
_CLIENT_ADDITIONS = ("ResponseMetadata", "sdkHttpResponse", "sdk_http_response", "automaticFunctionCallingHistory")
# What the proxy also answers when a call gets no answer.
_NO_ANSWER = 502
_ONLY_PLAIN_TYPES = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_PASSTHROUGH_SUBCLASS
_decode_body = msgspec.json.Decoder(Body).decode


class SentBody(NamedTuple):
    """What an SDK sends for a call's arguments."""

    fields: Json
    headers: list[tuple[str, str]]


def sent_body(arguments: Any) -> SentBody:
    """From an SDK call's keyword arguments, or from a body as text or bytes. Raises `MalformedRequest`."""
    if isinstance(arguments, bytes | str):
        return SentBody(_json_object(arguments), [])
    fields, headers = _split(arguments)
    return SentBody(_plain(fields), headers)


def body_of(arguments: Any) -> tuple[Body, Json]:
    """The same, ready to be parsed, with its headers by name."""
    if isinstance(arguments, bytes | str):
        with suppress(ValueError):
            return _decode_body(arguments), {}
        # It may only have a lone surrogate, a NaN or a byte order mark.
        fields, pairs = sent_body(arguments)
    else:
        fields, pairs = _split(arguments)
    headers: Json = {}
    for name, value in pairs:
        headers[name] = f"{headers[name]},{value}" if name in headers else value
    try:
        return _decode_body(strict_json(fields)), headers
    except msgspec.DecodeError as error:
        raise MalformedRequest(str(error)) from error


def _split(arguments: Any) -> SentBody:
    """Sort the arguments into body and headers. The prompt is not copied, and may still hold an SDK's objects."""
    if not isinstance(arguments, Mapping):
        arguments = _plain(arguments)
    if not isinstance(arguments, Mapping):
        raise MalformedRequest("the request is not a JSON object")
    fields = {
        name: value for name, value in arguments.items() if not _is_sentinel(value) and name not in _CLIENT_OPTIONS
    }
    if "modelId" in fields and isinstance(fields.get("body"), bytes | str):  # boto3's invoke_model.
        fields = {"modelId": fields["modelId"]} | _json_object(fields["body"])
    headers = _plain(fields.pop("extra_headers", None)) or {}
    fields.update(fields.pop("extra_body", None) or {})
    if isinstance(config := _plain(fields.get("config")), dict):  # google-genai's.
        options = config.pop("httpOptions", None) or config.pop("http_options", None) or {}
        fields["config"] = config
        fields.update(options.get("extraBody") or options.get("extra_body") or {})
        headers.update(options.get("headers") or {})
    pairs = [(name, str(value)) for name, value in headers.items() if value]
    return SentBody(fields, pairs + [("anthropic-beta", beta) for beta in fields.pop("betas", None) or ()])


def response_of(response: Any) -> Json | None:
    """The provider's object with its HTTP `status`, from a response, its stream events, its bytes or an exception."""
    if response is None:
        return None
    if isinstance(response, BaseException):
        # google-genai calls it `code`.
        statuses = (getattr(response, name, None) for name in ("status_code", "code"))
        status = next((each for each in statuses if isinstance(each, int)), _NO_ANSWER)
        return {"status": status, "error": {"message": str(response)}}
    if isinstance(response, bytes | str):
        found = assemble(response.encode(errors="backslashreplace") if isinstance(response, str) else response)
    else:
        found = msgspec.json.decode(strict_json(response))
        found = assemble_events(found) if isinstance(found, list) else found
    if not isinstance(found, dict):
        raise MalformedRequest("the response is not a JSON object")
    for name in _CLIENT_ADDITIONS:
        found.pop(name, None)
    # The Responses API has a `status` of its own, in words.
    own_status = str(found.pop("status", None))
    return {"status": int(own_status) if own_status.isdecimal() else 200} | found


def strict_json(value: Any) -> bytes:
    """Encode a value so that any decoder takes them: a lone surrogate becomes U+FFFD, and a NaN null."""
    with suppress(orjson.JSONEncodeError):
        # It is faster, and is left only the plain types, whose values both write alike.
        return orjson.dumps(value, option=_ONLY_PLAIN_TYPES)
    try:
        return msgspec.json.encode(value, enc_hook=_json_form)
    except UnicodeEncodeError:
        return msgspec.json.encode(json.loads(well_formed(json.dumps(_plain(value), ensure_ascii=False))))


def _json_object(text: bytes | str) -> Json:
    # Not orjson, which rounds long integers. The standard decoder is slower, and alone keeps lone surrogates.
    for decode in (msgspec.json.decode, json.loads):
        with suppress(ValueError):
            if isinstance(value := decode(text), dict):
                return value
    raise MalformedRequest("the request is not a JSON object")


def _is_sentinel(value: Any) -> bool:
    return type(value).__name__ in _SENTINELS


def _plain(value: Any) -> Any:
    """Copy a value as JSON types, in its own key order."""
    return msgspec.to_builtins(value, str_keys=True, enc_hook=_json_form)


def _json_form(value: Any) -> Any:
    """One step toward JSON, for a type that msgspec does not know."""
    if _is_sentinel(value):
        return None
    for builtin in (str, int, float):
        if isinstance(value, builtin):
            return builtin(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, type) or get_origin(value):  # A type that stands for an output's schema.
        return value.model_json_schema() if hasattr(value, "model_json_schema") else str(value)
    if inspect.isroutine(value):
        return _declaration(value)
    if hasattr(value, "model_dump"):
        return _model_fields(value)
    if hasattr(value, "to_dict"):
        return value.to_dict()
    # Not any iterable: reading a generator or a live stream here would take its items from the agent.
    if isinstance(value, Collection):
        return list(value)
    raise MalformedRequest(f"a {type(value).__name__} has no JSON form")


def _model_fields(model: Any) -> Any:
    """As the SDKs send a pydantic model: only what was set, less what their parsing helpers added."""
    added = getattr(model, "__api_exclude__", None)
    options = {"by_alias": True, "exclude_unset": True, "exclude": added, "warnings": False}
    try:
        return model.model_dump(mode="json", **options)
    except (ValueError, RuntimeError):
        # It holds a function or a class, as google-genai's config may.
        return model.model_dump(mode="python", **options)


def _declaration(function: Any) -> Json:
    """Stands for the tool that google-genai makes of a function: it changes when that does."""
    parameters = inspect.signature(function).parameters.values()
    # A default may be an object whose text holds its address.
    signature = ", ".join(str(parameter.replace(default=parameter.empty)) for parameter in parameters)
    declared = {"name": function.__name__, "description": inspect.getdoc(function), "parameters": signature}
    return {"functionDeclarations": [declared]}
