"""Find a request's conversation by the messages that they share, where it does not simply extend one."""

from collections.abc import Iterable, Mapping

from inspector.tracker.conversations.conversation import Conversation
from inspector.tracker.conversations.likeness import has_reply, own_words, same_session
from inspector.tracker.edits import is_summary
from inspector.tracker.prompt import Node, Request, Segment

# Text up to this size, such as "Yes" or "Done.", turns up in unrelated conversations.
_STOCK_BYTES = 80


class SentMessages:
    """Which conversation sent each segment. One that several have sent says nothing about any."""

    def __init__(self) -> None:
        self._owners: dict[bytes, Conversation | None] = {}

    def __contains__(self, digest: object) -> bool:
        return digest in self._owners

    def add(self, nodes: Iterable[Node], conversation: Conversation) -> None:
        for node in nodes:
            segment = node.segment
            if segment.part == "messages" and self._owners.setdefault(segment.digest, conversation) is not conversation:
                self._owners[segment.digest] = None

    def hand_over(self, nodes: Iterable[Node], conversation: Conversation) -> None:
        for node in nodes:
            if self._owners.get(node.segment.digest) is not None:
                self._owners[node.segment.digest] = conversation

    def continued(self, request: Request, tip: Node) -> Conversation | None:
        """The quick case after an edit: the newest known segment closed a request, and its reply follows it."""
        node, following = tip, None
        while node.depth > request.head.tip.depth:
            segment = node.segment
            if not segment.boilerplate and segment.digest in self._owners:
                owner = self._owners[segment.digest]
                before = owner.previous if owner else None
                if before is None or before.tip.segment.digest != segment.digest or _is_stock(segment):
                    return None
                is_answered = following is not None and following.role == "assistant"
                return owner if is_answered and same_session(before.request, request) else None
            node, following = node.parent, segment
        return None

    def most_shared(self, request: Request, tip: Node, tips: Mapping[bytes, Conversation]) -> Conversation | None:
        """`tips` has each conversation under the last key of its latest request."""
        segments = own_words(request, tip)
        if segments and (segments[-1].role, segments[-1].kind) == ("assistant", "text"):
            # The start of a reply, put into the model's mouth, is the same for unrelated calls.
            segments.pop()
        shared: dict[Conversation, list[Segment]] = {}
        for segment in segments:
            if (owner := self._owners.get(segment.digest)) is not None:
                shared.setdefault(owner, []).append(segment)
        related = [
            found
            for found, both in shared.items()
            if not (_only_stock_phrases(found, both, segments) or _only_the_opening(found, both, request, tip))
        ]
        related.sort(key=lambda found: (len(shared[found]), sum(each.size for each in shared[found]), found.last_seen))
        best = related[-1] if related else None
        # Stock replies and canned prompts recur. They cannot outweigh a whole request that this one opens with.
        alike = tip.shared_with(best.previous.tip).depth if best and best.previous else 0
        whole = [node for node in tip.after(max(alike - 1, request.head.tip.depth)) if node.key in tips]
        if whole and whole[-1].depth > alike:
            return tips[whole[-1].key]
        if best and any(segment.role != "user" or segment.kind != "text" for segment in shared[best]):
            return best if has_reply(segments) or _same_head(best, request) else None
        if best and len(shared[best]) > 1 and any(map(is_summary, segments)):
            return best
        if whole:
            return tips[whole[-1].key]
        # Only a user's words are shared, as a title call shares them too. It takes more to pair on those.
        return next((found for found in reversed(related) if _asks_again(found, request, segments)), None)


def _is_stock(segment: Segment) -> bool:
    return segment.kind == "text" and segment.size <= _STOCK_BYTES


def _same_head(found: Conversation, request: Request) -> bool:
    return found.previous is not None and found.previous.request.head.tip.key == request.head.tip.key


def _asks_again(found: Conversation, request: Request, segments: list[Segment]) -> bool:
    """Whether a request goes on from a conversation's question, or puts it anew under the same head."""
    before = found.previous
    if before is None or not same_session(before.request, request):
        return False
    if has_reply(segments):
        return True
    opening = own_words(before.request, before.tip)[:1]
    is_same_agent = _same_head(found, request) and (
        bool(request.head.tip.depth) or before.request.model == request.model
    )
    return is_same_agent and [segment.digest for segment in opening] == [segments[0].digest]


def _only_stock_phrases(found: Conversation, shared: list[Segment], segments: list[Segment]) -> bool:
    """Whether a few short texts are all that a request has in common with a conversation."""
    if found.previous is None or shared[0] is segments[0] or any(map(is_summary, segments[:2])):
        return False
    if not all(map(_is_stock, shared)):
        return False
    earlier = own_words(found.previous.request, found.previous.tip)
    if not has_reply(earlier) and has_reply(segments[len(earlier) :][:1]):
        # A short first question counts where it stands in its old place and has now been answered.
        return segments[len(earlier) - 1].digest != earlier[-1].digest
    return 2 * len({each.digest for each in shared}) <= len({each.digest for each in earlier})


def _only_the_opening(found: Conversation, shared: list[Segment], request: Request, tip: Node) -> bool:
    """Whether another session merely opens alike, as with few-shot examples. A fork shares what came later too."""
    if (before := found.previous) is None or same_session(before.request, request):
        return False
    fork = tip.shared_with(before.tip)
    in_opening = fork.depth < before.tip.depth and fork.depth - request.head.tip.depth <= found.opening
    return in_opening and len(shared) <= len(own_words(request, fork))
