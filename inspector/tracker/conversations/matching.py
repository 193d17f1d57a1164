"""Tell which conversation a request continues, with or without ids."""

from collections import OrderedDict
from itertools import islice

from inspector.tracker.cache import CacheResult, is_cold
from inspector.tracker.conversations.conversation import Conversation, conversation_id
from inspector.tracker.conversations.likeness import has_reply, own_words, same_session, similar_heads
from inspector.tracker.conversations.sent_messages import SentMessages
from inspector.tracker.conversations.sessions import Sessions
from inspector.tracker.conversations.summaries import Summaries
from inspector.tracker.edits import EditKind, FirstHeads, is_summary, nature_in_place
from inspector.tracker.prompt import DigestMemo, Node, Request, Segment, Source, Thread

# Branches that were left, and may yet be continued. Parallel subagents number a few dozen at most.
_BRANCHES_KEPT = 64
# How many of the latest conversations are searched by their text, which is slow.
_RECENT = 16
NEVER_PACKED = 64
"""So many of the latest conversations. Older ones are packed once their cache has expired."""
# Beyond this many, they are packed in any case.
_UNPACKED = 2000
# A question shorter than this could be found inside any other text.
_SHORTEST_QUESTION = 20
# Another time or date changes the length of a text by no more than this.
_STAMP_BYTES = 12
# A summary may be checked in a second request, but no side call has more.
_LONGEST_SIDE_CALL = 2

Match = tuple[Conversation, bool]
"""A request's conversation, and whether the request opens with its summary."""


class Conversations:
    """The conversations of one log."""

    def __init__(self, memo: DigestMemo, window: int) -> None:
        self._memo = memo
        self._first_heads = FirstHeads(window)
        self._named: dict[str, Conversation] = {}
        self._tips: dict[bytes, Conversation] = {}
        self._branches: dict[bytes, tuple[Conversation, CacheResult]] = {}
        self._responses: dict[str, Conversation] = {}
        self._unanswered: dict[bytes, Conversation] = {}
        self._pending: dict[Source, Match] = {}
        self._unpacked: OrderedDict[Conversation, None] = OrderedDict()
        self._sent = SentMessages()
        self._summaries = Summaries(memo)
        self._opened = 0
        self._answered = 0
        self.sessions = Sessions()
        self._latest: Conversation | None = None

    def find(self, request: Request, tip: Node) -> Match:
        """The conversation that a request continues, or a new one."""
        if (thread := request.thread) is not None:
            return self._named.get(thread.id) or self._open_thread(thread), False
        # A request stays in the conversation in which it was shown while pending.
        match = self._pending.pop(request.source, None) if self._pending and request.source else None
        match = match or self._match(request, tip)
        if request.pending and request.source:
            self._pending[request.source] = match
        if not request.answered and not request.subagent_id:
            self._unanswered[tip.key] = match[0]
        return match

    def remember(
        self, conversation: Conversation, served: CacheResult, edit: EditKind, new: list[Node] | None, is_break: bool
    ) -> None:
        """Make an answered request its conversation's previous one. `new` has its new segments, if they are known."""
        request, before = served.request, conversation.previous
        conversation.advance(served, edit, is_break)
        self._answered += 1
        conversation.last_seen = self._answered
        if conversation is not self._latest:
            self._make_latest(conversation, request)
        if request.thread is not None:
            return
        self._summaries.remember(conversation, served, compacted=edit == "compaction")
        if request.subagent_id and conversation.side_call_of is None:
            return
        if before is not None:
            self._responses.pop(before.request.id or "", None)
            if self._tips.get(before.tip.key) is conversation:
                del self._tips[before.tip.key]
        if before is not None and edit in ("retry", "rewind"):
            # Its reply may yet be continued: conversations that open alike look like one until then.
            self._branches[before.tip.key] = conversation, before
            if len(self._branches) > _BRANCHES_KEPT:
                del self._branches[next(iter(self._branches))]
        self._tips[served.tip.key] = conversation
        if self._unanswered:
            self._unanswered.pop(served.tip.key, None)
        if request.id:
            self._responses[request.id] = conversation
        if conversation.side_call_of is None:
            self._sent.add(served.tip.after(served.shared.depth) if new is None else new, conversation)

    def active_within(self, thread: str, requests: int) -> Conversation | None:
        """That thread's conversation, if one of so many of the latest answered requests was its own."""
        found = self._named.get(thread)
        return found if found and found.listed and self._answered - found.last_seen < requests else None

    def count_appends(self, conversation: Conversation, latest: Request, count: int) -> None:
        """Number so many plain appends, which are the latest requests of a conversation that the log names."""
        conversation.listed += count
        conversation.last_seen = self._answered = self._answered + count
        if conversation is not self._latest:
            self._make_latest(conversation, latest)
        if latest.thread and latest.thread.id not in self._named:
            # Its file ended while they were being read.
            self._unpacked.pop(conversation, None)

    def side_call_came_between(self, conversation: Conversation) -> bool:
        """Whether the latest request was the only one of another conversation."""
        latest = self._latest
        return latest is not conversation and latest is not None and latest.listed == 1

    def _make_latest(self, conversation: Conversation, request: Request) -> None:
        self._latest = conversation
        self._unpacked[conversation] = None
        self._unpacked.move_to_end(conversation)
        while len(self._unpacked) > NEVER_PACKED:
            oldest = next(iter(self._unpacked))
            if len(self._unpacked) <= _UNPACKED and oldest.previous and not is_cold(oldest.previous, request):
                break
            del self._unpacked[oldest]
            oldest.pack()

    def _recent(self) -> list[Conversation]:
        """The latest first."""
        return list(islice(reversed(self._unpacked), _RECENT))

    def _match(self, request: Request, tip: Node) -> Match:
        if request.subagent_id:
            if (found := self._named.get(request.subagent_id)) is None:
                found = self._named[request.subagent_id] = self._open(request)
        else:
            found = self._extended(request, tip) or self._responses.get(request.follows or "")
            # A lone message that nobody has sent, as in most side calls, is shared with nobody.
            if found is None and (request.history.depth != 1 or tip.segment.digest in self._sent):
                found = self._sent.continued(request, tip) or self._sent.most_shared(request, tip, self._tips)
        if found is not None and found.side_call_of is not None:
            return self._rejoined(found, found.side_call_of, request, tip), False
        if found and found.previous and self._summaries.is_side_call(request, tip, found.previous):
            return self._open_side_call(request, tip, found), False
        if found and found.previous and request.history.depth >= found.previous.request.history.depth:
            return found, False
        if summarised := self._summaries.compacted_by(request, tip, found, self._sent, self._recent):
            return summarised, True
        if found is None:
            words = own_words(request, tip)
            found = self._compacted_unseen(request, words) or self._opening_rewritten(request, words)
        if found is not None:
            return found, False
        summarised = self._summaries.pasted_by(request, tip, self._recent)
        return self._open_side_call(request, tip, summarised) if summarised else self._open(request), False

    def forget(self, thread: str) -> None:
        if (conversation := self._named.pop(thread, None)) is not None:
            self._unpacked.pop(conversation, None)

    def _open_thread(self, thread: Thread) -> Conversation:
        conversation = self._named[thread.id] = Conversation(conversation_id(thread.id), self._first_heads)
        if forked_from := self._named.get(thread.forked_from or ""):
            conversation.go_on_from(forked_from)
        if thread.parent:
            self.sessions.parents[conversation.id] = conversation_id(thread.parent)
        return conversation

    def _open(self, request: Request) -> Conversation:
        conversation = self._new(request)
        self.sessions.place(conversation.id, request)
        return conversation

    def _new(self, request: Request) -> Conversation:
        # Two recordings can hold the same headers, so only a transcript's own id stands without its file.
        self._opened += 1
        name = f"{request.source.path if request.source else ''} {self._opened}"
        return Conversation(conversation_id(name), self._first_heads)

    def _open_side_call(self, request: Request, tip: Node, summarised: Conversation) -> Conversation:
        call = self._new(request)
        call.side_call_of = summarised
        call.summarises = not self._summaries.is_other_chore(request, tip)
        self.sessions.parents[call.id] = summarised.id
        if summarised.previous and summarised.previous.request.head.tip.key == request.head.tip.key:
            call.go_on_from(summarised)
        return call

    def _rejoined(self, call: Conversation, summarised: Conversation, request: Request, tip: Node) -> Conversation:
        """A call whose reply is kept and answered was an ordinary turn after all, whatever it asked for."""
        asked, before = call.previous, summarised.previous
        if asked is None or before is None or tip.depth <= asked.tip.depth:
            return call
        if summarised.last_seen > call.last_seen or request.head.tip.key != before.request.head.tip.key:
            if call.listed >= _LONGEST_SIDE_CALL:
                # Another agent has taken the conversation over.
                call.side_call_of, call.summarises = None, False
                self._sent.hand_over(asked.tip.after(0), call)
            return call
        self._tips.pop(before.tip.key, None)
        self._tips[asked.tip.key] = summarised
        summarised.go_on_from(call)
        return summarised

    def _extended(self, request: Request, tip: Node) -> Conversation | None:
        """The usual case, at the cost of the new segments: some conversation's last request is a prefix of this one."""
        node = tip
        while node.depth and node.segment.part == "messages":
            if (found := self._tips.get(node.key) or self._unanswered.get(node.key)) is not None:
                return found
            if node.key in self._branches and node is not tip:
                return self._split_off(request, tip, node.key)
            if not node.segment.boilerplate and node.segment.digest in self._sent:
                return None
            node = node.parent
        return None

    def _split_off(self, request: Request, tip: Node, key: bytes) -> Conversation | None:
        """A conversation for a branch that goes on although the one it was listed in has gone another way."""
        left, branch = self._branches[key]
        if left.previous is None or (fork := branch.tip.shared_with(left.previous.tip)).key == left.previous.tip.key:
            return None
        reply = tip.up_to(branch.tip.depth + 1).segment
        if fork.key != key:
            del self._branches[key]
        elif branch.request.history.depth != left.opening or reply.role != "assistant" or is_summary(reply):
            # An opening that is sent several times starts parallel subagents. A later request is merely retried.
            return None
        conversation = self._tips[key] = self._open(request)
        conversation.advance(branch, "first", is_break=False)
        conversation.opening = left.opening
        self._sent.hand_over(branch.tip.after(fork.depth), conversation)
        return conversation

    def _compacted_unseen(self, request: Request, words: list[Segment]) -> Conversation | None:
        """With no summarising call in the log, a session id tells whose summary a request opens with.

        A block that the server wrote is certainly a summary, so for that it is enough that only one conversation fits.
        """
        summaries = [each for each in words[:2] if each.kind == "compaction" or (request.session and is_summary(each))]
        if not summaries:
            return None
        fitting = [
            found
            for found in self._recent()
            if (before := found.previous) is not None
            and not found.side_call_of
            and before.request.session == request.session
            and similar_heads(before.request.head, request.head)
            and (summaries[0].kind == "compaction" or has_reply(own_words(before.request, before.tip)))
        ]
        return fitting[0] if fitting and (request.session or len(set(fitting)) == 1) else None

    def _opening_rewritten(self, request: Request, segments: list[Segment]) -> Conversation | None:
        """A second request shares no message with the first if the only one came back in another form."""
        if len(segments) < 2 or (segments[0].role, segments[0].kind) != ("user", "text") or not has_reply(segments):
            return None
        question = self._memo.text(segments[0]) or ""
        for found in self._recent():
            before = found.previous
            if before is None or found.side_call_of or not same_session(before.request, request):
                continue
            asked = own_words(before.request, before.tip)
            if not asked or has_reply(asked) or not similar_heads(before.request.head, request.head):
                continue
            shorter, longer = sorted((question, self._memo.text(asked[-1]) or ""), key=len)
            is_inside = len(shorter) >= _SHORTEST_QUESTION and shorter in longer
            is_restamped = abs(asked[0].size - segments[0].size) <= _STAMP_BYTES and (
                nature_in_place(asked[0], segments[0], self._memo) in ("clock", "date", "whitespace")
            )
            if is_inside or is_restamped:
                return found
        return None
