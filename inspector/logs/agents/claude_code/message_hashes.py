"""Find the message behind each hash of an `api-request` record."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import chain
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.json import Encoder, decode

from inspector.logs.agents.claude_code import segments
from inspector.logs.agents.claude_code.records import Blob
from inspector.tracker.prompt import DigestMemo, Message, Segment, unlogged

_sorted_json = Encoder(order="sorted").encode


def message_hash(role: str, blocks: list[Any]) -> str:
    """As Claude Code computes it."""
    encoded = _sorted_json({"role": role, "content": blocks})
    if b'"cache_control"' in encoded:
        encoded = _sorted_json(_unmarked(decode(encoded)))
    return sha256(encoded).hexdigest()


def _unmarked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unmarked(inner) for key, inner in value.items() if key != "cache_control"}
    return [_unmarked(inner) for inner in value] if isinstance(value, list) else value


class _Piece(NamedTuple):
    blocks: list[Any]
    message: Message


class _Turn(Struct):
    """A file's latest reply and the user rows since it began. Only these rows' text is held."""

    call: str
    said: list[_Piece]
    heard: list[_Piece]


class Hashes:
    """A hash names a blob, a reply's lines joined, a user row, or adjacent user rows joined."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._messages: dict[str, Message] = {}
        self._turns: dict[str, _Turn] = {}
        self._injected: set[bytes] = set()

    def blob(self, record: Blob) -> None:
        if record.hash not in self._messages:
            self._messages[record.hash] = segments.blob(self._memo, record, self._injected)

    def said(self, path: str, call: str, blocks: Any, message: Message) -> None:
        if (turn := self._turns.get(path)) is None or turn.call != call:
            self._join(path)
            turn = self._turns[path] = _Turn(call, [], [])
        turn.said.append(_piece(blocks, message))

    def heard(self, path: str, blocks: Any, message: Message) -> None:
        piece = _piece(blocks, message)
        self._turns.setdefault(path, _Turn("", [], [])).heard.append(piece)
        self._injected.update(segment.digest for segment in message.segments if segment.boilerplate)
        self._learn("user", [piece])

    def messages(self, path: str, hashes: Sequence[str]) -> list[Message]:
        """A hash that nothing in the log matches is still a link of the chain, with no text."""
        known = self._messages
        # A fork sends the last reply of another file.
        for file in chain((path,), self._turns):
            if all(map(known.__contains__, hashes)):
                break
            self._join(file)
        return [known.get(each) or known.setdefault(each, unlogged(self._memo, "user", each)) for each in hashes]

    def _join(self, path: str) -> None:
        if (turn := self._turns.get(path)) is None:
            return
        self._learn("assistant", turn.said)
        results = [piece for piece in turn.heard if piece.message.segments[0].kind == "tool_result"]
        others = [piece for piece in turn.heard if piece.message.segments[0].kind != "tool_result"]
        for run in (turn.heard, results, others) if results and others else (turn.heard,):
            if len(run) > 1:
                self._learn("user", run)

    def _learn(self, role: str, pieces: list[_Piece]) -> None:
        segments: list[Segment] = []
        features = 0
        for piece in pieces:
            segments += piece.message.segments
            features |= piece.message.features
        found = message_hash(role, [block for piece in pieces for block in piece.blocks])
        self._messages.setdefault(found, Message(tuple(segments), (), features))


def _piece(blocks: Any, message: Message) -> _Piece:
    return _Piece([{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks or [], message)
