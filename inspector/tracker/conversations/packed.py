"""A conversation's last request in a fraction of the memory, for one that may never be continued."""

from typing import NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from inspector.tracker.cache import CacheResult
from inspector.tracker.edits import PackedStability
from inspector.tracker.prompt import NOT_LOGGED, ROOT, History, Message, StablePrefix

_Messages = tuple[list[Message] | None, list[Message]]
_DECODER = msgpack.Decoder(_Messages)
_NO_HISTORY = History()


class PackedResult(NamedTuple):
    """A `CacheResult` without its chain, which its messages give again. Only their previews are lost."""

    result: CacheResult
    tools: tuple[Message, ...] | None
    """Other conversations have the same ones, so they take no room."""
    messages: bytes
    """The system prompt's and the history's."""
    first_position: int
    markers: tuple[tuple[int, int], ...]
    """The depth and the lifetime of each."""
    stability: PackedStability

    @staticmethod
    def of(served: CacheResult, stability: PackedStability) -> "PackedResult":
        request = served.request
        head, history = request.head, request.history
        history.unchain(head.tip, 0)
        bare = replace(request, head=NOT_LOGGED, history=_NO_HISTORY, reply="")
        return PackedResult(
            result=replace(served, request=bare, tip=ROOT, shared=ROOT, markers=[], predicted_node=None),
            tools=head.tools,
            messages=msgpack.encode((head.system, list(map(_without_text, history.messages())))),
            first_position=history.first_position,
            markers=tuple((node.depth, lifetime) for node, lifetime in served.markers),
            stability=stability,
        )

    def unpacked(self) -> CacheResult:
        system, messages = _DECODER.decode(self.messages)
        head = StablePrefix().build(self.tools, system)
        history = History(self.first_position).extend(messages)
        tip = history.chained(head.tip)
        return replace(
            self.result,
            request=replace(self.result.request, head=head, history=history),
            tip=tip,
            markers=[(tip.up_to(depth), lifetime) for depth, lifetime in self.markers],
        )


def _without_text(message: Message) -> Message:
    return replace(message, segments=tuple(segment.without_text() for segment in message.segments))
