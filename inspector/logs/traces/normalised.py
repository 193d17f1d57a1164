"""Prompts in a tracing tool's own form, a role and its parts: OpenTelemetry's GenAI conventions and the AI SDK's.

The provider's markers and settings are lost in it.
"""

from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from inspector.logs.base import Record
from inspector.tracker.dialects import Body, Layout, chat, pieces
from inspector.tracker.prompt import DigestMemo, Message, MessageBuilder, tool

REBUILT_BY = "normalised"
NO_CONTENT = "it was recorded without the text of its prompt; have the tracing library capture content"
_MEDIA = {"blob": "file", "uri": "file", "binary": "file"}


def usage_response(prompt: object, output: object, read: object, write: object) -> Record:
    """Normalised counts, in which the prompt includes the cached tokens, as a response that the parser reads."""
    if prompt is None:
        return {}
    if read is None and write is not None:
        # Tracing libraries leave out a count of zero.
        read = 0
    details = {"cached_tokens": read, "cache_write_tokens": write}
    return {"usage": {"prompt_tokens": prompt, "completion_tokens": output, "prompt_tokens_details": details}}


def _lay_out(body: Body) -> Layout:
    messages = body.messages or []
    leading = list(takewhile(chat.is_system, messages))
    return Layout(
        tools=(tool, body.tools if isinstance(body.tools, list) else ()),
        system=[(_instruction, pieces(body.system)), (_system_message, leading)],
        messages=(_message, messages[len(leading) :]),
        settings={},
        first_position=len(leading),
    )


DIALECT = replace(chat.DIALECT, lay_out=_lay_out)


def _instruction(memo: DigestMemo, part: Any) -> Message:
    return _built(MessageBuilder(memo, "system", "system"), [part])


def _system_message(memo: DigestMemo, value: Any) -> Message:
    return _built(MessageBuilder(memo, "system", "system"), value.get("parts", value.get("content")))


def _message(memo: DigestMemo, value: Any) -> Message:
    return _built(MessageBuilder(memo, value["role"]), value.get("parts", value.get("content")))


def _built(builder: MessageBuilder, parts: Any) -> Message:
    for part in [parts] if isinstance(parts, str) else parts or ():
        if isinstance(part, str):
            builder.text(part)
        else:
            _add_part(builder, part)
    return builder.done()


def _add_part(builder: MessageBuilder, part: Record) -> None:
    kind = part.get("type") or "text"
    call_id = _first(part, "id", "toolCallId")
    if kind == "text":
        if "content" not in part and "text" not in part:
            raise ValueError(NO_CONTENT)
        builder.text(_first(part, "content", "text") or "")
    elif kind in ("tool_call", "tool-call"):
        builder.call(call_id, _first(part, "name", "toolName"), _first(part, "arguments", "input"))
    elif kind in ("tool_call_response", "tool-result"):
        builder.result(call_id, _first(part, "response", "result", "output"))
    elif kind in ("reasoning", "thinking"):
        builder.thinking(_first(part, "content", "text"), None)
    else:
        # The AI SDK keeps markers among the options, and a marker that moves is no edit.
        content = {name: value for name, value in part.items() if name != "providerOptions"}
        builder.other("image" if part.get("modality") == "image" else _MEDIA.get(kind, kind), content)


def _first(part: Record, *names: str) -> Any:
    return next((part[name] for name in names if name in part), None)
