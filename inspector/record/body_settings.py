"""Hide the credentials in a body's settings, whatever they are called.

A list of credentials' names would always lag, so the lists here are of what is safe. Any other text is replaced by a
keyed digest, which shows whether it changed and nothing else.
"""

import hmac
import re
import secrets
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from inspector.logs import recordings_folder
from inspector.record.credentials import Credentials, plain_url
from inspector.record.log_file import create_once


def _names(text: str) -> frozenset[str]:
    """In the form that `_spelling` gives."""
    return frozenset(text.replace("_", "").split())


# What the model reads or writes, where a field called `password` is only a word.
_PROMPT = _names("""
    messages input contents system instructions system_instruction prompt prediction documents functions
    stop stop_sequences response_format output_format text_format text format grammar json_schema guided_json
    response_schema response_json_schema
""")
# These hold more of the body, and not one setting.
_NESTED_BODIES = _names("config generation_config inference_config output_config additional_model_request_fields")
_TOOL_LISTS = _names("tools tool_config")
_TOOL_TEXT = _names("""
    title description server_description parameters parameters_json_schema input_schema input_examples output_schema
    response response_json_schema format
""")
# Settings that providers document, and whose values are names or ids.
_SAFE = _names("""
    type name id model model_id models role mode ttl effort user user_id session_id safety_identifier
    cache_control cache_control_injection_points cached_content prompt_cache_key prompt_cache_options
    prompt_cache_retention previous_response_id previous_interaction_id conversation thread diagnostics
    anthropic_version anthropic_beta schema_version api_version service_tier inference_geo speed keep_alive
    thinking thinking_config reasoning reasoning_config reasoning_effort verbosity context_management truncation
    tool_choice function_call function_calling_config chat_template_kwargs include modalities response_modalities
    response_mime_type safety_settings stream_options provider agent
    server_label mcp_server_name connector_id allowed_tools allowed_callers require_approval vector_store_ids file_ids
    allowed_domains blocked_domains user_location search_context_size size
""")
_SAFE_ANYWHERE = _names("type name model user_id allowed_tools")
_SECRET_NAME = re.compile(r"key|token(?!s)|secret|auth(?!or$)|credential|passw|pwd|cookie|headers|signature|^env$")
# Usual choices of a setting, and usual steps of a path. Any other word may be a password.
_PLAIN_WORDS = _names("""
    auto none default always never required enabled disabled on off true false minimal low medium high max
    text json api mcp sse stream chat completions messages responses
""")
_VERSION = re.compile(r"v\d{1,2}(?:(?:alpha|beta)\d?)?")
# In a call's own path, the model's name and the method follow these. Any other step may be a gateway's token.
_MODEL_AND_METHOD = re.compile(r"/(?:models?|deployments)/.*|/[^/]*/?$")
_PROVIDERS_STEPS = _names("""
    anthropic openai google gemini backend-api codex projects locations publishers compatible-mode paas coding beta
""")
_KEY_BYTES = 32
_DIGEST_CHARACTERS = 12


class _Place(Enum):
    """What is known about the part of the body that a value is in."""

    BODY = auto()
    TOOL = auto()
    SAFE = auto()
    UNKNOWN = auto()
    SECRET = auto()


class SettingsFilter:
    """Copies bodies with their settings hidden. It adds those to `credentials`, since errors may repeat them."""

    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials

    def body(self, fields: dict[str, Any]) -> dict[str, Any]:
        """The prompt is shared with the original, and not copied."""
        return self._fields(fields, _Place.BODY)

    def call_url(self, url: str) -> str:
        """Without its user and query, and without the tokens that some gateways take in the path."""
        parts = urlsplit(plain_url(url))
        ending = _MODEL_AND_METHOD.search(parts.path)
        if ending is None:
            return parts.geturl()
        steps = parts.path[: ending.start()].split("/")
        start = "/".join(step if step in _PROVIDERS_STEPS else self._unless_choice(step) for step in steps)
        return parts._replace(path=start + ending[0]).geturl()

    def _fields(self, fields: dict[str, Any], place: _Place) -> dict[str, Any]:
        return {name: self._field(_spelling(name), value, place) for name, value in fields.items()}

    def _field(self, name: str, value: Any, place: _Place) -> Any:
        if place is _Place.BODY and name == "input" and isinstance(value, list):
            return [self._input_item(item) for item in value]
        if (place is _Place.BODY and name in _PROMPT) or (place is _Place.TOOL and name in _TOOL_TEXT):
            return value
        return self._value(name, value, _place_of(name, place))

    def _input_item(self, item: Any) -> Any:
        """Some items define tools."""
        if isinstance(item, dict) and "tools" in item:
            return item | {"tools": self._value("tools", item["tools"], _Place.TOOL)}
        return item

    def _value(self, name: str, value: Any, place: _Place) -> Any:
        if isinstance(value, dict):
            return self._fields(value, place)
        if isinstance(value, list | tuple):
            return type(value)(self._value(name, item, place) for item in value)
        if place is _Place.SECRET and type(value) in (str, int) and value != "":
            return self._hide(str(value), name)
        if not isinstance(value, str):
            return value
        if value.startswith(("http://", "https://")):
            with suppress(ValueError):
                return self._address(value)
        return value if place is _Place.SAFE else self._unless_choice(value)

    def _address(self, url: str) -> str:
        """Keep the host, and the steps of the path that are plain words."""
        parts = urlsplit(url)
        user, _, host = parts.netloc.rpartition("@")
        path = "/".join(map(self._unless_choice, parts.path.split("/")))
        rest = user + parts.query + parts.fragment
        if rest:
            self._credentials.add_url(url)
        return f"{parts.scheme}://{host}{path}" + (f"?{_stand_in(rest)}" if rest else "")

    def _unless_choice(self, text: str) -> str:
        return text if not text or text in _PLAIN_WORDS or _VERSION.fullmatch(text) else self._hide(text)

    def _hide(self, text: str, name: str = "") -> str:
        self._credentials.add(name, text)
        return _stand_in(text)


def _spelling(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _place_of(name: str, outer: _Place) -> _Place:
    if outer is _Place.SECRET:
        return outer
    if name in (_SAFE_ANYWHERE if outer is _Place.UNKNOWN else _SAFE):
        return _Place.SAFE
    if _SECRET_NAME.search(name):
        return _Place.SECRET
    if outer is not _Place.BODY:
        return outer
    if name in _NESTED_BODIES:
        return _Place.BODY
    return _Place.TOOL if name in _TOOL_LISTS else _Place.UNKNOWN


def _stand_in(text: str) -> str:
    key = _digest_key(recordings_folder().with_name("redaction.key"))
    digest = hmac.digest(key, text.encode(errors="surrogatepass"), "sha256")
    return f"[redacted:{digest.hex()[:_DIGEST_CHARACTERS]}]"


@cache
def _digest_key(path: Path) -> bytes:
    """Without a key, a log would let its reader test guesses. It is kept so that a restart changes no setting."""
    key = secrets.token_bytes(_KEY_BYTES)
    with suppress(OSError):
        return create_once(path, key)
    return key
