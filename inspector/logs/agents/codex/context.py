"""What Codex would send at some point in a rollout. Each record gives a new context and leaves the old one intact."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from inspector.logs.agents.codex.records import Compacted
from inspector.tracker.dialects import chat, responses
from inspector.tracker.prompt import DigestMemo, History, Json, Message, MessageBuilder, Segment

# Codex sends its own notices in the user's role.
_INJECTED = re.compile(
    rb"\s*(?:</?(?:[a-z]+_[a-z_]+|skill|image)[ >]|Warning: (?:apply_patch|The maximum number|Your account)"
    rb"|Another language model started)"
)


class Item(NamedTuple):
    """A history item, hashed."""

    type: str
    message: Message
    as_head: Message | None
    """The same as tools or as a system prompt, if it could open a request as one."""

    @property
    def is_output(self) -> bool:
        segments = self.message.segments
        return bool(segments) and segments[0].role == "assistant"


def parse_item(memo: DigestMemo, value: Json) -> Item:
    kind, as_head = value.get("type") or "message", None
    if kind == "additional_tools":
        as_head = responses.tools_item(memo, value)
    elif kind == "message" and value.get("role") in ("developer", "system"):
        as_head = chat.system_message(memo, value)
    message = responses.item(memo, value)
    if any(map(_is_injected, message.segments)):
        segments = tuple(replace(each, boilerplate=True) if _is_injected(each) else each for each in message.segments)
        message = replace(message, segments=segments)
    return Item(kind, message, as_head)


def parse_compaction(memo: DigestMemo, record: Compacted) -> list[Item]:
    """The new history or, in old files, only the summary."""
    if record.replacement_history is not None:
        return [parse_item(memo, value) for value in record.replacement_history]
    builder = MessageBuilder(memo, "user")
    builder.text(record.message or "", kind="compaction")
    return [Item("message", builder.done(), None)]


def _is_injected(segment: Segment) -> bool:
    return segment.is_prompt and _INJECTED.match(segment.opening) is not None


def _is_prompt(message: Message) -> bool:
    return any(segment.is_prompt for segment in message.segments)


class Context(Struct, frozen=True):
    history: History
    tools: Message | None = None
    system: Message | None = None
    """Newer models get these two as the first items. Older ones get unlogged tools, and the header's instructions."""
    model: str = ""
    effort: str | None = None
    """The turn's."""
    sent_effort: str | None = None
    """The latest request's."""
    effort_in_history: bool = False
    """A change of effort was appended as an item, which leaves the request's own setting alone."""
    total: object = None
    """The running total of usage."""
    compaction: History | None = None
    """The history that a compaction left, until a call has sent it."""

    def add(self, item: Item) -> "Context":
        if item.as_head is not None and not self.history.depth:
            if item.type == "additional_tools" and self.tools is None:
                return replace(self, tools=item.as_head, history=History(1))
            if item.type == "message" and self.tools is not None and self.system is None:
                return replace(self, system=item.as_head, history=History(2))
        in_history = self.effort_in_history or item.type == "configuration_update"
        return replace(self, history=self.history.add(item.message), effort_in_history=in_history)

    def compacted(self, items: Iterable[Item], keep_prompts: bool) -> "Context":
        kept = filter(_is_prompt, self.history.messages()) if keep_prompts else ()
        context = replace(self, history=History().extend(kept), tools=None, system=None, effort_in_history=False)
        for item in items:
            context = context.add(item)
        return replace(context, compaction=context.history)

    def rolled_back(self, turns: int) -> "Context":
        """Cut before that many prompts, or before the first if there are fewer."""
        link = cut = self.history
        while turns > 0 and link.parent is not None:
            if _is_prompt(link.message):
                cut, turns = link.parent, turns - 1
            link = link.parent
        return replace(self, history=cut)

    @property
    def request_effort(self) -> str | None:
        return self.sent_effort if self.effort_in_history else self.effort
