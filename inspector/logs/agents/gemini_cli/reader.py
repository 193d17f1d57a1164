"""Replay a Gemini CLI session, and give a request for each reply that has tokens."""

from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from inspector.logs.agents.common import Call, ThreadReader, ThreadState, title_segment
from inspector.logs.agents.gemini_cli import records
from inspector.logs.agents.gemini_cli.projects import parent_session, project_of
from inspector.logs.agents.gemini_cli.records import ChatMessage, Fields, Line, Patch
from inspector.logs.base import times
from inspector.tracker.prompt import AgentEvent, DigestMemo, Message, Request, Source, Thread

_RESTART = AgentEvent("restart")


class _Session(ThreadState):
    def __init__(self, thread: Thread) -> None:
        super().__init__(thread)
        self.roles: dict[Hashable, str] = {}
        """Each message's `type`, which a patch does not repeat."""
        self.summary_digest = b""
        self.logs_results_apart = False
        """Results are messages of their own. Before some release they were only in their reply's `toolCalls`."""
        self.logs_edits = False
        """It has patched or restated its history, as the releases do that log a summary."""
        self.may_have_compacted = False
        self.latest_call: str | None = None


class GeminiReader(ThreadReader[_Session]):
    """Calls are collected on the way, since the final state lacks those that were rewound or compacted."""

    def __init__(self, memo: DigestMemo) -> None:
        super().__init__(memo)
        self._summarised: dict[str | None, str] = {}
        """By a summary's id, the thread whose calls it stands for."""

    def read(self, data: bytes, source: Source) -> Iterator[Request]:
        line = records.decode(data)
        session = self.states.get(source.path) or self._open(line, source.path)
        if line.rewind_to is not None:
            session.messages.remove_from(line.rewind_to)
            session.may_have_compacted = False
        elif line.patch is not None:
            self._on_patch(session, line.patch)
        elif line.id is not None:
            yield from self._on_message(session, line, source)
        else:
            fields = line.changed or Fields(line.sessionId, line.summary, line.messages)
            yield from self._on_fields(session, fields, source)

    def _open(self, first: Line, path: str) -> _Session:
        thread = Thread(
            id=f"gemini {first.sessionId or path}",
            agent="Gemini CLI",
            project=project_of(path),
            parent=f"gemini {parent_session(path)}" if first.kind == "subagent" else None,
        )
        session = self.states[path] = _Session(thread)
        return session

    def _on_fields(self, session: _Session, fields: Fields, source: Source) -> Iterator[Request]:
        if fields.sessionId and session.last_caller and _RESTART not in session.events:
            session.events.append(_RESTART)
        # A subagent's summary is its report.
        if fields.summary and session.thread.parent is None:
            session.thread = replace(session.thread, title=title_segment(self.memo, fields.summary))
        if fields.messages is not None:
            session.logs_edits = True
            activity = session.activity
            session.messages.keep(())
            for message in fields.messages:
                yield from self._on_message(session, message, source)
            session.activity = activity

    def _on_patch(self, session: _Session, patch: Patch) -> None:
        session.logs_edits = True
        messages = session.messages
        for update in (patch, *patch.updates):
            if update.id and update.content is not None and messages.get(update.id) is not None:
                content = ChatMessage(type=session.roles[update.id], content=update.content)
                messages.put(update.id, *self._sent(session, content))
        for removed in patch.removeIds:
            messages.remove(removed)
        if ordered := dict.fromkeys(patch.orderIds):
            messages.keep([*(each for each in messages.ids if each not in ordered), *ordered])

    def _on_message(self, session: _Session, message: ChatMessage, source: Source) -> list[Request]:
        message_id = message.id or ""
        # A reply that calls tools is logged three times running.
        is_repeat = message_id == session.latest_call and message_id == session.messages.last_id
        usage = None if is_repeat else records.usage_of(message.tokens)
        time = times.seconds(message.timestamp)
        latest_time = _latest_time(message, time)
        sent = self._sent(session, message)
        if not session.logs_results_apart and any("functionResponse" in part for part in message.parts):
            self._take_results_apart(session)
        found = []
        if usage is not None and message.type == "gemini":
            # It may have been logged before its tokens came.
            if session.messages.last_id == message_id:
                session.messages.remove(message_id)
            # Early releases log only an empty notice, so a smaller prompt has to show that the attempt succeeded.
            if session.may_have_compacted and not session.logs_edits and usage.prompt < session.last_prompt:
                session.compact_unlogged(self.memo)
            session.may_have_compacted = False
            call = Call(
                identity=(message_id, usage),
                source=source,
                model=message.model or "",
                time=session.start_of(time),
                usage=usage,
                id=message.id,
            )
            found = self.requests(session, call)
            session.latest_call = message_id
        self._note(session, message, sent)
        session.add(message_id, *sent)
        session.roles[message_id] = message.type or ""
        session.latest_time = latest_time or session.latest_time
        return found

    def _sent(self, session: _Session, message: ChatMessage) -> list[Message]:
        if message.type == "gemini":
            reply = records.reply_message(self.memo, message)
            return [reply] if session.logs_results_apart else [reply, records.results_message(self.memo, message)]
        # A file that a tool read as binary is logged as a notice with parts.
        if message.type == "user" or (message.type == "info" and isinstance(message.content, list)):
            return [records.user_message(self.memo, message)]
        return []

    def _take_results_apart(self, session: _Session) -> None:
        """At the first result that is a message of its own, the reply before it gives up its copy."""
        reply_id = session.messages.last_id
        if session.roles.get(reply_id) == "gemini":
            session.messages.put(reply_id, *(session.messages.get(reply_id) or ())[:1])
        session.logs_results_apart = True

    def _note(self, session: _Session, message: ChatMessage, sent: list[Message]) -> None:
        """Notice a summary that is new, and the empty notice that follows each attempt at one."""
        opening = sent[0].segments[0] if sent and sent[0].segments else None
        if opening and opening.kind == "compaction" and opening.digest != session.summary_digest:
            session.summary_digest = opening.digest
            session.recorded_edit = "compaction"
            # A copy that is made before the next call holds no call to tell its origin by.
            session.last_caller = self._summarised.setdefault(message.id, session.last_caller or session.thread.id)
            # A compaction opens the chat anew, as a resume does.
            session.events.clear()
        elif message.type == "info" and not message.content and session.recorded_edit is None:
            session.may_have_compacted = True
        elif message.type == "error":
            session.activity = "waiting"


def _latest_time(message: ChatMessage, time: float | None) -> float | None:
    return max([time or 0, *(times.seconds(call.timestamp) or 0 for call in message.toolCalls or ())])


def recall(memo: DigestMemo, data: bytes) -> None:
    """Make the segments of a line's messages. Those of a patch are made in both roles, as it names none."""
    list(GeminiReader(memo).read(data, Source("", 1)))
    patch = records.decode(data).patch
    for update in (patch, *patch.updates) if patch else ():
        records.user_message(memo, update)
        records.reply_message(memo, update)
