"""Rebuild Cline's requests from its messages, and from the compaction that it keeps beside them."""

import re
from collections.abc import Hashable
from pathlib import PurePath
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from inspector.logs.agents.common import Call, ThreadReader, ThreadState, add_prompt
from inspector.logs.base import times
from inspector.tracker.dialects import count
from inspector.tracker.prompt import DigestMemo, History, Json, Message, MessageBuilder, Request, Source, Thread, Usage

_TYPED = re.compile(r'<user_input mode="(\w*)">(.*)</user_input>', re.DOTALL)
# A compaction leaves far less than this share of a prompt. Dropping the stale copies of a few files leaves more.
_LEFT_BY_COMPACTION = 0.5
# Anthropic leaves a few tokens uncached even after a marker on the last block.
_UNCACHED_TAIL = 16


class _Origin(Struct, gc=False):
    parentThreadId: str | None = None
    version: str | None = None


class _Model(Struct, gc=False):
    id: str | None = None
    provider: str | None = None


class _Metadata(Struct, gc=False):
    kind: Any = None
    displayOnly: Any = None


class _Record(Struct, gc=False):
    """A message, or the top-level fields of one of the three kinds of document."""

    role: str | None = None
    id: str | None = None
    ts: Any = None
    content: str | list[Json] | None = None
    modelInfo: _Model | None = None
    metrics: Json | None = None
    metadata: _Metadata | None = None
    # The manifest.
    session_id: str | None = None
    cwd: str | None = None
    # The messages.
    sessionId: str | None = None
    origin: _Origin | None = None
    # The compaction.
    source_message_count: int | None = None
    source_last_message_key: str | None = None


_decode = Decoder(_Record).decode


class _Compaction(NamedTuple):
    """`messages` stand for a session's first `covers`, the last of which has `last_key`."""

    covers: int
    last_key: str | None
    messages: list[Message]


class _Session(ThreadState):
    def __init__(self, thread: Thread, compaction: _Compaction | None = None) -> None:
        super().__init__(thread)
        self.compaction = compaction
        """Until the messages that it covers have been read."""
        self.message_count = 0
        self.inherited: tuple[History, int] | None = None
        """While the last call is a fork's copy: what it sent in the origin, and how many messages came before it."""

    def take_inherited(self, history: History, covers: int) -> None:
        """Send `history` for the first `covers` messages."""
        self.messages.put("inherited", *history.messages())
        self.messages.keep(["inherited", *range(covers + 1, self.message_count + 1)])


class ClineReader(ThreadReader[_Session]):
    """The one system prompt that is logged is the latest, so it is not taken for that of any call."""

    def __init__(self, memo: DigestMemo) -> None:
        super().__init__(memo)
        self._projects: dict[str, str] = {}
        self._compactions: dict[str, _Compaction] = {}
        """By the path of their document, and by its name up to the first dot, which their messages share."""
        self._sent: dict[Hashable, History] = {}
        """By each call's identity."""

    def read(self, data: bytes, source: Source) -> list[Request]:
        record = _decode(data)
        if record.role is None:
            self._open(record, source.path)
            return []
        if record.metadata is not None and record.metadata.displayOnly:
            if session := self.states.get(source.path):
                session.activity = "waiting"
            return []
        message = self._message_of(record)
        if compaction := self._compactions.get(source.path):
            compaction.messages.append(message)
        session = self.states.get(source.path)
        return self._on_message(session, record, message, source) if session else []

    def _open(self, envelope: _Record, path: str) -> None:
        if envelope.session_id:
            self._projects[envelope.session_id] = envelope.cwd or ""
        elif envelope.source_message_count is not None:
            compaction = _Compaction(envelope.source_message_count, envelope.source_last_message_key, [])
            self._compactions[path] = self._compactions[PurePath(path).name.partition(".")[0]] = compaction
        elif envelope.sessionId:
            origin = envelope.origin or _Origin()
            main, _, subagent = envelope.sessionId.partition("__")
            thread = Thread(
                id=f"cline {envelope.sessionId}",
                agent="Cline",
                project=self._projects.get(main, ""),
                parent=f"cline {origin.parentThreadId or main}" if subagent else None,
                version=origin.version or "",
            )
            self.states[path] = _Session(thread, self._compactions.get(PurePath(path).name.partition(".")[0]))

    def _on_message(self, session: _Session, record: _Record, message: Message, source: Source) -> list[Request]:
        usage, time = _usage_of(record.metrics), times.seconds(record.ts)
        found = []
        if usage is not None and record.role == "assistant":
            found = self._on_call(session, record, usage, time, source)
        session.latest_time = time or session.latest_time
        session.message_count += 1
        session.add(session.message_count, message)
        if typed := record.role == "user" and _TYPED.search(_first_text(record)):
            session.set_mode(typed[1])
        if session.compaction is not None and session.compaction.covers == session.message_count:
            self._compact(session, session.compaction, record)
        return found

    def _on_call(
        self, session: _Session, record: _Record, usage: Usage, end: float | None, source: Source
    ) -> list[Request]:
        model = record.modelInfo or _Model()
        call = Call(
            identity=(record.id or source, usage),
            source=source,
            model=model.id or "",
            time=session.start_of(end),
            usage=usage,
            id=record.id,
            provider=model.provider or "",
        )
        if (sent := self._sent.get(call.identity)) is not None:
            session.inherited = sent, session.message_count
            return self.requests(session, call)
        if session.compaction is not None:
            self._recover_compactions(session, usage)
        session.inherited = None
        self._sent[call.identity] = session.messages.history
        return [_with_marker(request) for request in self.requests(session, call)]

    def _recover_compactions(self, session: _Session, usage: Usage) -> None:
        """Those whose document a later one has replaced: the one that a fork began with, and the session's own."""
        if session.inherited is not None:
            session.take_inherited(*session.inherited)
        if usage.prompt < session.last_prompt * _LEFT_BY_COMPACTION:
            session.compact_unlogged(self.memo)

    def _compact(self, session: _Session, compaction: _Compaction, last: _Record) -> None:
        session.compaction = None
        # Once its messages have been rewound and others written, the agent ignores it too.
        key = compaction.last_key or ""
        if key.startswith("id:") and key != f"id:{last.id}":
            return
        session.compact("compaction", *compaction.messages)
        # A fork is given its origin's context as a compaction of all its copies, however old the summary is.
        if session.inherited is not None and _extends(compaction.messages, session.inherited[0].messages()):
            session.recorded_edit = None

    def _message_of(self, record: _Record) -> Message:
        builder = MessageBuilder(self.memo, "assistant" if record.role == "assistant" else "user")
        is_summary = record.metadata is not None and record.metadata.kind == "compaction_summary"
        for block in _blocks(record):
            if block.get("type") != "text" or record.role == "assistant":
                builder.block(block)
            elif is_summary:
                builder.text(block["text"], kind="compaction")
            else:
                typed = _TYPED.search(block["text"])
                add_prompt(builder, block["text"], typed[2] if typed else "")
        return builder.done()


def _extends(later: list[Message], earlier: list[Message]) -> bool:
    def digests(messages: list[Message]) -> list[bytes]:
        return [segment.digest for message in messages for segment in message.segments]

    opening = digests(earlier)
    return digests(later)[: len(opening)] == opening


def _blocks(record: _Record) -> list[Json]:
    return [{"type": "text", "text": record.content}] if isinstance(record.content, str) else record.content or []


def _first_text(record: _Record) -> str:
    return next((str(block.get("text")) for block in _blocks(record) if block.get("type") == "text"), "")


def _usage_of(metrics: Json | None) -> Usage | None:
    if not (prompt := count(metrics, "inputTokens")):
        return None
    read, write = count(metrics, "cacheReadTokens"), count(metrics, "cacheWriteTokens")
    return Usage(prompt, read, write, output=count(metrics, "outputTokens"))


def _with_marker(request: Request) -> Request:
    """Cline marks only the latest typed prompt. That is shown where the usage bears it out."""
    usage = request.usage
    if usage is None or usage.write is None or "claude" not in request.model:
        return request
    link = request.history
    while link.parent is not None and not any(segment.is_prompt for segment in link.message.segments):
        link = link.parent
    caches_the_rest = link is not request.history and (usage.read or 0) + usage.write >= usage.prompt - _UNCACHED_TAIL
    if link.parent is None or caches_the_rest:
        return request
    return replace(request, markers_logged=True, markers=((link.depth, 0),))
