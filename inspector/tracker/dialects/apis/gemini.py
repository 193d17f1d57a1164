"""Gemini generateContent, in the wire's camelCase and the SDK's snake_case."""

from typing import Any

from msgspec import Raw
from msgspec.json import Decoder, decode, encode

from inspector.tracker.dialects.body import Body, Dialect, Layout, count, field, listed, pieces, service_tier, total
from inspector.tracker.prompt import DigestMemo, Json, Marker, Message, MessageBuilder, Usage, unlogged

_split_config = Decoder(dict[str, Raw] | None).decode


def _camel(value: Json) -> Json:
    renamed = {}
    for key, inner in value.items():
        first, *rest = key.split("_")
        if inner is not None:
            renamed[first + "".join(map(str.capitalize, rest))] = inner
    return renamed


def _parts_of(value: Any) -> list[Json]:
    """The SDK also takes a string, one part or a list of either, where the wire has a content with its `parts`."""
    if isinstance(value, str):
        return [{"text": value}]
    if isinstance(value, list):
        return [part for item in value for part in _parts_of(item)]
    if "parts" in value or "role" in value:
        return _parts_of(value.get("parts") or [])
    return [_camel(value)]


def _parts(builder: MessageBuilder, value: Any) -> Message:
    for part in _parts_of(value):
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
    """The cache holds this content and nothing after it, as if a marker followed it."""
    return Message(unlogged(memo, "system", name, "system").segments, (Marker(1),))


def tools(memo: DigestMemo, value: Any) -> Message:
    group = _camel(value)
    declared = group.pop("functionDeclarations", [])
    return MessageBuilder(memo, "tool", "tools").tools([*declared, *({key: group[key]} for key in group)]).done()


def lay_out(body: Body) -> Layout:
    # The SDK's `config` holds both the generation settings and fields that are at the top of the body on the wire.
    config = _camel(_split_config(body.config) or {}) if body.config else {}

    def configured(name: str) -> Any:
        return decode(config[name]) if name in config else None

    stored = body.cachedContent or body.cached_content or configured("cachedContent")
    instruction = pieces(body.systemInstruction) or pieces(body.system_instruction)
    generation = _camel(body.generationConfig or body.generation_config or {})
    choice = body.toolConfig.functionCallingConfig if body.toolConfig else body.tool_config
    schema = generation.get("responseSchema") or generation.get("responseJsonSchema")
    return Layout(
        tools=(tools, listed(body.tools) or pieces(config.get("tools", Raw()))),
        system=[
            (stored_content, [encode(stored)] if stored else ()),
            (system, instruction or pieces(config.get("systemInstruction", Raw()))),
        ],
        messages=(message, listed(body.contents)),
        settings={
            "tool_choice": choice or configured("toolConfig"),
            "thinking": generation.get("thinkingConfig") or configured("thinkingConfig"),
            "format": schema or configured("responseSchema") or configured("responseJsonSchema"),
            "service_tier": service_tier(body.serviceTier or body.service_tier or configured("serviceTier")),
            "cache_mode": "stored" if stored else None,
        },
    )


def usage(reported: Json, response: Json) -> Usage:
    counts = reported if "promptTokenCount" in reported else _camel(reported)
    tool_results = count(counts, "toolUsePromptTokenCount")
    return Usage(
        prompt=count(counts, "promptTokenCount") or 0,
        # Protocol buffers leave a zero out, so here an absent count is one.
        read=count(counts, "cachedContentTokenCount") or 0,
        output=total(count(counts, "candidatesTokenCount"), count(counts, "thoughtsTokenCount")),
        extra_passes=(("", Usage(tool_results)),) if tool_results else (),
    )


DIALECT = Dialect(lambda body, path: body.contents is not None, lay_out, "promptTokenCount", usage)
