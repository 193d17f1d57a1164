"""The chain that a replay shows to the cache model: a few nodes with made-up keys, each standing for many blocks.

The model looks only at where entries end, where markers stand and where two prompts part. Blocks between such places
are merged. Offsets are in proportion to tokens, so the model's interpolation between them is exact.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from inspector.tracker.cache import CacheResult
from inspector.tracker.prompt import ROOT, Head, Node, Part, Segment
from inspector.tracker.simulation.replay.blocks import Block, tokens_of

_BYTES_PER_TOKEN = 4


class HeadPart(NamedTuple):
    """The tools or the system prompt up to a marker, or to their end."""

    part: Part
    key: bytes
    end: int
    """Tokens up to here."""
    marker: int = 0
    """Its lifetime, if it is marked."""


StandInHead = tuple[HeadPart, ...]


def stand_in_head(served: CacheResult, tokens: int) -> StandInHead:
    """Its keys are the real ones, so a head that comes back finds its entries."""
    tip = served.request.head.tip
    marked = {node.depth: seconds for node, seconds in served.markers if node.depth <= tip.depth}
    if not served.request.markers_logged:
        marked = dict.fromkeys(marked, served.lifetime or 0)
    if not served.request.head.logged or not tip.depth:
        return (HeadPart("system", tip.key or b"not logged", tokens, marked.get(tip.depth, 0)),)
    last_tool = tip
    while last_tool.depth and last_tool.segment.part != "tools":
        last_tool = last_tool.parent
    ends = (tip.up_to(depth) for depth in sorted({*marked, last_tool.depth, tip.depth} - {0}))
    return tuple(
        HeadPart(node.segment.part, node.key, tokens * node.offset // tip.offset, marked.get(node.depth, 0))
        for node in ends
    )


class StandInChain:
    """Follows a history as it grows and is edited. What stays the same keeps its keys."""

    def __init__(self) -> None:
        self.head = Head((), ())
        self._parts: StandInHead = ()
        self._nodes = [ROOT]
        self._lengths = [0]
        """How many blocks each node closes. The first node is the head's last."""
        self._marked = [0]
        """The lengths at which a marker has stood, so that an entry may end there."""
        self._names = count()

    @property
    def length(self) -> int:
        return self._lengths[-1]

    @property
    def tip(self) -> Node:
        return self._nodes[-1]

    @property
    def first_marked(self) -> int | None:
        return self._marked[1] if len(self._marked) > 1 else None

    @property
    def last_marked(self) -> int:
        return self._marked[-1]

    def start_from(self, parts: StandInHead) -> None:
        """After a head with other content, every key is new."""
        if parts is self._parts:
            return
        before, self._parts = self._parts, parts
        if [part.key for part in parts] == [part.key for part in before]:
            return
        node = ROOT
        for part in parts:
            node = _merged(node, part.part, part.key, part.end * _BYTES_PER_TOKEN)
        self.head = Head((), (), node)
        self._nodes = [node]
        self._lengths = [0]
        self._marked = [0]

    def cut(self, length: int) -> None:
        """Forget the nodes that hold any block after the first `length`."""
        kept = bisect_right(self._lengths, length)
        del self._lengths[kept:], self._nodes[kept:], self._marked[bisect_right(self._marked, length) :]

    def merge_after(self, length: int) -> None:
        """Make one node of all those after that length, which gives up the entries among them."""
        end, offset = self.length, self.tip.offset
        self.cut(length)
        if end > self.length:
            self._nodes.append(_merged(self.tip, "messages", b"%d" % next(self._names), offset))
            self._lengths.append(end)

    def extend(self, blocks: Sequence[Block], ends: Iterable[int]) -> None:
        """Add one node up to each of these lengths, in rising order."""
        nodes, lengths = self._nodes, self._lengths
        node, length = nodes[-1], lengths[-1]
        for end in ends:
            if end > length:
                offset = node.offset + sum(map(tokens_of, blocks[length:end])) * _BYTES_PER_TOKEN
                node, length = _merged(node, "messages", b"%d" % next(self._names), offset), end
                nodes.append(node)
                lengths.append(length)

    def extend_singly(self, blocks: Sequence[Block]) -> None:
        """Add a node for each block that has none, where the model counts blocks back from a marker."""
        nodes, node, start = self._nodes, self._nodes[-1], self._lengths[-1]
        for block, name in zip(blocks[start:], self._names, strict=False):
            offset = node.offset + block.tokens * _BYTES_PER_TOKEN
            node = Node(node, block.segment, b"%d" % name, node.depth + 1, offset, 0, None, 0)
            nodes.append(node)
        self._lengths += range(start + 1, len(blocks) + 1)

    def mark(self, length: int) -> int:
        """Returns the depth of the last node that closes at most that many blocks."""
        if length > self._marked[-1]:
            self._marked.append(length)
        return self._nodes[bisect_right(self._lengths, length) - 1].depth


def _merged(parent: Node, part: Part, key: bytes, offset: int) -> Node:
    segment = Segment(key, part, "user", "merged", "", offset - parent.offset, b"", True)
    return Node(parent, segment, key, parent.depth + 1, offset, 0, None, 0)
