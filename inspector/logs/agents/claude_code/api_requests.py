"""Requests exactly as sent, from the `api-request` records of release 2.1.300 and later."""

from collections import defaultdict, deque

from msgspec.structs import replace

from inspector.logs.agents.claude_code import segments
from inspector.logs.agents.claude_code.message_hashes import MessageHashes
from inspector.logs.agents.claude_code.records import ApiRequest, Params, ShapeRecord
from inspector.logs.agents.common import SeenCalls
from inspector.tracker.dialects import anthropic, settings_of
from inspector.tracker.prompt import (
    NOT_LOGGED,
    DigestMemo,
    Head,
    History,
    Marker,
    Message,
    Request,
    StablePrefix,
    lifetime,
)

# A request builds on the one before it, or after a rewind on another of the same context.
_BASES_KEPT = 2000
# Every request opens with it, and the shape leaves it out.
_BILLING_BLOCK = Message(())

_HeadMarks = tuple[tuple[object, object, int], ...]


class ExactRequests:
    """Builds requests from shapes, message hashes and markers."""

    def __init__(self, memo: DigestMemo) -> None:
        self.hashes = MessageHashes(memo)
        self._memo = memo
        self._prefix = StablePrefix()
        self._shapes: dict[str | None, tuple[list[Message], list[Message]]] = {}
        self._heads: dict[tuple[str | None, _HeadMarks], Head] = {}
        self._seen = SeenCalls()
        self._empty = History()
        self._histories: dict[str | None, History] = {}
        self._latest_ids: defaultdict[str, deque[str]] = defaultdict(deque)
        """The requests of each file whose histories are kept."""

    def add_shape(self, record: ShapeRecord) -> None:
        if record.shapeHash not in self._shapes:
            tools, system = segments.tools_and_system(self._memo, record.shape)
            self._shapes[record.shapeHash] = tools, [_BILLING_BLOCK, *system]

    def request(self, record: ApiRequest, path: str) -> Request | None:
        """None for a copy, or if the request that it builds on is lost. Its reply is then read from the tree."""
        base = self._histories.get(record.base) if record.keep else self._empty
        if base is None or not self._seen.is_new(record.id):
            return None
        history = _first(base, record.keep or 0).extend(self.hashes.messages(path, record.tail or ()))
        self._keep_as_base(record.id, history, path)
        # A marker's path is ["tools", i], ["system", i], ["messages", i, "content", j], or shorter for the request's.
        marks = [(each.path or [], lifetime(each.value)) for each in record.cacheControl or ()]
        head = self._head(record.shapeHash, tuple((at[0], at[1], seconds) for at, seconds in marks if len(at) == 2))
        params = record.params or Params()
        automatic = None if params.cache_control is None else lifetime(params.cache_control)
        return Request(
            head=head,
            history=history,
            model=params.model or "",
            settings=settings_of(anthropic.settings(params) | {"betas": ",".join(params.betas or ()) or None}),
            pending=True,
            rebuilt_by="exact",
            automatic_marker=next((seconds for at, seconds in marks if len(at) < 2), automatic),
            markers=tuple(
                (head.tip.depth + _depth(history, at), seconds) for at, seconds in marks if at[:1] == ["messages"]
            ),
        )

    def close(self, path: str) -> None:
        self.hashes.close(path)
        for name in self._latest_ids.pop(path, ()):
            del self._histories[name]

    def _keep_as_base(self, name: str, history: History, path: str) -> None:
        self._histories[name] = history
        latest = self._latest_ids[path]
        latest.append(name)
        if len(latest) > _BASES_KEPT:
            del self._histories[latest.popleft()]

    def _head(self, shape: str | None, marks: _HeadMarks) -> Head:
        if shape not in self._shapes:
            return NOT_LOGGED
        if (shape, marks) not in self._heads:
            tools, system = self._shapes[shape]
            tools = _marked(tools, "tools", marks, first_index=0)
            # The paths do not count the billing block.
            system = _marked(system, "system", marks, first_index=-1)
            self._heads[shape, marks] = self._prefix.build(tools, system)
        return self._heads[shape, marks]


def _marked(pieces: list[Message], part: str, marks: _HeadMarks, first_index: int) -> list[Message]:
    lifetimes = {index: seconds for name, index, seconds in marks if name == part}
    return [
        replace(piece, markers=(Marker(len(piece.segments), lifetimes[index]),)) if index in lifetimes else piece
        for index, piece in enumerate(pieces, first_index)
    ]


def _first(history: History, count: int) -> History:
    while history.next_position > count and history.parent is not None:
        history = history.parent
    return history


def _depth(history: History, at: list[str | int]) -> int:
    """The segments that a marker at `["messages", i, "content", j]` closes."""
    link = _first(history, int(at[1]) + 1)
    if len(at) < 4:
        return link.depth
    later_blocks = len(link.message.segments) - int(at[3]) - 1
    return link.depth - max(later_blocks, 0)
