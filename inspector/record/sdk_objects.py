"""What Python agents pass to their SDKs and get back, as plain JSON values. No SDK is imported."""

import base64
import dataclasses
from collections.abc import Collection, Mapping
from datetime import date
from enum import Enum
from typing import Any

from inspector.record.errors import UnloggableError
from inspector.tracker.dialects import assemble_events

_SENTINELS = {"NotGiven", "Omit"}
# Arguments that steer the client, and are no part of the body.
_CLIENT_OPTIONS = ("extra_query", "timeout")


def request_body(arguments: Any) -> tuple[dict[str, Any], list[tuple[str, str]]]:
    """Split the arguments of an SDK call into the body and the headers that the SDK sends for them."""
    body = plain(arguments)
    if not isinstance(body, dict):
        raise UnloggableError("the request is not a JSON object")
    headers = [(name, str(value)) for name, value in (body.pop("extra_headers", None) or {}).items() if value]
    headers += [("anthropic-beta", beta) for beta in body.pop("betas", None) or ()]
    for name in _CLIENT_OPTIONS:
        body.pop(name, None)
    body.update(body.pop("extra_body", None) or {})
    return body, headers


def response_body(response: Any) -> tuple[dict[str, Any], int]:
    """Give the provider's object and the HTTP status for a response, a list of stream events or an exception."""
    if isinstance(response, BaseException):
        # With no status the call got no answer, for which the proxy also says 502.
        return {"error": {"message": str(response)}}, getattr(response, "status_code", None) or 502
    body = plain(response)
    if isinstance(body, list):
        return assemble_events(body), 200
    body.pop("ResponseMetadata", None)  # The HTTP headers, from boto3.
    body.pop("sdkHttpResponse", None)  # The same, from google-genai.
    status = body.get("status")
    return body, status if isinstance(status, int) else 200


def plain(value: Any) -> Any:
    """Copy a value as JSON types, in its own key order."""
    if isinstance(value, Enum):
        return plain(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(name): plain(item) for name, item in value.items() if type(item).__name__ not in _SENTINELS}
    if isinstance(value, bytes | bytearray):
        return base64.b64encode(value).decode()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, type) and hasattr(value, "model_json_schema"):
        return value.model_json_schema()
    if hasattr(value, "model_dump"):
        # As the SDKs send a model back: only what was set, less what their parsing helpers added.
        added = getattr(value, "__api_exclude__", None)
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=added, warnings=False)
    if hasattr(value, "to_dict"):
        return plain(value.to_dict())
    if dataclasses.is_dataclass(value):
        return plain({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    # Not any iterable: reading a generator or a live stream here would take its items from the agent.
    if isinstance(value, Collection):
        return [plain(item) for item in value]
    raise UnloggableError(f"a {type(value).__name__} has no JSON form")
