"""The key chain. Requests share its nodes, so together they form a prefix tree."""

from collections.abc import Iterable, Sequence
from itertools import compress, count
from operator import ne
from typing import cast

from msgspec import Struct

from inspector.tracker.prompt.hashing import hash_that_made
from inspector.tracker.prompt.segments import Place, Segment

# A search back through a long chain skips this many segments at a time.
STRIDE = 32


class KeyChain(Struct, frozen=True, eq=False):
    """A prompt's prefix: its last segment, that segment's key, and the chain before it."""

    parent: "KeyChain"
    segment: Segment
    key: bytes
    depth: int
    """Segments so far."""
    offset: int
    """Bytes so far."""
    position: int
    """Of this segment's element in the request's own array."""
    prompt: Segment | None
    """The user's latest prompt so far."""
    turn: int
    """Prompts so far."""
    skip: "KeyChain | None" = None
    """The nearest earlier node whose depth is a multiple of `STRIDE`."""

    def __repr__(self) -> str:
        return f"KeyChain({self.key.hex()[:8]}, depth={self.depth})"

    @staticmethod
    def of(segments: Iterable[Segment]) -> "KeyChain":
        chain = ROOT
        for position, segment in enumerate(segments):
            chain = chain.extend((segment,), position)
        return chain

    @property
    def keys(self) -> list[str]:
        """In hex. They depend on content alone, so keys that another process saved make a sound baseline."""
        return [node.key.hex() for node in self.after(0)]

    def valid_prefix(self, baseline: "KeyChain | Sequence[str] | None") -> int:
        """How many leading keys equal the baseline's, which is also the index of the divergence. 0 with no baseline."""
        if isinstance(baseline, KeyChain):
            return self.shared_with(baseline).depth
        return valid_prefix(baseline or (), self.keys)

    @property
    def place(self) -> Place:
        segment = self.segment
        return Place(segment.part, self.position, segment.name if segment.part == "tools" else None)

    def extend(self, segments: Iterable[Segment], position: int) -> "KeyChain":
        """The chain with the segments of one more message."""
        return self.extend_by_each((segments,), position)[0]

    def extend_by_each(self, messages: Iterable[Iterable[Segment]], position: int) -> list["KeyChain"]:
        """The chain after each of these messages, which stand from that position on.

        An edit runs this over all that follows it, so the work is in one loop. Keys get the hash of their digests.
        """
        node, key, depth, offset = self, self.key, self.depth, self.offset
        prompt, turn, skip = self.prompt, self.turn, self.skip
        hashed = None
        tips = []
        for segments in messages:
            for segment in segments:
                hashed = hashed or hash_that_made(segment.digest)
                key = hashed(key + segment.digest)
                if segment.kind == "text" and segment.role == "user" and not segment.boilerplate:
                    prompt = segment
                    turn += 1
                if not depth % STRIDE:
                    skip = node
                depth += 1
                offset += segment.size
                node = KeyChain(node, segment, key, depth, offset, position, prompt, turn, skip)
            tips.append(node)
            position += 1
        return tips

    def up_to(self, depth: int) -> "KeyChain":
        node = self
        while node.depth > depth:
            node = node.skip if node.skip is not None and node.skip.depth >= depth else node.parent
        return node

    def within(self, offset: int) -> "KeyChain":
        """The longest prefix that has at most this many bytes."""
        node = self
        while node.depth and node.offset > offset:
            node = node.skip if node.skip is not None and node.skip.offset > offset else node.parent
        return node

    def before_last_message(self) -> "KeyChain":
        node = self
        while node.depth and node.segment.part == "messages" and node.position == self.position:
            node = node.parent
        return node

    def after(self, depth: int) -> list["KeyChain"]:
        """The nodes that follow the first `depth`, in order."""
        nodes, node = [], self
        while node.depth > depth:
            nodes.append(node)
            node = node.parent
        nodes.reverse()
        return nodes

    def shared_with(self, other: "KeyChain") -> "KeyChain":
        """This chain's last node whose key the other chain has too. Costs only what differs."""
        mine = self
        while mine.depth > other.depth:
            mine = mine.parent
        while other.depth > mine.depth:
            other = other.parent
        while mine.key != other.key:
            if mine.skip is not None and other.skip is not None and mine.skip.key != other.skip.key:
                mine, other = mine.skip, other.skip
            else:
                mine, other = mine.parent, other.parent
        return mine


# A chain where the code is concerned with its last segment.
Node = KeyChain

# The empty prefix. Every walk stops at depth 0, so nothing follows its parent.
ROOT = Node(cast(Node, None), Segment(b"", "system", "", "", "", 0, b"", True), b"", 0, 0, -1, None, 0)


def valid_prefix(before: Sequence[object], now: Sequence[object]) -> int:
    """Count the leading items that two sequences share."""
    return next(compress(count(), map(ne, before, now)), min(len(before), len(now)))
