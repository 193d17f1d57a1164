"""Tell which conversation a request continues, with or without ids."""

from collections import Counter
from hashlib import sha256

from inspector.tracker.cache import CacheResult
from inspector.tracker.edits import EditKind, PromptHashTracker, ToolSchemaTracker, is_summary
from inspector.tracker.prompt import DigestMemo, Node, Request, Segment, StablePrefix
from inspector.tracker.verdicts.sessions import Sessions

_ASKS_FOR_SUMMARY = ("summar", "compact")
_QUOTE_BYTES = 40
# Text up to this size, such as "Yes" or "Done.", turns up in unrelated conversations.
_STOCK_BYTES = 80
_BRANCHES_KEPT = 64


def conversation_id(name: str) -> str:
    """The opaque id of the thread with this name."""
    return sha256(name.encode(errors="replace")).hexdigest()[:12]


class Conversation:
    """What the tracker remembers of one conversation."""

    def __init__(self, name: str, window: int) -> None:
        self.id = conversation_id(name)
        self.previous: CacheResult | None = None
        self.listed = 0
        self.last_seen = 0
        self.opening = 0
        """The messages' segments in its first request."""
        self.tools = ToolSchemaTracker(window)
        self.system = PromptHashTracker()
        self.prefix = StablePrefix()
        self.turn_start = 0
        """The prompt size with which the latest turn began."""
        self.findings: Counter[str] = Counter()


class Conversations:
    def __init__(self, memo: DigestMemo, window: int) -> None:
        self._memo, self._window = memo, window
        self._threads: dict[str, Conversation] = {}
        self._tips: dict[bytes, Conversation] = {}
        self._branches: dict[bytes, tuple[Conversation, CacheResult]] = {}
        self._responses: dict[str, Conversation] = {}
        self._sessions: dict[str, list[Conversation]] = {}
        self._owners: dict[bytes, Conversation] = {}
        self._common: set[bytes] = set()
        self._unanswered: dict[bytes, Conversation] = {}
        self.sessions = Sessions()
        self._opened = self._clock = 0
        self.latest: Conversation | None = None

    @property
    def latest_is_side_call(self) -> bool:
        return self.latest is not None and self.latest.listed == 1

    def find(self, request: Request, tip: Node) -> Conversation:
        """The conversation that a request continues, or a new one."""
        if (thread := request.thread) is not None:
            return self._threads.get(thread.id) or self._open(request, tip, thread.id)
        if request.subagent_id:
            return self._threads.get(request.subagent_id) or self._open(request, tip, request.subagent_id)
        found = self._extended(request, tip) or self._responses.get(request.follows or "")
        found = found or self._unanswered.get(tip.key)
        return found or self._most_shared(request, tip) or self._summarised(request, tip) or self._open(request, tip)

    def remember(self, conversation: Conversation, served: CacheResult, edit: EditKind) -> None:
        """Make an answered request its conversation's previous one."""
        request, before = served.request, conversation.previous
        self._clock += 1
        conversation.previous, conversation.last_seen, self.latest = served, self._clock, conversation
        if request.thread is not None or request.subagent_id:
            return
        if before is not None and self._tips.get(before.tip.key) is conversation:
            del self._tips[before.tip.key]
        if before is None:
            conversation.opening = request.history.depth
        elif edit in ("retry", "rewind"):
            # Its reply may yet be continued: conversations that open alike look like one until then.
            self._branches[before.tip.key] = conversation, before
            if len(self._branches) > _BRANCHES_KEPT:
                del self._branches[next(iter(self._branches))]
        self._tips[served.tip.key] = conversation
        self._unanswered.pop(served.tip.key, None)
        if request.id:
            self._responses[request.id] = conversation
        if before is None or before.request.session != request.session:
            self._sessions.setdefault(request.session, []).append(conversation)
        for node in served.tip.after(max(served.shared.depth, request.head.tip.depth)):
            if self._owners.setdefault(node.segment.digest, conversation) is not conversation:
                self._common.add(node.segment.digest)

    def _open(self, request: Request, tip: Node, thread: str = "") -> Conversation:
        self._opened += 1
        path = request.source.path if request.source else ""
        # Two recordings can hold the same header, so only a transcript's own id stands without its file.
        conversation = Conversation(thread if request.thread else f"{path} {thread or self._opened}", self._window)
        if request.thread is None:
            self.sessions.place(conversation.id, request)
        elif request.thread.parent:
            self.sessions.parents[conversation.id] = conversation_id(request.thread.parent)
        if thread:
            self._threads[thread] = conversation
            forked_from = self._threads.get(request.thread.forked_from or "") if request.thread else None
            conversation.previous = forked_from.previous if forked_from else None
        elif not request.answered:
            self._unanswered[tip.key] = conversation
        return conversation

    def _extended(self, request: Request, tip: Node) -> Conversation | None:
        """The usual case, at the cost of the new segments: some conversation's last request is a prefix of this one."""
        node = tip
        while node.depth and node.segment.part == "messages":
            if (found := self._tips.get(node.key)) is not None:
                return found
            if node.key in self._branches and node is not tip:
                return self._split_off(request, tip, node.key)
            if not node.segment.boilerplate and node.segment.digest in self._owners:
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
        conversation = self._tips[key] = self._open(request, tip)
        conversation.previous, conversation.turn_start, conversation.opening = branch, branch.prompt, left.opening
        self._sessions.setdefault(branch.request.session, []).append(conversation)
        self._owners.update((node.segment.digest, conversation) for node in branch.tip.after(fork.depth))
        return conversation

    def _most_shared(self, request: Request, tip: Node) -> Conversation | None:
        segments = _own_words(request, tip)
        if segments and (segments[-1].role, segments[-1].kind) == ("assistant", "text"):
            # The start of a reply, put into the model's mouth, is the same for unrelated calls.
            segments.pop()
        shared: dict[Conversation, list[Segment]] = {}
        for segment in segments:
            if segment.digest not in self._common and (owner := self._owners.get(segment.digest)) is not None:
                shared.setdefault(owner, []).append(segment)
        related = [
            found
            for found, both in shared.items()
            if not (_only_stock_phrases(found, both, segments) or _only_the_opening(found, both, request, tip))
        ]
        ranked = sorted(related, key=lambda c: (len(shared[c]), sum(s.size for s in shared[c]), c.last_seen))
        best = ranked[-1] if ranked else None
        # Stock replies and canned prompts recur. They cannot outweigh a whole request that this one opens with.
        alike = tip.shared_with(best.previous.tip).depth if best and best.previous else 0
        whole = [node for node in tip.after(max(alike - 1, request.head.tip.depth)) if node.key in self._tips]
        if whole and whole[-1].depth > alike:
            return self._tips[whole[-1].key]
        if best and any(segment.role != "user" or segment.kind != "text" for segment in shared[best]):
            return best
        if best and len(shared[best]) > 1 and any(map(is_summary, segments)):
            return best
        # Only a user's words are shared, as a title call shares them too. It takes more to pair on those.
        if whole:
            return self._tips[whole[-1].key]
        answered = any(segment.role == "assistant" for segment in segments)
        for found in reversed(ranked):
            if (before := found.previous) is not None and _same_session(before.request, request):
                opening = _own_words(before.request, before.tip)[:1]
                same_opening = [segment.digest for segment in opening] == [segments[0].digest]
                if _similar(before.request, request) if same_opening and not answered else answered:
                    return found
        return None

    def _summarised(self, request: Request, tip: Node) -> Conversation | None:
        if not request.session or not any(map(is_summary, _own_words(request, tip)[:2])):
            return None
        alike = [
            found
            for found in self._sessions.get(request.session, ())[-50:]
            if found.previous is not None and _similar(found.previous.request, request) and _has_replies(found.previous)
        ]
        return max(alike, key=lambda found: found.last_seen, default=None)

    def summarised_by(self, request: Request, tip: Node) -> Conversation | None:
        """The conversation that a new one sets out as text, in order to have it summarised."""
        if request.thread is not None or request.head.tools or request.history.depth > 4:
            return None
        text = "\n".join(self._memo.text(node.segment) or "" for node in tip.after(0))
        if not any(map(text.lower().__contains__, _ASKS_FOR_SUMMARY)):
            return None
        for found in sorted(self._sessions.get(request.session, ())[-50:], key=lambda c: -c.last_seen):
            if (before := found.previous) is not None and before.request.history.depth > 4:
                openings = {segment.opening[:_QUOTE_BYTES] for segment in _own_words(before.request, before.tip)[:20]}
                if sum(len(quote) > 10 and quote.decode(errors="ignore") in text for quote in openings) >= 3:
                    return found
        return None


def _own_words(request: Request, tip: Node) -> list[Segment]:
    return [node.segment for node in tip.after(request.head.tip.depth) if not node.segment.boilerplate]


def _only_stock_phrases(found: Conversation, shared: list[Segment], segments: list[Segment]) -> bool:
    """Whether a few short texts are all that a request has in common with a conversation."""
    if found.previous is None or shared[0] is segments[0] or any(map(is_summary, segments[:2])):
        return False
    if any(each.kind != "text" or each.size > _STOCK_BYTES for each in shared):
        return False
    earlier = _own_words(found.previous.request, found.previous.tip)
    return 2 * len({each.digest for each in shared}) <= len({each.digest for each in earlier})


def _only_the_opening(found: Conversation, shared: list[Segment], request: Request, tip: Node) -> bool:
    """Whether another session merely opens alike, as with few-shot examples. A fork shares what came later too."""
    if (before := found.previous) is None or _same_session(before.request, request):
        return False
    fork = tip.shared_with(before.tip)
    in_opening = fork.depth < before.tip.depth and fork.depth - request.head.tip.depth <= found.opening
    return in_opening and len(shared) <= len(_own_words(request, fork))


def _has_replies(served: CacheResult) -> bool:
    return any(segment.role == "assistant" for segment in _own_words(served.request, served.tip))


def _same_session(before: Request, now: Request) -> bool:
    return not before.session or not now.session or before.session == now.session


def _similar(before: Request, now: Request) -> bool:
    """Mostly the same tools and system prompt. A block of about the same size and opening is taken to be edited."""
    old, new = before.head.tip.after(0), now.head.tip.after(0)
    if not old or not new:
        return not old and not new and before.model == now.model
    sizes = {node.segment.name or node.segment.opening[:12]: node.segment.size for node in old}
    alike = sum(
        node.segment.size
        for node in new
        if abs(sizes.get(node.segment.name or node.segment.opening[:12], 0) - node.segment.size) < node.segment.size / 5
    )
    return 2 * alike > max(old[-1].offset, new[-1].offset)
