"""Messages in the shape of the Gemini API, which Gemini CLI and Qwen Code log whatever the provider."""

from collections.abc import Iterable

from inspector.tracker.prompt import DigestMemo, Json, Message, MessageBuilder


def is_snapshot(text: str) -> bool:
    """Whether it is the summary of a compaction. Reasoning may come before it, or instructions after."""
    return text.lstrip().startswith("<state_snapshot>") or text.rstrip().endswith("</state_snapshot>")


def message_of_parts(memo: DigestMemo, role: str, parts: Iterable[Json], injected: bool = False) -> Message:
    """`injected` is for text that no person typed."""
    builder = MessageBuilder(memo, role)
    for part in parts:
        if call := part.get("functionCall"):
            builder.call(call.get("id"), call.get("name"), call.get("args") or {})
        elif result := part.get("functionResponse"):
            _add_result(builder, result)
        elif part.get("thought"):
            builder.thinking(part.get("text"), part.get("thoughtSignature"))
        elif "text" in part:
            builder.text(str(part["text"] or ""), boilerplate=injected)
        elif media := part.get("inlineData") or part.get("fileData"):
            builder.other("image" if str(media.get("mimeType")).startswith("image/") else "file", part)
    return builder.done()


def _add_result(builder: MessageBuilder, result: Json) -> None:
    response = result.get("response")
    # The usual wrapper is left out, so that the text reads and diffs as the tool wrote it.
    if isinstance(response, dict) and response.keys() == {"output"} and isinstance(response["output"], str):
        response = response["output"]
    builder.result(result.get("id") or result.get("name"), response)
