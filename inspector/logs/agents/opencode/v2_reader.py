"""Rebuild the requests of OpenCode 2 from its messages."""

from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from inspector.logs.agents.common import Call, ThreadReader, ThreadState, result_message, text_message
from inspector.logs.agents.opencode.sessions import SessionHeader, Times, effort_of, file_block, thread_of, usage_of
from inspector.logs.base import times
from inspector.tracker.prompt import Json, Message, MessageBuilder, Request, Source, unlogged

_READ_TYPES = ("user", "assistant", "compaction", "system", "synthetic", "skill", "shell")


class _Model(Struct, gc=False):
    id: str = ""
    providerID: str = ""
    variant: str | None = None


class _ToolState(Struct, gc=False):
    input: Any = None
    content: list[Json] | None = None
    error: Any = None


class _Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    native: Any = None
    id: str | None = None
    name: str | None = None
    state: _ToolState | None = None


class _Message(Struct, gc=False):
    time: Times
    metadata: Json | None = None
    text: str | None = None
    files: list[Json] | None = None
    skills: list[Json] | None = None
    # Calls.
    agent: str | None = None
    model: _Model | None = None
    content: list[_Block] = []
    tokens: Json | None = None
    error: Json | None = None
    status: str | None = None
    summary: str | None = None
    # A command that the user ran.
    command: str | None = None
    output: Json | None = None


class _Record(SessionHeader, gc=False):
    type: str = ""
    message: Raw = Raw(b"null")
    parts: tuple[_Block, ...] = ()
    """A reply's blocks, where they are kept apart from it."""


_record = Decoder(_Record).decode
_message = Decoder(_Message).decode


class _Session(ThreadState):
    model = _Model()
    """That of the latest call."""


class V2Reader(ThreadReader[_Session]):
    """An undo deletes its rows and leaves no record, so the calls that it undid are not seen."""

    def read(self, data: bytes, source: Source) -> list[Request]:
        record = _record(data)
        if record.schema or source.path not in self.states:
            self.states[source.path] = _Session(thread_of(self.memo, record))
        session = self.states[source.path]
        if record.type == "idle":
            session.activity = "waiting"
        if record.type not in _READ_TYPES:
            return []
        message = _message(record.message)
        if record.type == "assistant":
            return self._on_reply(session, record, message, source)
        if record.type == "compaction":
            return self._on_compaction(session, record.id, message, source)
        session.add(record.id, self._input(record.type, message))
        return []

    def _on_reply(self, session: _Session, record: _Record, reply: _Message, source: Source) -> list[Request]:
        call = _call_of(session, record.id, reply, source)
        builder = MessageBuilder(self.memo, "assistant")
        results = []
        for block in record.parts or reply.content:
            if block.type == "text":
                builder.text(block.text or "")
            elif block.type == "reasoning" and reply.error is None:
                builder.thinking(block.text, block.native)
            elif block.type == "tool" and (state := block.state):
                builder.call(block.id, block.name, state.input)
                content = [_result_block(each) for each in state.content or ()]
                results.append(result_message(self.memo, block.id, state.error or content, bool(state.error)))
        session.set_mode(reply.agent)
        found = self.requests(session, call) if call.usage or call.failed else []
        session.add(record.id, builder.done(), *results)
        return found

    def _on_compaction(self, session: _Session, message_id: str, compaction: _Message, source: Source) -> list[Request]:
        found = self.side_requests(session, _call_of(session, message_id, compaction, source), "compaction")
        if compaction.status == "completed":
            messages = [text_message(self.memo, compaction.summary or "(kept by the provider)", kind="compaction")]
            if (compaction.metadata or {}).get("keepID"):
                # The messages that are kept are set out as text, in a form that is not logged.
                messages.append(unlogged(self.memo, "user", f"recent context {compaction.time.created}"))
            session.compact(message_id, *messages)
        return found

    def _input(self, kind: str, message: _Message) -> Message:
        if kind == "shell":
            in_background = (message.metadata or {}).get("background")
            output = (message.output or {}).get("output") or ""
            return text_message(self.memo, "" if in_background else f"{message.command}\n{output}")
        if kind != "user":
            return text_message(self.memo, message.text or "", "system" if kind == "system" else "user")
        builder = MessageBuilder(self.memo, "user")
        for skill in message.skills or ():
            builder.text(skill.get("text") or "", boilerplate=True)
        builder.text(message.text or "")
        for file in message.files or ():
            builder.block(file_block(file.get("mime"), file))
        return builder.done()


def _result_block(block: Json) -> Json:
    return block if block.get("type") == "text" else file_block(block.get("mime"), block)


def _call_of(session: _Session, message_id: str, message: _Message, source: Source) -> Call:
    usage, time = usage_of(message.tokens), times.seconds(message.time.created)
    model = session.model = message.model or session.model
    error = message.error or {}
    status = error.get("status")
    failed = usage is None and bool(error) and error.get("type") != "aborted"
    return Call(
        # A fork's copies have new ids.
        identity=(time or message_id, usage),
        source=source,
        model=model.id,
        time=time,
        usage=usage,
        id=message_id,
        provider=model.providerID,
        effort=effort_of(model.variant),
        failed=failed,
        status=status if failed and isinstance(status, int) else None,
    )
