"""Pick the model calls out of recorded HTTP traffic, which holds calls to any other service too."""

import re
from collections.abc import Callable
from contextlib import suppress

import msgspec
import orjson

from inspector.logs.base import Record
from inspector.logs.containers import BAD_RECORD, decode_repairing, why_bad
from inspector.logs.traces.reader import is_other_call
from inspector.tracker.dialects import Body

CALL_WORDS = (b"messages", b"completions", b"responses", b"enerateContent", b"/interactions", b"/converse")
"""A model call has one of these in its address or its body."""

_MODEL_PATH = re.compile(
    r"""(?: /chat/completions | /v1/messages | /responses(?:/compact)? | /v1\w*/interactions
          | :(?:streamG|g)enerateContent | :(?:streamR|r)awPredict
          | /model/.+/(?:converse|invoke)[\w-]*
        )/?$""",
    re.VERBOSE,
)
_decode_body = msgspec.json.Decoder(Body).decode


def model_body(method: str | None, url: str, text: bytes | None) -> Body | None:
    """The body, if this is a model call. Raises `ValueError` for one at a model's address that cannot be read."""
    if (method or "POST").upper() != "POST" or is_other_call(url):
        return None
    if not is_model_address(url):
        return _body_at_any_address(text)
    if not text:
        raise ValueError("the request's body was not recorded")
    try:
        body = decode_repairing(_decode_body, text)
    except ValueError as error:
        raise ValueError(f"the request's body cannot be read: {why_bad(error)}") from error
    return body if body.is_request and _is_for_a_model(body, url) else None


def is_model_address(url: str) -> bool:
    return _MODEL_PATH.search(url.partition("?")[0]) is not None


def proves_a_call(record: Record, to_exchange: Callable[[bytes], object]) -> bool:
    """Whether a record is a model call, whole or damaged."""
    try:
        return to_exchange(orjson.dumps(record)) is not None
    except msgspec.ValidationError:
        return False
    except BAD_RECORD:
        return True


def _body_at_any_address(text: bytes | None) -> Body | None:
    """A gateway may have a path of its own. Speech and embeddings have a model and an input, so messages are needed."""
    if text and b'"messages"' in text:
        with suppress(ValueError):
            body = decode_repairing(_decode_body, text)
            return body if body.model and body.messages else None
    return None


def _is_for_a_model(body: Body, url: str) -> bool:
    """Services that send text messages have a `/v1/messages` too."""
    return body.model is not None or "/v1/messages" not in url
