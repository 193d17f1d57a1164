"""Rebuild the requests of OpenCode 1 and Kilo from their messages."""

from heapq import heappop, heappush
from typing import NamedTuple

from msgspec import Raw, Struct
from msgspec.json import Decoder

from inspector.logs.agents.common import Call, ThreadReader, ThreadState
from inspector.logs.agents.opencode.sessions import SessionHeader, Times, effort_of, thread_of, usage_of
from inspector.logs.agents.opencode.v1_segments import Part, Prune, prompt_of, reply_of
from inspector.logs.base import times
from inspector.tracker.prompt import Json, Message, Request, Source, Thread


class _Error(Struct, gc=False):
    name: str = ""
    data: Json | None = None

    @property
    def is_abort(self) -> bool:
        return self.name == "MessageAbortedError"


class _Message(Struct, gc=False):
    role: str
    time: Times
    agent: str | None = None
    parentID: str | None = None
    modelID: str | None = None
    providerID: str | None = None
    variant: str | None = None
    tokens: Json | None = None
    error: _Error | None = None
    summary: bool | dict[str, Raw] | None = None
    """True for a summariser's reply. In a prompt, it is what the turn changed on disk."""


class _Record(SessionHeader, gc=False):
    message: _Message | None = None
    parts: tuple[Part, ...] = ()
    removed: bool = False


_decode = Decoder(_Record).decode


class _Entry(NamedTuple):
    messages: list[Message]
    tail_start: str | None = None
    """Of a prompt that asks for a compaction: the first message to be kept."""
    summarises: str | None = None
    """Of a summary: the prompt that asked for it."""


class _Session(ThreadState):
    def __init__(self, thread: Thread) -> None:
        super().__init__(thread)
        self.entries: dict[str, _Entry] = {}
        """Every message that has not been undone, those before a compaction too."""
        self.prunes: list[Prune] = []
        """A heap of those still to come."""
        self.needs_selecting = False

    def prune_until(self, time: float | None) -> None:
        while self.prunes and (time is None or self.prunes[0].time <= time):
            prune = heappop(self.prunes)
            if entry := self.entries.get(prune.message_id):
                entry.messages[prune.place] = prune.stub
                if self.messages.get(prune.message_id) is not None:
                    self.messages.put(prune.message_id, *entry.messages)

    def select_context(self) -> None:
        """Send the latest summary, the messages that it kept, and all that came after it."""
        ids = list(self.entries)
        summary = next((each for each in reversed(ids) if self.entries[each].summarises in self.entries), None)
        if summary is not None:
            question = str(self.entries[summary].summarises)
            start, end = ids.index(question), ids.index(summary) + 1
            tail_start = self.entries[question].tail_start
            kept = ids[ids.index(tail_start) : start] if tail_start in self.entries else []
            ids = ids[start:end] + kept + ids[end:]
        self.messages.keep(())
        for each in ids:
            self.messages.put(each, *self.entries[each].messages)
        self.needs_selecting = False


class V1Reader(ThreadReader[_Session]):
    """A pruned result keeps its text and gains a time, so each call sees only the prunes made before it."""

    def read(self, data: bytes, source: Source) -> list[Request]:
        record = _decode(data)
        if record.schema or source.path not in self.states:
            self.states[source.path] = _Session(thread_of(self.memo, record))
        session = self.states[source.path]
        if record.removed:
            session.entries.pop(record.id, None)
            session.needs_selecting = True
            session.recorded_edit = None
        elif record.message is not None and record.message.role == "assistant":
            return self._on_reply(session, record, record.message, source)
        elif record.message is not None:
            tail_start = next((part.tail_start_id for part in record.parts if part.type == "compaction"), None)
            session.entries[record.id] = entry = _Entry([prompt_of(self.memo, record.parts)], tail_start)
            session.add(record.id, *entry.messages)
        return []

    def _on_reply(self, session: _Session, record: _Record, reply: _Message, source: Source) -> list[Request]:
        call = _call_of(record.id, reply, source)
        is_summary = reply.summary is True
        messages, prunes = reply_of(self.memo, record.id, record.parts, is_summary)
        if reply.error and not (reply.error.is_abort and any(part.type in ("text", "tool") for part in record.parts)):
            messages, prunes = [], []

        found = []
        if is_summary:
            found = self.side_requests(session, call, "compaction")
        elif call.usage or call.failed:
            found = self._main_requests(session, call, reply.agent)

        is_compaction = is_summary and not reply.error
        session.entries[record.id] = _Entry(messages, summarises=reply.parentID if is_compaction else None)
        session.add(record.id, *messages)
        for prune in prunes:
            heappush(session.prunes, prune)
        if is_compaction:
            session.needs_selecting = True
            session.recorded_edit = "compaction"
        if reply.error:
            session.activity = "waiting"
        return found

    def _main_requests(self, session: _Session, call: Call, mode: str | None) -> list[Request]:
        session.prune_until(call.time)
        if session.needs_selecting:
            session.select_context()
        session.set_mode(mode)
        return self.requests(session, call)


def _call_of(message_id: str, reply: _Message, source: Source) -> Call:
    usage, time = usage_of(reply.tokens), times.seconds(reply.time.created)
    failed = usage is None and reply.error is not None and not reply.error.is_abort
    details = reply.error.data if reply.error and failed else None
    status = details and details.get("statusCode")
    return Call(
        # A fork's copies have new ids.
        identity=(time or message_id, usage),
        source=source,
        model=reply.modelID or "",
        time=time,
        usage=usage,
        id=message_id,
        provider=reply.providerID or "",
        effort=effort_of(reply.variant),
        failed=failed,
        status=status if isinstance(status, int) else None,
    )
