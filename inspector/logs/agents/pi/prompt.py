"""The system prompt and the tools, which are logged once in full and then as changes."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec import Raw
from msgspec.json import decode, encode

from inspector.logs.agents.pi.records import PiMessage
from inspector.tracker.prompt import DigestMemo, Head, Message, MessageBuilder, Segment, StablePrefix, tool, unlogged

Placement = Literal["head", "text", "additions", "all"]
"""Which changes a model takes in the history: none, the prompt's, new tools too, or every one."""

_NEW_CLAUDE = r"claude-(opus-4.8|(opus|fable)-[5-9]|(sonnet|haiku)-(5.[5-9]|[6-9]))"
_NEW_GPT = r"gpt-(5\.[6-9]|[6-9])"
# As in the model catalogue of pi 1.11. The first pattern to match "provider/model" applies.
_PLACEMENTS: tuple[tuple[str, Placement], ...] = (
    (rf"(anthropic|github-copilot)/{_NEW_CLAUDE}", "all"),
    (rf"(openai|openai-codex|github-copilot|opencode|opencode-go)/{_NEW_GPT}", "additions"),
    (r"(fireworks|moonshotai|opencode).*/kimi-k3|kimi-coding/(k3|kimi-for-coding$)", "additions"),
    (rf"opencode/{_NEW_CLAUDE}|(openai|opencode|openrouter/openai)/(gpt-5\.[45]|{_NEW_GPT})", "text"),
    (r"moonshotai.*/kimi-k2\.[67]|kimi-coding/|deepseek/deepseek-flash|github-copilot/(gpt-5\.3|mai-)", "text"),
)


@lru_cache(64)
def placement_of(provider: str | None, model: str | None) -> Placement:
    return next((found for pattern, found in _PLACEMENTS if re.match(pattern, f"{provider}/{model}")), "head")


class Notice(NamedTuple):
    """A change, as it stands in the history."""

    text: tuple[Segment, ...]
    tools: tuple[Segment, ...]

    def message(self, placement: Placement) -> Message | None:
        if placement == "head":
            return None
        segments = self.text if placement == "text" else self.text + self.tools
        return Message(segments) if segments else None


def notice_of(memo: DigestMemo, message: PiMessage) -> Notice:
    text = MessageBuilder(memo, "system").content(message.content)
    tools = MessageBuilder(memo, "system")
    for name, section in (message.sections or {}).items():
        text.text(section or "", name)
    for kind, definitions in (("tool_removal", message.toolsRemoved), ("tool_addition", message.toolsAdded)):
        for definition in definitions or ():
            tools.other(kind, definition)
    return Notice(tuple(text.segments), tuple(tools.segments))


class Prompt(NamedTuple):
    """The head as of one entry. None is not logged. The dictionaries are never changed, since branches share them."""

    text: tuple[Segment, ...] | None = None
    sections: dict[str, tuple[Segment, ...]] = {}  # noqa: RUF012
    tools: dict[str, Message] | None = None
    opening: "Prompt | None" = None
    """As it was before any change."""
    listed_tools: dict[str, Message] | None = None
    """The tools as of the latest removal or redefinition."""
    digest: bytes = b""

    def patched(self, memo: DigestMemo, message: PiMessage) -> "Prompt":
        sections = dict(self.sections)
        tools = dict(self.tools or {})
        for name, section in (message.sections or {}).items():
            if section is None:
                sections.pop(name, None)
            else:
                sections[name] = _system(memo, section)
        for removed in message.toolsRemoved or ():
            tools.pop(removed["name"], None)
        added = {definition["name"]: tool(memo, definition) for definition in message.toolsAdded or ()}
        only_adds = self.tools is not None and not message.toolsRemoved and tools.keys().isdisjoint(added)
        tools |= added
        text = (self.text or ()) + _system(memo, message.content)
        opening = None if self.tools is None else self.opening or self
        return Prompt(text, sections, tools, opening, self.listed_tools if only_adds else tools)

    def digested(self, memo: DigestMemo, data: Raw) -> "Prompt":
        """oh-my-pi logs a hash in place of the prompt. The first one belongs to any text that was logged before."""
        digest = encode(decode(data))
        if digest == self.digest or (self.text and not self.digest):
            return self._replace(digest=digest)
        return Prompt(unlogged(memo, "system", digest.decode(), "system").segments, digest=digest)

    def head(self, prefix: StablePrefix, placement: Placement) -> Head:
        opening = self.opening or self
        worded = self if placement == "head" else opening
        tools = {"all": opening.tools, "additions": self.listed_tools}.get(placement, self.tools)
        system = None if worded.text is None else [Message(sum(worded.sections.values(), worded.text))]
        return prefix.build(None if tools is None else list(tools.values()), system)


def written_out(memo: DigestMemo, blocks: list[str] | str) -> Prompt:
    """An oh-my-pi subagent's. Its tools are logged by name only, which says nothing of their definitions."""
    return Prompt(_system(memo, blocks))


def _system(memo: DigestMemo, content: object) -> tuple[Segment, ...]:
    return tuple(MessageBuilder(memo, "system", "system").content(content).segments)
