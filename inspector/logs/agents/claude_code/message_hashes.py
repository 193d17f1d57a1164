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


class _LatestRows(Struct):
    """A file's latest reply and the user rows since it began. Only these rows' text is held."""

    reply: object = None
    assistant: list[_Piece] = []
    user: list[_Piece] = []
    is_joined: bool = False
    """Their joined forms have been hashed since the last row came."""


class MessageHashes:
    """A hash names a blob, a reply's lines joined, a user row, or adjacent user rows joined."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._messages: dict[str, Message] = {}
        self._latest: dict[str, _LatestRows] = {}
        self._injected: dict[bytes, str] = {}

    def add_blob(self, record: Blob) -> None:
        if record.hash not in self._messages:
            self._messages[record.hash] = segments.blob_message(self._memo, record, self._injected)

    def add_reply_line(self, path: str, reply: object, blocks: Any, message: Message) -> None:
        """`reply` is the same object for all lines of one reply."""
        if (rows := self._latest.get(path)) is None or rows.reply is not reply:
            self._join(path)
            rows = self._latest[path] = _LatestRows(reply)
        rows.assistant.append(_piece(blocks, message))
        rows.is_joined = False

    def add_user_row(self, path: str, blocks: Any, message: Message) -> None:
        piece = _piece(blocks, message)
        rows = self._latest.setdefault(path, _LatestRows())
        rows.user.append(piece)
        rows.is_joined = False
        self.add_injected(message)
        self._learn("user", [piece])

    def add_injected(self, message: Message) -> None:
        """A blob does not say which of its text the program added, but the ordinary rows do."""
        self._injected.update((segment.digest, segment.name) for segment in message.segments if segment.boilerplate)

    def messages(self, path: str, hashes: Sequence[str]) -> list[Message]:
        """A hash that nothing in the log matches is still a link of the chain, with no text."""
        known = self._messages
        # A fork sends the last reply of another file.
        for file in chain((path,), self._latest):
            if all(map(known.__contains__, hashes)):
                break
            self._join(file)
        return [known.get(each) or known.setdefault(each, unlogged(self._memo, "user", each)) for each in hashes]

    def close(self, path: str) -> None:
        self._join(path)
        self._latest.pop(path, None)

    def _join(self, path: str) -> None:
        if (rows := self._latest.get(path)) is None or rows.is_joined:
            return
        rows.is_joined = True
        self._learn("assistant", rows.assistant)
        results = [piece for piece in rows.user if piece.message.segments[0].kind == "tool_result"]
        others = [piece for piece in rows.user if piece.message.segments[0].kind != "tool_result"]
        runs = [rows.user]
        if results and others:
            runs += results, others
        for run in runs:
            if len(run) > 1:
                self._learn("user", run)

    def _learn(self, role: str, pieces: list[_Piece]) -> None:
        joined: list[Segment] = []
        features = 0
        for piece in pieces:
            joined += piece.message.segments
            features |= piece.message.features
        found = message_hash(role, [block for piece in pieces for block in piece.blocks])
        self._messages.setdefault(found, Message(tuple(joined), (), features))


def _piece(blocks: Any, message: Message) -> _Piece:
    if isinstance(blocks, str):
        blocks = [{"type": "text", "text": blocks}]
    return _Piece(blocks or [], message)
