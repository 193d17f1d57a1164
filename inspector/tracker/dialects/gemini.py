"""Gemini generateContent, in the wire's camelCase and the SDK's snake_case."""

from typing import Any

from msgspec.json import encode

from inspector.tracker.dialects.body import Body, Dialect, Layout, count, field, listed, pieces, total
from inspector.tracker.prompt import DigestMemo, Json, Message, MessageBuilder, Usage, unlogged


def _camel(value: Json) -> Json:
    renamed = {}
    for key, inner in value.items():
        first, *rest = key.split("_")
        if inner is not None:
            renamed[first + "".join(map(str.capitalize, rest))] = inner
    return renamed


def _parts(builder: MessageBuilder, value: Any) -> Message:
    for part in map(_camel, [{"text": value}] if isinstance(value, str) else value.get("parts") or ()):
        if call := part.get("functionCall"):
            builder.call(call.get("id"), call.get("name"), call.get("args"))
        elif result := part.get("functionResponse"):
            builder.result(result.get("id") or result.get("name"), result.get("response"))
        elif part.get("thought"):
            builder.thinking(part.get("text"), part.get("thoughtSignature"))
        elif "text" in part:
            builder.text(part["text"])
        else:
            builder.other("file" if "inlineData" in part or "fileData" in part else next(iter(part), "part"), part)
    return builder.done()


def message(memo: DigestMemo, value: Any) -> Message:
    return _parts(MessageBuilder(memo, "assistant" if field(value, "role") == "model" else "user"), value)


def system(memo: DigestMemo, value: Any) -> Message:
    return _parts(MessageBuilder(memo, "system", "system"), value)


def stored_content(memo: DigestMemo, name: Any) -> Message:
    return unlogged(memo, "system", name, "system")


def tools(memo: DigestMemo, value: Any) -> Message:
    group = _camel(value)
    declared = group.pop("functionDeclarations", [])
    return MessageBuilder(memo, "tool", "tools").tools([*declared, *({key: group[key]} for key in group)]).done()


def lay_out(body: Body) -> Layout:
    stored = body.cachedContent or body.cached_content
    config = _camel(body.generationConfig or body.generation_config or {})
    return Layout(
        tools=(tools, body.tools or ()),
        system=[
            (stored_content, [encode(stored)] if stored else ()),
            (system, pieces(body.systemInstruction) or pieces(body.system_instruction)),
        ],
        messages=(message, listed(body.contents)),
        settings={
            "tool_choice": body.toolConfig.functionCallingConfig if body.toolConfig else body.tool_config,
            "thinking": config.get("thinkingConfig"),
            "format": config.get("responseSchema") or config.get("responseJsonSchema"),
        },
    )


def usage(reported: Json, response: Json) -> Usage:
    # Protocol buffers leave a zero out, so here an absent count is one.
    read = count(reported, "cachedContentTokenCount", "cached_content_token_count") or 0
    reply = count(reported, "candidatesTokenCount", "candidates_token_count")
    thoughts = count(reported, "thoughtsTokenCount", "thoughts_token_count")
    return Usage(count(reported, "promptTokenCount", "prompt_token_count") or 0, read, output=total(reply, thoughts))


DIALECT = Dialect(lambda body, path: body.contents is not None, lay_out, "promptTokenCount", usage)
