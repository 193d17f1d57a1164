"""What a model wrote, from a response of any API."""

from typing import Any

from inspector.tracker.dialects.body import field
from inspector.tracker.prompt import Json

_TEXT_TYPES = (None, "text", "output_text")
_MESSAGE_TYPES = (None, "message", "model_output")
_CALL_TYPES = ("tool_use", "function_call", "custom_tool_call")
_CALL_KEYS = ("tool_calls", "toolUse", "functionCall", "function_call")


def final_text(response: Json) -> str:
    """The visible text of a reply that calls no tool. Empty for any other, or where the log leaves it out."""
    if choices := response.get("choices") or response.get("candidates"):
        first = choices[0] if isinstance(choices, list) else None
        reply = field(first, "message") or field(first, "content")
    else:
        reply = response.get("content") or response.get("output") or response.get("steps") or response.get("message")
    texts: list[str] = []
    return "\n".join(texts) if reply and _collect(reply, texts) else ""


def _collect(value: Any, texts: list[str]) -> bool:
    """Add the text in a value, or return False at a tool call. The APIs nest text under the same few keys."""
    if isinstance(value, str):
        texts.append(value)
    elif isinstance(value, list):
        return all(_collect(item, texts) for item in value)
    elif isinstance(value, dict) and not value.get("thought"):
        kind = value.get("type")
        if kind in _CALL_TYPES or (kind is None and any(map(value.get, _CALL_KEYS))):
            return False
        if kind in _TEXT_TYPES and isinstance(value.get("text"), str):
            texts.append(value["text"])
        elif kind in _MESSAGE_TYPES:
            return _collect(value.get("content") or value.get("parts") or value.get("message"), texts)
    return True
