"""A conversation's messages, as a linked list that requests share."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import attrgetter

from msgspec import Struct

from inspector.tracker.prompt.chain import Node, valid_prefix
from inspector.tracker.prompt.segments import Marker, Message

# No provider looks at more, and a history that the server keeps would gain one with each request.
MARKERS_KEPT = 50


_NOTHING = Message(())
_segments_of = attrgetter("message.segments")


class History(Struct, eq=False):
    """Messages so far. `add` gives a longer history and leaves this one as it is, so branches are free."""

    first_position: int = 0
    length: int = 0
    """Messages so far."""
    parent: "History | None" = None
    message: Message = _NOTHING
    depth: int = 0
    """Segments so far."""
    features: int = 0
    markers: tuple[Marker, ...] = ()
    _chained: tuple[Node, Node] | None = None
    """A base and this link's tip after it, in one field so that threads never see half of it."""

    def __repr__(self) -> str:
        return f"History({self.length} messages)"

    @property
    def next_position(self) -> int:
        return self.first_position + self.length

    def add(self, message: Message) -> "History":
        parent = History(self.next_position) if message.resets else self
        markers = parent.markers
        if message.markers:
            own = [Marker(parent.depth + count, lifetime) for count, lifetime in message.markers]
            markers = (*markers, *own)[-MARKERS_KEPT:]
        depth, features = parent.depth + len(message.segments), parent.features | message.features
        return History(parent.first_position, parent.length + 1, parent, message, depth, features, markers)

    def extend(self, messages: Iterable[Message]) -> "History":
        history = self
        for message in messages:
            history = history.add(message)
        return history

    def messages(self) -> list[Message]:
        found, link = [], self
        while link.parent is not None:
            found.append(link.message)
            link = link.parent
        found.reverse()
        return found

    def chained(self, base: Node) -> Node:
        """The chain of these messages after `base`. Only those not yet chained after it are hashed."""
        fresh = []
        link, tip = self, base
        while link.parent is not None:
            if (known := link._chained) is not None and known[0] is base:
                tip = known[1]
                break
            fresh.append(link)
            link = link.parent
        if not fresh:
            return tip
        fresh.reverse()
        tips = tip.extend_by_each(map(_segments_of, fresh), link.first_position + link.length)
        for link, tip in zip(fresh, tips, strict=True):
            link._chained = base, tip
        return tip

    def unchain(self, base: Node, depth: int) -> None:
        """Let go of the chain after `base` beyond that depth, so that a history that is kept stays small."""
        link: History | None = self
        while link is not None and (known := link._chained) and known[0] is base and known[1].depth > depth:
            link._chained = None
            link = link.parent


class AppendOnlyLog:
    """A conversation's current messages. What stays the same from one request to the next is never chained again."""

    def __init__(self, first_position: int = 0) -> None:
        self._messages: list[Message] = []
        self._links = [History(first_position)]

    def __len__(self) -> int:
        return len(self._messages)

    @property
    def history(self) -> History:
        return self._links[-1]

    @property
    def messages(self) -> list[Message]:
        return list(self._messages)

    def append(self, message: Message) -> None:
        self._messages.append(message)
        self._links.append(self._links[-1].add(message))

    def extend(self, messages: Iterable[Message]) -> None:
        added = list(messages)
        self._messages += added
        self._links += accumulate(added, History.add, initial=self._links.pop())

    def replace_tail(self, message: Message) -> None:
        """Swap the last message. An empty log stays empty."""
        if self._messages:
            self.truncate(len(self) - 1)
            self.append(message)

    def truncate(self, length: int) -> None:
        length = max(length, 0)
        del self._messages[length:], self._links[length + 1 :]

    def sync(self, messages: Sequence[Message]) -> int:
        """Become `messages`, keeping the longest stable prefix, also of a shorter list. Returns its length."""
        kept = valid_prefix(self._messages, messages)
        self.truncate(kept)
        self.extend(messages[kept:])
        return kept
