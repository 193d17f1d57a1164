"""A request taken apart, so that it can be edited and put together again."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from inspector.tracker.history import History
from inspector.tracker.prefix import StablePrefix
from inspector.tracker.request import Request
from inspector.tracker.segments import Message, Part, Segment
from inspector.tracker.served import Served


class Item(NamedTuple):
    segment: Segment
    position: float
    """Items with one position share a message. A fraction is a new message between two."""
    marker: int | None = None
    """Its lifetime, if the item is marked."""


class Draft(NamedTuple):
    """Items are numbered from 0, in the order of the chain."""

    original: Request
    items: tuple[Item, ...]
    markers_logged: bool
    wait: float = 0

    @classmethod
    def of(cls, served: Served) -> "Draft":
        request = served.request
        marks = {node.depth: seconds for node, seconds in served.markers} if request.markers_logged else {}
        if request.automatic_marker is not None or served.route.implicit:
            explicit = {node.depth for node, _ in request.head.markers} | {depth for depth, _ in request.markers}
            explicit |= {request.head.tip.depth + count for count, _ in request.history.markers}
            marks = {depth: seconds for depth, seconds in marks.items() if depth in explicit}
        items = tuple(Item(node.segment, node.position, marks.get(node.depth)) for node in served.tip.after(0))
        return cls(request, items, request.markers_logged)

    def without(self, gone: Collection[int]) -> "Draft":
        """A marker on an item that goes passes to the one before it, as an agent would place it."""
        kept: list[Item] = []
        for index, item in enumerate(self.items):
            if index not in gone:
                kept.append(item)
            elif item.marker is not None and kept and kept[-1].marker is None:
                kept[-1] = kept[-1]._replace(marker=item.marker)
        return self._replace(items=tuple(kept))

    def spliced(self, start: int, stop: int, items: Iterable[Item]) -> "Draft":
        return self._replace(items=(*self.items[:start], *items, *self.items[stop:]))

    def request(self) -> Request:
        original = self.original
        head, history = original.head, original.history
        tools = None if head.tools is None else self._messages("tools", head.tools, 0)
        system = None if head.system is None else self._messages("system", head.system, 0)
        first = history.first_position
        markers = [(depth, item.marker) for depth, item in enumerate(self.items, 1) if item.marker is not None]
        if self.markers_logged and not head.logged:
            markers.insert(0, (sum(item.segment.part != "messages" for item in self.items), 0))
        return replace(
            original,
            head=replace(StablePrefix().build(tools, system), billing=head.billing),
            history=History(first).extend(self._messages("messages", history.messages(), first)),
            markers=tuple(markers),
            markers_logged=self.markers_logged,
            time=None if original.time is None else original.time + self.wait,
            usage=None,
            status=None,
            recorded_edit=None,
            diagnosis=None,
            warmed_at=None,
        )

    def _messages(self, part: Part, originals: Iterable[Message], first: int) -> list[Message]:
        sent = dict[float, Message](enumerate(originals, first))
        # Elements that are outside the chain, such as deferred tools, still take up a position.
        groups: dict[float, list[Segment]] = {at: [] for at, old in sent.items() if not old.segments or old.billing}
        for item in self.items:
            if item.segment.part == part:
                groups.setdefault(item.position, []).append(item.segment)
        return [
            replace(sent.get(at, Message(())), segments=tuple(groups[at]), markers=(), resets=False, billing="")
            for at in sorted(groups)
        ]
