"""A request taken apart, so that it can be edited and put together again."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from inspector.tracker.cache import CacheResult, size_of
from inspector.tracker.prompt import (
    MEDIA_BYTES,
    DigestMemo,
    History,
    Message,
    MessageBuilder,
    Part,
    Request,
    Segment,
    StablePrefix,
    Usage,
    valid_prefix,
)


class Item(NamedTuple):
    """One segment of a draft."""

    segment: Segment
    position: float
    """Items with one position share a message. A fraction is a new message between two."""
    tokens: int
    """Kept with the item, since the log's usage measured it better than its bytes can."""
    marker: int | None = None
    """Its lifetime, if the item is marked."""
    next_form: Segment | None = None
    """For one that changes with every request."""


class Draft(NamedTuple):
    """A request as a flat list of items, numbered from 0 in the order of the chain."""

    original: Request
    items: tuple[Item, ...]
    unlogged_tokens: int
    markers_logged: bool
    sent: tuple[Item, ...]
    """The items before any edit."""
    wait: float = 0

    @classmethod
    def of(cls, served: CacheResult, next_forms: Mapping[bytes, Segment]) -> "Draft":
        request, nodes = served.request, served.tip.after(0)
        marks = {node.depth: seconds for node, seconds in served.markers} if request.markers_logged else {}
        if request.automatic_marker is not None or served.route.implicit:
            explicit = {node.depth for node, _ in request.head.markers} | {depth for depth, _ in request.markers}
            explicit |= {request.head.tip.depth + count for count, _ in request.history.markers}
            marks = {depth: seconds for depth, seconds in marks.items() if depth in explicit}
        ends = served.token_map.at_each([0, *(node.offset for node in nodes)])
        items = tuple(
            Item(node.segment, node.position, end - start, marks.get(node.depth), next_forms.get(node.segment.digest))
            for node, (start, end) in zip(nodes, pairwise(ends), strict=True)
        )
        unlogged_tokens = size_of(served) - ends[-1] + ends[0]
        return cls(request, items, unlogged_tokens, request.markers_logged, sent=items)

    @property
    def head_length(self) -> int:
        return sum(item.segment.part != "messages" for item in self.items)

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

    def marked(self, index: int, lifetime: int | None) -> "Draft":
        return self.spliced(index, index + 1, [self.items[index]._replace(marker=lifetime)])

    def changed_again(self) -> "Draft":
        """With what changes on every request changed once more."""
        items = (item._replace(segment=item.next_form) if item.next_form else item for item in self.items)
        return self._replace(items=tuple(items))

    def partners(self) -> dict[int, int]:
        """Each tool call's result, and each result's call. Some servers use an id again, so they pair up in order."""
        found: dict[int, int] = {}
        waiting: dict[str, list[int]] = {}
        for index, item in enumerate(self.items):
            segment = item.segment
            if segment.kind == "tool_use":
                waiting.setdefault(segment.call, []).append(index)
            elif segment.kind == "tool_result" and waiting.get(segment.call):
                call = waiting[segment.call].pop(0)
                found[call], found[index] = index, call
        return found

    def request(self) -> Request:
        """Its usage holds only the prompt's size, which leaves the rest to the cache model."""
        original = self.original
        head, history = original.head, original.history
        items = self._at_one_density()
        tools = None if head.tools is None else _messages(items, "tools", head.tools, 0)
        system = None if head.system is None else _messages(items, "system", head.system, 0)
        first = history.first_position
        # A chat request counts its system messages among the others.
        renumbered = len(system) if first and system is not None and first == len(head.system or ()) else first
        markers = [(depth, item.marker) for depth, item in enumerate(self.items, 1) if item.marker is not None]
        if self.markers_logged and not original.markers_logged and not self.head_length:
            markers.insert(0, (0, 0))
        return replace(
            original,
            head=replace(StablePrefix().build(tools, system), billing=head.billing),
            history=History(renumbered).extend(_messages(items, "messages", history.messages(), first)),
            markers=tuple(markers),
            markers_logged=self.markers_logged,
            # An entry can be read only once the response that wrote it has begun.
            time=None if original.time is None else original.time + original.first_byte + self.wait,
            first_byte=0,
            usage=Usage(self.unlogged_tokens + sum(item.tokens for item in self.items)),
            status=None,
            errored=False,
            pending=False,
            source=None,
            recorded_edit=None,
            diagnosis=None,
            warmed_at=None,
        )

    def _at_one_density(self) -> list[Item]:
        """The items, with the bytes of those after the divergence in proportion to their tokens.

        The cache model shares a prompt's new tokens out by bytes, which would resize segments that no edit touched.
        """
        kept = valid_prefix(*([item.segment.digest for item in items] for items in (self.sent, self.items)))
        if kept == len(self.sent):
            return list(self.items)
        # An automatic cache reads part of the first changed segment, so that one keeps its own scale.
        first_changed = self.sent[kept]
        bytes_per_token = first_changed.segment.size / max(first_changed.tokens, 1)
        resized = [
            item._replace(segment=replace(item.segment, size=max(round(item.tokens * bytes_per_token), 1)))
            for item in self.items[kept:]
        ]
        return [*self.items[:kept], *resized]


def _messages(items: list[Item], part: Part, originals: Iterable[Message], first: int) -> list[Message]:
    sent = dict[float, Message](enumerate(originals, first))
    # Elements that are outside the chain, such as deferred tools, still take up a position.
    groups: dict[float, list[Segment]] = {at: [] for at, old in sent.items() if not old.segments or old.billing}
    for item in items:
        if item.segment.part == part:
            groups.setdefault(item.position, []).append(item.segment)
    return [_refilled(sent.get(at, Message(())), groups[at]) for at in sorted(groups)]


def new_segment(memo: DigestMemo, part: Part, role: str, text: str, kind: str, name: str, call: str) -> Segment:
    """A segment with this text: a tool's description, a call's input, a result, or else plain text."""
    builder = MessageBuilder(memo, role, part)
    if part == "tools":
        builder.tools([{"name": name, "description": text}])
    elif kind == "tool_use":
        builder.call(call, name, text)
    elif kind == "tool_result":
        builder.result(call, text)
    else:
        builder.text(text)
    return builder.segments[0]


def _refilled(message: Message, segments: list[Segment]) -> Message:
    media = {each.digest for each in message.segments if each.kind != "text" and each.size > MEDIA_BYTES}
    has_media = any(each.digest in media for each in segments)
    return Message(tuple(segments), features=message.features if has_media else 0, plain=message.plain)
