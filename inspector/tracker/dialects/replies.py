"""What a model wrote, from a response of any API."""

from typing import Any

from inspector.tracker.dialects.body import field
from inspector.tracker.prompt import Json

_TEXT_TYPES = (None, "text", "output_text")


def reply_text(response: Json) -> str:
    """The reply's visible text, without thinking or tool calls. Empty if it has none, or the log leaves it out."""
    if choices := response.get("choices") or response.get("candidates"):
        first = choices[0] if isinstance(choices, list) else None
        return _text_in(field(first, "message") or field(first, "content"))
    for key in ("content", "output", "outputs", "steps", "message"):
        if key in response:
            return _text_in(response[key])
    return ""


def _text_in(value: Any) -> str:
    """The APIs nest text differently, but all under the same few keys."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text_in, value)))
    if not isinstance(value, dict) or value.get("thought"):
        return ""
    kind = value.get("type")
    if kind in _TEXT_TYPES and isinstance(text := value.get("text"), str):
        return text
    if kind in (None, "message", "model_output"):
        return _text_in(value.get("content") or value.get("parts") or value.get("message"))
    return ""
