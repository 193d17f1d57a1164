"""What Codex would send at some point in a rollout. Each record gives a new context and leaves the old one intact."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from inspector.logs.agents.codex.records import Compacted
from inspector.logs.agents.common import mark_injected, title_segment
from inspector.tracker.dialects import chat, is_hosted_call, responses
from inspector.tracker.prompt import DigestMemo, History, Json, Message, MessageBuilder, Segment

# Codex sends its own notices in the user's role.
_INJECTED = re.compile(
    rb"\s*(?:</?(?:[a-z]+_[a-z_]+|skill|image)[ >]|Warning: (?:apply_patch|The maximum number|Your account)"
    rb"|Another language model started)"
)
_NOTICE_KIND = re.compile(rb"\s*(?:<([a-z]+_[a-z_]+|skill)[ >]|# (AGENTS\.md) )")
# An editor puts its open files before what was typed.
_IDE_CONTEXT = b"# Context from my IDE setup"
_IDE_REQUEST = "## My request for Codex:"


class Item(NamedTuple):
    """A history item, hashed."""

    type: str
    message: Message
    as_head: Message | None
    """The same as tools or as a system prompt, if it could open a request as one."""
    is_hosted_call: bool = False

    @property
    def is_output(self) -> bool:
        segments = self.message.segments
        return bool(segments) and segments[0].role == "assistant"


def parse_item(memo: DigestMemo, value: Json) -> Item:
    kind = value.get("type") or "message"
    as_head = None
    if kind == "additional_tools":
        as_head = responses.tools_item(memo, value)
    elif kind == "message" and value.get("role") in ("developer", "system"):
        as_head = chat.system_message(memo, value)
    message = responses.item(memo, value)
    if value.get("role") == "user":
        message = mark_injected(message, _INJECTED)
        message = replace(message, segments=tuple(map(_with_notice_kind, message.segments)))
    # Only a call that Codex itself has to answer gets a call id.
    hosted = not value.get("call_id") and is_hosted_call(kind, value.get("execution"))
    return Item(kind, message, as_head, hosted)


def parse_compaction(memo: DigestMemo, record: Compacted) -> list[Item]:
    """The new history or, in old files, only the summary."""
    if record.replacement_history is not None:
        return [parse_item(memo, value) for value in record.replacement_history]
    builder = MessageBuilder(memo, "user")
    builder.text(record.message or "", kind="compaction")
    return [Item("message", builder.done(), None)]


def editor_prompt_title(memo: DigestMemo, item: Item) -> Segment | None:
    """What was typed, for a prompt that opens with an editor's context; None for any other item."""
    for segment in item.message.segments:
        if segment.opening.startswith(_IDE_CONTEXT):
            return title_segment(memo, (memo.text(segment) or "").partition(_IDE_REQUEST)[2].strip())
    return None


def _with_notice_kind(segment: Segment) -> Segment:
    found = _NOTICE_KIND.match(segment.opening) if segment.boilerplate else None
    return replace(segment, name=(found[1] or found[2]).decode()) if found else segment


def _is_prompt(message: Message) -> bool:
    return any(segment.is_prompt for segment in message.segments)


class Context(Struct, frozen=True):
    """The history and the settings that a call would be sent with."""

    history: History
    tools: Message | None = None
    system: Message | None = None
    """Newer models get these two as the first items. Older ones get unlogged tools, and the header's instructions."""
    model: str = ""
    provider: str = ""
    service_tier: str | None = None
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
                cut = link.parent
                turns -= 1
            link = link.parent
        return replace(self, history=cut)

    @property
    def request_effort(self) -> str | None:
        return self.sent_effort if self.effort_in_history else self.effort
