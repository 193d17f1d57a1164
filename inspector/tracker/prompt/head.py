"""The head of a prompt: its tools and its system prompt."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from msgspec import Struct

from inspector.tracker.prompt.chain import ROOT, Node
from inspector.tracker.prompt.segments import Message, Segment

# More than a session has of subagents and side calls at once.
RECENT_HEADS = 64
# Listed among the tools, but rendered with the system prompt.
SERVER_TOOL = "server_tool"


class Head(Struct, frozen=True, eq=False):
    """Tools and system prompt, chained. None stands for a part that the log does not hold."""

    tools: tuple[Message, ...] | None = None
    system: tuple[Message, ...] | None = None
    tip: Node = ROOT
    markers: tuple[tuple[Node, int], ...] = ()
    """Each marked node with its lifetime."""
    billing: str = ""

    @property
    def logged(self) -> bool:
        return self.tools is not None and self.system is not None

    def segments(self, part: str) -> list[Segment]:
        return [node.segment for node in self.tip.after(0) if node.segment.part == part]


NOT_LOGGED = Head()


_Placed = tuple[tuple[int, tuple[Segment, ...]], ...]
_Assemble = Callable[[tuple[Message, ...] | None, tuple[Message, ...] | None], Head]


def _chain(tip: Node, placed: _Placed) -> Node:
    for position, segments in placed:
        tip = tip.extend(segments, position)
    return tip


def _assemble(
    chain: Callable[[Node, _Placed], Node], tools: tuple[Message, ...] | None, system: tuple[Message, ...] | None
) -> Head:
    """Chain the parts in the order in which the provider renders them, without a leading billing block."""
    placed = sorted(enumerate(tools or ()), key=lambda item: any(s.kind == SERVER_TOOL for s in item[1].segments))
    billing = system[0].billing if system else ""
    blocks = list(enumerate(system or ()))
    if billing:
        blocks[0] = 0, Message(blocks[0][1].segments[1:])
    tip = ROOT
    # In two steps, so that heads with the same tools share those nodes.
    for part in (placed, blocks):
        tip = chain(tip, tuple((position, piece.segments) for position, piece in part if piece.segments))
    markers = []
    depth = 0
    for _, piece in placed + blocks:
        if piece.markers:
            markers += [(tip.up_to(depth + count), lifetime) for count, lifetime in piece.markers if depth + count]
        depth += len(piece.segments)
    return Head(tools, system, tip, tuple(markers), billing)


class StablePrefix:
    """Builds heads, and chains one again only when its content changes."""

    def __init__(self) -> None:
        self.version = 0
        """Rises with each head whose content differs from the one before."""
        self._head: Head | None = None
        self._assemble: _Assemble | None = None

    @property
    def fingerprint(self) -> str | None:
        """The last key of the latest head, in hex; None before a build."""
        return None if self._head is None else self._head.tip.key.hex()

    def build(self, tools: Sequence[Message] | None, system: Sequence[Message] | None) -> Head:
        if self._assemble is None:
            # Conversations interleave, so several recent heads are kept. Each is chained in two steps.
            self._assemble = lru_cache(RECENT_HEADS)(partial(_assemble, lru_cache(2 * RECENT_HEADS)(_chain)))
        head = self._assemble(None if tools is None else tuple(tools), None if system is None else tuple(system))
        self.adopt(head)
        return head

    def adopt(self, head: Head) -> bool:
        """Make a head that is already built the latest one. Returns whether its content differs from the last."""
        last, self._head = self._head, head
        changed = last is None or last.tip.key != head.tip.key
        if changed:
            self.version += 1
        return changed

    def invalidate(self) -> None:
        self._head = None
        self._assemble = None
