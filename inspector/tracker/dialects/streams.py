"""A response body, streamed or not and perhaps cut short, as the object that the provider returns unstreamed.

Events are recognised by their shape, since gateways serve any API under any path. While they arrive, text is kept
in pieces and lists by index, so that the work is linear; `_finish` then turns both into plain JSON values.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from inspector.tracker.dialects.framing import MISSHAPEN, array_items, bedrock_events, json_object, server_sent_events
from inspector.tracker.prompt import Json

_BEDROCK_METRICS = "amazon-bedrock-invocationMetrics"
_CONVERSE_EVENTS = {"messageStart", "contentBlockStart", "contentBlockDelta", "messageStop", "metadata"}
# Fields whose deltas continue a string. Any other is repeated whole, or sent once.
_CONTINUED = {"arguments", "content", "input", "reasoning", "reasoning_content", "refusal", "summary", "text"}
_CONTINUED |= {"thinking", "transcript"}


class _Text(list[str]):
    """A string in pieces."""


class _JsonText(_Text):
    """A tool's input, as JSON text in pieces."""


class _Slots(dict[int, Any]):
    """A list whose items arrive by index."""


def assemble(data: bytes, content_type: str = "") -> dict[str, Any]:
    """Rebuild a response from JSON, JSON Lines, server-sent events or Bedrock frames, less what is unreadable."""
    if "amazon.eventstream" in content_type or data.startswith(b"\0"):
        return assemble_events(bedrock_events(data))
    text = data.decode("utf-8-sig", "replace").lstrip()
    if text.startswith("{"):
        if whole := json_object(text):
            return _finished(whole)
        return assemble_events(map(json_object, text.split("\n")))  # Ollama streams an object a line.
    return assemble_events(array_items(text) if text.startswith("[") else server_sent_events(text))


def assemble_events(events: Iterable[Any]) -> dict[str, Any]:
    """Rebuild a response from its decoded stream events, which it may alter."""
    response: Json = {}
    for event in events:
        with suppress(*MISSHAPEN):
            _add_event(response, event)
    return _finished(response)


def well_formed(text: str) -> str:
    """Join the halves of each surrogate pair, and turn a lone one into U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _finished(response: Json) -> Json:
    try:
        return {name: _finish(value) for name, value in response.items()}
    except RecursionError:
        return {}


def _add_event(response: Json, event: Json) -> None:
    kind = event.get("type") or ""
    if _BEDROCK_METRICS in event:
        response[_BEDROCK_METRICS] = event[_BEDROCK_METRICS]
    if kind == "error" or event.get("error"):
        response["error"] = event.get("error") or event
    if kind.startswith("response."):
        _add_responses_event(response, kind.removeprefix("response."), event)
    elif kind.startswith(("message_", "content_block_")):
        _add_messages_event(response, kind, event)
    elif "event_type" in event:
        _add_interaction_event(response, event["event_type"], event)
    elif "done" in event:
        _merge(response.setdefault("message", {}), event.pop("message", None) or {})
        _overlay(response, event)
    elif "choices" in event or "usage" in event:
        _add_chat_chunk(response, event)
    elif event.keys() & {"candidates", "usageMetadata", "promptFeedback"}:
        _add_gemini_chunk(response, event)
    else:
        for name in event.keys() & _CONVERSE_EVENTS:
            _add_converse_event(response, name, event[name])


def _add_messages_event(message: Json, kind: str, event: Json) -> None:
    if kind == "message_start":
        message.update(event["message"])
    elif kind == "message_delta":
        # Counts are running totals, and the split by lifetime comes only at the start: overlay, never add.
        _overlay(message, event.get("delta") or {})
        _overlay(message, event, but=("type", "delta"))
    elif kind == "content_block_start":
        block = _slots(message, "content")[int(event["index"])] = event["content_block"]
        if block["type"] == "fallback":
            message["model"] = block["to"]["model"]
    elif kind == "content_block_delta":
        _add_block_delta(_slots(message, "content")[event["index"]], event["delta"])
    elif kind == "content_block_stop" and event.get("incomplete"):
        del _slots(message, "content")[event["index"]]  # Not part of the message's content.


def _add_block_delta(block: Json, delta: Json) -> None:
    kind = delta.pop("type")
    if kind == "input_json_delta":
        if delta["partial_json"]:
            _continue(block, "input", delta["partial_json"], _JsonText)
    elif kind == "citations_delta":
        _merge(block, {"citations": [delta["citation"]]})
    else:
        _merge(block, delta)


def _add_chat_chunk(completion: Json, chunk: Json) -> None:
    _overlay(completion, chunk, but=("choices", "obfuscation"))
    completion["object"] = "chat.completion"
    for part in chunk.get("choices") or ():
        choice = _slot(completion, "choices", part.get("index", 0))
        delta = part.pop("delta", None) or {}
        _merge(choice, part)
        message = choice.setdefault("message", {"role": "assistant", "content": None})
        for call in delta.pop("tool_calls", None) or ():
            # Some servers number no calls; there an id starts the next one.
            started = len(_slots(message, "tool_calls"))
            index = call.pop("index", started if call.get("id") else started - 1)
            _merge(_slot(message, "tool_calls", index), call)
        _merge(message, delta)


def _add_responses_event(response: Json, kind: str, event: Json) -> None:
    if "response" in event:
        # Some servers close with an empty `output`, having sent it item by item.
        output = event["response"].pop("output", None)
        response.update(event["response"], output=output or response.get("output", []))
        return
    items = _slots(response, "output")
    if kind in ("output_item.added", "output_item.done"):
        items[int(event.get("output_index", len(items) - _is_open(items, event["item"])))] = event["item"]
        return
    item = items[event["output_index"]]
    listed = "summary" if "summary_index" in event else "content"
    if "part" in event:
        _slots(item, listed)[int(event[f"{listed}_index"])] = event["part"]
    elif kind.endswith("text.delta"):
        _continue(_slot(item, listed, event[f"{listed}_index"]), "text", event["delta"])
    elif kind.endswith(("_arguments.delta", "_input.delta")):
        _continue(item, kind.removesuffix(".delta").rpartition("_")[2], event["delta"])


def _is_open(items: _Slots, item: Json) -> bool:
    """Tell whether an item that came with no index is a later state of the last one."""
    return "id" in item and items.get(len(items) - 1, {}).get("id") == item["id"]


def _add_interaction_event(interaction: Json, kind: str, event: Json) -> None:
    if "interaction" in event:
        _overlay(interaction, {name: value for name, value in event["interaction"].items() if value != []})
    elif kind == "step.start":
        _slots(interaction, "steps")[int(event["index"])] = event["step"]
    elif kind == "step.delta":
        _add_step_delta(_slot(interaction, "steps", event["index"]), event["delta"])


def _add_step_delta(step: Json, delta: Json) -> None:
    kind = delta.pop("type")
    if kind == "text":
        _merge(_slot(step, "content", 0), {"type": kind, **delta})
    elif kind == "arguments_delta":
        _continue(step, "arguments", delta["arguments"], _JsonText)
    elif kind == "thought_summary":
        _merge(step, {"summary": [delta["content"]]})
    else:
        _merge(step, delta)


def _add_gemini_chunk(response: Json, chunk: Json) -> None:
    response.update((name, value) for name, value in chunk.items() if name != "candidates")
    for piece in chunk.get("candidates") or ():
        candidate = _slot(response, "candidates", piece.get("index", 0))
        _overlay(candidate, piece, but=("content",))
        parts = candidate.setdefault("content", {"role": "model", "parts": []})["parts"]
        for part in piece.get("content", {}).get("parts", ()):
            last = parts[-1] if parts else {}
            if "text" in part and last.keys() - {"thought"} == {"text"} and last.get("thought") == part.get("thought"):
                _merge(last, part)
            else:
                parts.append(part)


def _add_converse_event(response: Json, name: str, event: Json) -> None:
    if name in ("messageStop", "metadata"):
        _overlay(response, event)
        return
    message = response.setdefault("output", {}).setdefault("message", {})
    if name == "messageStart":
        message.update(event)
        return
    block = _slot(message, "content", event.get("contentBlockIndex", 0))
    delta = event.get("start") or event["delta"]
    if "toolUse" in delta:
        _continue(block.setdefault("toolUse", {}), "input", delta["toolUse"].pop("input", ""), _JsonText)
    elif "reasoningContent" in delta and "redactedContent" not in delta["reasoningContent"]:
        delta = {"reasoningContent": {"reasoningText": delta["reasoningContent"]}}
    _merge(block, delta)


def _slots(owner: Json, name: str) -> _Slots:
    slots = owner.get(name)
    if not isinstance(slots, _Slots):
        slots = owner[name] = _Slots(enumerate(slots or ()))
    return slots


def _slot(owner: Json, name: str, index: int | None) -> Any:
    return _slots(owner, name).setdefault(int(index or 0), {})


def _continue(owner: Json, name: str, piece: str, kind: type[_Text] = _Text) -> None:
    text = owner.get(name)
    if not isinstance(text, _Text):
        text = owner[name] = kind([text] if isinstance(text, str) else [])
    if isinstance(piece, str):
        text.append(piece)


def _overlay(target: Json, fields: Json, but: tuple[str, ...] = ()) -> None:
    """Replace values with later ones, except that a null or an empty string erases nothing."""
    for name, value in fields.items():
        if name in but:
            continue
        if isinstance(value, dict) and isinstance(target.get(name), dict):
            _overlay(target[name], value)
        elif value not in (None, "") or name not in target:
            target[name] = value


def _merge(target: Json, delta: Json) -> None:
    """Apply a delta: text and lists grow, and everything else is overlaid."""
    for name, value in delta.items():
        known = target.get(name)
        if isinstance(value, str) and name in _CONTINUED:
            _continue(target, name, value)
        elif isinstance(value, dict) and isinstance(known, dict):
            _merge(known, value)
        elif isinstance(value, list) and type(known) is list:
            known.extend(value)
        else:
            _overlay(target, {name: value})


def _finish(value: Any) -> Any:
    if isinstance(value, _Text):
        text = "".join(value)
        return _finish(json_object(text) if isinstance(value, _JsonText) else text)
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, _Slots):
        return [_finish(value[index]) for index in sorted(value)]
    if isinstance(value, dict):
        return {name: _finish(item) for name, item in value.items()}
    return [_finish(item) for item in value] if isinstance(value, list) else value
