"""Follow a summary from the call that wrote it into the request that opens with it."""

import re
from collections import deque
from collections.abc import Callable, Container, Iterator
from itertools import pairwise
from typing import NamedTuple

from inspector.tracker.cache import CacheResult
from inspector.tracker.conversations.conversation import Conversation
from inspector.tracker.conversations.likeness import (
    has_reply,
    mostly_alike,
    nearly_the_same_size,
    own_words,
    same_session,
    similar_heads,
)
from inspector.tracker.edits import COMPACTED_MESSAGES, PROBE_CHARACTERS, is_summary
from inspector.tracker.prompt import DigestMemo, Node, Request, Segment

# All are searched for in lower-case text. Single words count only where the shape of a request speaks for it too.
_SUMMARY_WORDS = ("summar", "compact", "snapshot", "checkpoint", "handoff", "condens", "recap", "continuing our conv")
_OTHER_CHORES = ("title", "follow-up", "suggest", "memories")
_ASKS_FOR_SUMMARY = re.compile(
    r"summar\w* (?:of |for )?(?:\w+ ){0,3}(?:conversation|session|transcript|chat)|context checkpoint"
    r"|(?:conversation|session|transcript)(?: history| above| so far)?,? (?:\w+ ){0,3}summar|<conversation>"
)
# An instruction says what it wants at its start.
_INSTRUCTION_CHARACTERS = 2000
# An agent's instruction for a summary is a few paragraphs. A shorter one was typed by its user, as an ordinary turn.
_INSTRUCTION_BYTES = 200
# A summary stands among the first few things that are new in the request after it.
_OPENING_SEGMENTS = 4
# It is used at once, so only a few other calls come in between.
_REPLIES_KEPT = 32
_SHORTEST_REPLY = 20
# A pasted message is known by its first bytes. Fewer than these, such as "Done.", turn up anywhere.
_QUOTE_BYTES = 40
_SHORTEST_QUOTE = 11
# Whether a conversation was pasted is decided from this many messages at either end, of which three must be there.
_QUOTES_TRIED = 12
_QUOTES_NEEDED = 3

Recent = Callable[[], list[Conversation]]
"""Lists the latest conversations, which few requests need."""


class _Reply(NamedTuple):
    """What an answered request returned. The text is empty where the log leaves it out."""

    conversation: Conversation
    served: CacheResult
    text: str


class Summaries:
    """The summarising calls of one request log."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._replies: deque[_Reply] = deque(maxlen=_REPLIES_KEPT)
        # A summary asked for by hand waits for the user's next prompt, however many calls come in between.
        self._asked: dict[Conversation, _Reply] = {}
        # A request's last segment is looked at when it is matched, and again when it is remembered.
        self._last_instruction: tuple[Segment | None, str] = None, ""

    def remember(self, conversation: Conversation, served: CacheResult, compacted: bool) -> None:
        text = served.request.reply
        if compacted:
            self._asked.pop(conversation, None)
        if conversation.summarises or (conversation.side_call_of is None and self._asks(served.tip.segment)):
            self._asked[conversation.side_call_of or conversation] = _Reply(conversation, served, text)
            if len(self._asked) > _REPLIES_KEPT:
                del self._asked[next(iter(self._asked))]
        elif len(text) >= _SHORTEST_REPLY:
            self._replies.append(_Reply(conversation, served, text))

    def is_side_call(self, request: Request, tip: Node, before: CacheResult) -> bool:
        """Whether a request that repeats a conversation's messages does so only for a summary, or the like."""
        if request.asks_for_summary:
            return True
        last, head, old_head = tip.segment, request.head, before.request.head
        instruction = last if last.kind == "text" and last.role != "assistant" else None
        if last.digest == before.tip.segment.digest:
            instruction = None
        if instruction and instruction.size >= _INSTRUCTION_BYTES and self._asks(instruction):
            return before.request.history.depth >= COMPACTED_MESSAGES
        if not head.logged or nearly_the_same_size(old_head.tip.offset, head.tip.offset):
            return False
        system = head.segments("system")
        lost_tools = bool(old_head.tools) and not head.tools
        if mostly_alike(old_head.segments("system"), system):
            return lost_tools and instruction is not None and self._mentions(instruction)
        if instruction is not None and lost_tools:
            return True
        if instruction is not None and 2 * head.tip.offset < old_head.tip.offset:
            return self._mentions(instruction) or self.is_other_chore(request, tip)
        return any(map(self._asks, (last, *system)))

    def is_other_chore(self, request: Request, tip: Node) -> bool:
        """Whether a side call asks for something else than a summary, such as a title."""
        instructions = [tip.segment, *request.head.segments("system")]
        is_chore = any(word in self._instruction(each) for each in instructions for word in _OTHER_CHORES)
        return is_chore and not any(map(self._asks, instructions))

    def pasted_by(self, request: Request, tip: Node, recent: Recent) -> Conversation | None:
        """The conversation that a new one sets out as text, in order to have it summarised."""
        if request.head.tools or request.history.depth > _OPENING_SEGMENTS:
            return None
        segments = [node.segment for node in tip.after(0)]
        if not any(map(self._mentions, segments)):
            return None
        return self._quoted(request, tip, recent, needed=1 if any(map(self._asks, segments)) else _QUOTES_NEEDED)

    def compacted_by(
        self,
        request: Request,
        tip: Node,
        alike: Conversation | None,
        sent: Container[bytes],
        recent: Recent,
    ) -> Conversation | None:
        """The conversation whose summary a request opens with.

        `alike` is the one with which it shares messages, and `sent` has the digests of all messages sent so far.
        """
        if not (self._asked or self._replies):
            return None
        nodes = tip.after(request.head.tip.depth)
        new = [node.segment for node in nodes if node.segment.digest not in sent and node.segment.kind == "text"]
        opening = new[:_OPENING_SEGMENTS]
        # Some frameworks put the summary into the system prompt. It is long, so it is searched only with a reason.
        has_reason = alike or self._asked or (request.head.tools and not self._replies[-1].served.request.head.tools)
        searched = [*opening, *request.head.segments("system")] if has_reason else opening
        text = "\n".join(self._memo.text(segment) or "" for segment in searched)
        for reply in (*reversed(self._asked.values()), *reversed(self._replies)):
            if _repeats(text, reply.text):
                summarised = self._summarised_by(reply, {node.segment.digest for node in nodes}, recent)
                if summarised is not None and _can_continue(summarised, request, alike):
                    return summarised
        for summarised, reply in reversed(self._asked.items()):
            is_next = summarised.last_seen <= reply.conversation.last_seen
            if is_next and _can_continue(summarised, request, alike) and self._looks_compacted(request, tip, opening):
                return summarised
        return None

    def _summarised_by(self, reply: _Reply, digests: Container[bytes], recent: Recent) -> Conversation | None:
        """Whose summary a reply is, now that another request opens with it."""
        request, tip = reply.served.request, reply.served.tip
        if reply.conversation.side_call_of is not None:
            return reply.conversation.side_call_of
        if request.history.depth < COMPACTED_MESSAGES:
            return self._quoted(request, tip, recent, _QUOTES_NEEDED)
        # A reply that is kept along with its question is only the end of a history that was cut short.
        is_shorter = 2 * len(reply.text) < tip.offset - request.head.tip.offset
        return reply.conversation if is_shorter and tip.segment.digest not in digests else None

    def _looks_compacted(self, request: Request, tip: Node, new: list[Segment]) -> bool:
        """For a summary that was not logged, or was reworded: a fresh start has no reply in it, and mentions none."""
        segments = own_words(request, tip)
        if any(segment.kind == "compaction" for segment in segments) or any(map(is_summary, new)):
            return True
        before_the_prompt = [segment for segment in new if segment is not tip.segment]
        return bool(before_the_prompt) and (has_reply(segments) or any(map(self._mentions, before_the_prompt)))

    def _quoted(self, request: Request, tip: Node, recent: Recent, needed: int) -> Conversation | None:
        text = "\n".join(self._memo.text(node.segment) or "" for node in tip.after(request.head.tip.depth))
        for conversation in recent():
            before = conversation.previous
            if before is None or before.request.history.depth < COMPACTED_MESSAGES or conversation.side_call_of:
                continue
            segments = own_words(before.request, before.tip)
            quotes = {_quote(segment) for segment in (*segments[:_QUOTES_TRIED], *segments[-_QUOTES_TRIED:])}
            if sum(quote in text for quote in quotes if quote) >= needed:
                return conversation
        return None

    def _asks(self, segment: Segment) -> bool:
        if segment.kind != "text" or segment.role == "assistant":
            return False
        text = self._instruction(segment)
        # The pattern is slow, and nearly every prompt is ruled out without it.
        has_keyword = "summar" in text or "checkpoint" in text or "<conversation>" in text
        return has_keyword and _ASKS_FOR_SUMMARY.search(text) is not None

    def _mentions(self, segment: Segment) -> bool:
        return any(map(self._instruction(segment).__contains__, _SUMMARY_WORDS))

    def _instruction(self, segment: Segment) -> str:
        """Where a segment would say what it is for: at its start or, after pasted text, at its end."""
        if segment is not self._last_instruction[0]:
            text = self._memo.text(segment) or ""
            if len(text) > 2 * _INSTRUCTION_CHARACTERS:
                text = text[:_INSTRUCTION_CHARACTERS] + text[-_INSTRUCTION_CHARACTERS:]
            # Only ASCII words are searched for, and bytes are put into lower case several times faster.
            self._last_instruction = segment, text.encode().lower().decode()
        return self._last_instruction[1]


def _repeats(text: str, reply: str) -> bool:
    """Agents cut the analysis off the start of a summary, and tags off its end, so two inner stretches are tried."""
    if len(reply) < 2 * PROBE_CHARACTERS:
        return len(reply) >= _SHORTEST_REPLY and reply in text
    room = len(reply) - PROBE_CHARACTERS
    return any(reply[start : start + PROBE_CHARACTERS] in text for start in (room // 2, room * 4 // 5))


def _can_continue(conversation: Conversation, request: Request, alike: Conversation | None) -> bool:
    before = conversation.previous
    if alike is not None or before is None:
        return alike is conversation
    heads = (before.request.head, conversation.progress.former_head)
    return same_session(before.request, request) and any(head and similar_heads(head, request.head) for head in heads)


def _quote(segment: Segment) -> str:
    quote = segment.opening[:_QUOTE_BYTES].decode(errors="ignore")
    return quote if len(quote) >= _SHORTEST_QUOTE else ""


def resent(call: CacheResult, summarised: CacheResult, memo: DigestMemo) -> Iterator[tuple[int, int]]:
    """The stretches of a summarising call, in bytes, that the conversation had sent: as they were, or pasted."""
    sent = [node.segment for node in summarised.tip.after(0)]
    digests = {segment.digest for segment in sent}
    nodes = call.tip.after(0)
    messages_repeated = any(node.segment.digest in digests for node in nodes[call.request.head.tip.depth :])
    for node in nodes:
        if node.segment.digest in digests:
            yield node.parent.offset, node.offset
        elif node.segment.part == "messages" and not messages_repeated:
            text = memo.text(node.segment) or ""
            scale = node.segment.size / max(len(text), 1)
            for start, end in _pasted(text, sent):
                yield node.parent.offset + int(start * scale), node.parent.offset + int(end * scale)


def _pasted(text: str, sent: list[Segment]) -> Iterator[tuple[int, int]]:
    """Each message that is quoted, in order. One that was cut short ends where the next begins."""
    starts = []
    cursor = 0
    for segment in sent:
        if (quote := _quote(segment)) and (found := text.find(quote, cursor)) >= 0:
            starts.append((found, segment.size))
            cursor = found + len(quote)
    for (start, size), (following, _) in pairwise([*starts, (len(text), 0)]):
        yield start, min(start + size, following)
