"""One run of segments that went, came or changed between two requests."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from msgspec import Struct

from inspector.tracker.prompt import Node, Place

EditKind = Literal[
    "first", "retry", "append", "tools", "system", "delete", "insert", "rewrite", "move", "compaction", "rewind"
]


class MovedText(NamedTuple):
    """Text that left one segment and turns up inside a later one."""

    out_of: Node
    into: Node
    size: int


class Edit(Struct, frozen=True):
    """What happened at one place."""

    kind: EditKind
    at: Place
    removed: tuple[Node, ...]
    """In the previous request's chain."""
    added: tuple[Node, ...]
    depth: int
    """How many segments of this request stand before it."""
    previous_depth: int
    """The same, in the previous request."""
    moved_text: MovedText | None = None

    def changed_in_place(self) -> list[tuple[Node, Node]]:
        """Pairs of a segment's old and new form."""
        if self.kind in ("compaction", "move", "delete", "insert") and self.moved_text is None:
            return []
        if self.kind == "tools":
            named = {node.segment.name: node for node in self.removed}
            pairs = [(named[node.segment.name], node) for node in self.added if node.segment.name in named]
        else:
            pairs = list(takewhile(_same_slot, zip(self.removed, self.added, strict=False)))
        if self.kind == "rewind":
            pairs = pairs[:1]
        return [(old, new) for old, new in pairs if old.segment.digest != new.segment.digest]


def _same_slot(pair: tuple[Node, Node]) -> bool:
    old, new = pair
    return (old.segment.role, old.segment.kind) == (new.segment.role, new.segment.kind)


def count_messages(nodes: Sequence[Node]) -> int:
    return len({node.position for node in nodes})
