"""The parts of OpenCode 1's messages as segments."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import Struct

from inspector.logs.agents.common import result_message
from inspector.logs.agents.opencode.sessions import Times, file_block
from inspector.logs.base import times
from inspector.tracker.prompt import DigestMemo, Json, Message, MessageBuilder

# What the agent sends in place of these parts, and of a pruned result.
_STOCK_PROMPTS = {"compaction": "What did we do so far?", "subtask": "The following tool was executed by the user"}
_PRUNED = "[Old tool result content cleared]"
# The text of these is in another part.
_INLINED_FILES = ("text/plain", "application/x-directory")


class _ToolState(Struct, gc=False):
    status: str = ""
    input: Any = None
    output: Any = None
    error: Any = None
    attachments: list[Json] | None = None
    time: Times | None = None


class Part(Struct, gc=False):
    """One block of a message. A tool's part holds both the call and its result."""

    type: str = ""
    text: str | None = None
    ignored: bool | None = None
    synthetic: bool | None = None
    metadata: Any = None
    mime: str | None = None
    url: str | None = None
    tool: str | None = None
    callID: str | None = None
    state: _ToolState | None = None
    tail_start_id: str | None = None


class Prune(NamedTuple):
    """From `time` on, a stub is sent for the result at `place` among the messages of one reply."""

    time: float
    message_id: str
    place: int
    stub: Message


def prompt_of(memo: DigestMemo, parts: Iterable[Part]) -> Message:
    builder = MessageBuilder(memo, "user")
    for part in parts:
        if part.type == "text" and not part.ignored:
            builder.text(part.text or "", boilerplate=bool(part.synthetic))
        elif part.type == "file" and part.mime not in _INLINED_FILES:
            builder.block(file_block(part.mime, part.url))
        elif part.type in _STOCK_PROMPTS:
            builder.text(_STOCK_PROMPTS[part.type], boilerplate=True)
    return builder.done()


def reply_of(
    memo: DigestMemo, message_id: str, parts: Iterable[Part], is_summary: bool
) -> tuple[list[Message], list[Prune]]:
    """The reply and then each of its tools' results; and the prunes that those met later."""
    builder = MessageBuilder(memo, "assistant")
    results = []
    prunes = []
    for part in parts:
        if part.type == "text":
            builder.text(part.text or "", kind="compaction" if is_summary else "text")
        elif part.type == "reasoning":
            builder.thinking(part.text, part.metadata)
        elif part.type == "tool" and (state := part.state):
            builder.call(part.callID, part.tool, state.input)
            results.append(_result(memo, part.callID, state))
            if pruned_at := state.time and times.seconds(state.time.compacted):
                prunes.append(Prune(pruned_at, message_id, len(results), result_message(memo, part.callID, _PRUNED)))
    return [builder.done(), *results], prunes


def _result(memo: DigestMemo, call_id: str | None, state: _ToolState) -> Message:
    if state.status != "completed":
        return result_message(memo, call_id, state.error or "[Tool execution was interrupted]", is_error=True)
    files = [file_block(each.get("mime"), each.get("url")) for each in state.attachments or ()]
    return result_message(memo, call_id, [state.output, *files] if files else state.output)
