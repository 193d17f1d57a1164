"""Read the sessions of one log, and give a request for each reply and each side call."""

from collections.abc import Hashable, Iterator
from pathlib import PurePath

from msgspec.structs import replace

from inspector.logs.agents.common import (
    CompactionMarker,
    SeenCalls,
    ZeroWrites,
    side_call,
    side_thread,
    title_segment,
)
from inspector.logs.agents.pi import records
from inspector.logs.agents.pi.context import Entry
from inspector.logs.agents.pi.lineage import SessionFile, session_file
from inspector.logs.agents.pi.prompt import notice_of, placement_of
from inspector.logs.agents.pi.records import Delegated, PiMessage, Record, usage_of
from inspector.logs.agents.pi.segments import rewritten, skill_title
from inspector.logs.agents.pi.session import Session
from inspector.logs.base import times
from inspector.tracker.dialects import settings_of
from inspector.tracker.prompt import Activity, DigestMemo, Request, Settings, Source, StablePrefix, Thread, Usage

_SIDE_CALLS = ("compaction", "branch_summary", "usage", "model_usage")
_TITLED = ("session", "title", "title_change", "session_info", "session_init")
_KEEP_ALIVE = "cache_warm"


class PiReader:
    """An agent that stores pi's entries in its own way can override `thread_of`, `on_entry` and `on_message`."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._prefix = StablePrefix()
        self._seen = SeenCalls()
        self._writes = ZeroWrites()
        self._compactions = CompactionMarker()
        self._sessions: dict[str, Session] = {}
        self._thread_ids: dict[SessionFile, str] = {}

    def read(self, line: bytes, source: Source) -> list[Request]:
        record = records.decode(line)
        session = self.session(source.path)
        if (message := record.message) is not None and record.type == "message":
            runs = records.delegated(message)
            requests = self.on_message(session, record, message, source)
            for index, run in enumerate(runs):
                requests += self._on_delegated(session, run, f"{message.toolCallId} {index}", source)
            return requests
        if record.type in _SIDE_CALLS:
            usage = usage_of(record.usage)
            time = times.seconds(record.timestamp)
            session.tree.add(record)
            return self._side_call(session, record, usage, time, source) if usage else []
        self.on_entry(session, record, source)
        return []

    def sessions(self) -> Iterator[tuple[Thread, Activity]]:
        for session in self._sessions.values():
            if session.thread.parent is None:
                yield session.current_thread(), session.activity

    def session(self, stream_id: str) -> Session:
        if stream_id not in self._sessions:
            session = self._sessions[stream_id] = Session(self._memo, Thread(f"pi {stream_id}", "pi"))
            if ".omp" in PurePath(stream_id).parts:
                session.mark_oh_my_pi()
        return self._sessions[stream_id]

    def thread_of(self, header: Record, stream_id: str, unnamed: Thread) -> Thread:
        """The thread that a session's header opens. `unnamed` has what was known of it before."""
        file = session_file(stream_id)
        name = self._thread_ids[file] = f"pi {header.id}" if header.id else unnamed.id
        parent_path = header.parentSession or header.branchedFrom
        parent = None
        if parent_path or file.is_subagent:
            origin = session_file(parent_path) if parent_path else SessionFile(file.root, "")
            parent = self._thread_ids.get(origin, f"pi {origin.root}")
        thread = replace(unnamed, id=name, project=header.cwd or "")
        return replace(thread, parent=parent) if file.is_subagent else replace(thread, forked_from=parent)

    def identity_of(self, record: Record, reply: PiMessage, source: Source) -> Hashable:
        """Forks and replaced files repeat a call with the same times, and an upgrade gives it another entry id."""
        started, written = times.seconds(reply.timestamp), times.seconds(record.timestamp)
        if started is None and written is None:
            return reply.responseId, record.id or source
        return reply.responseId, started, written, usage_of(reply.usage)

    def on_entry(self, session: Session, record: Record, source: Source) -> None:
        """For any record that is neither a message nor a side call."""
        kind = record.type
        if kind == "session":
            session.thread = self.thread_of(record, source.path, session.thread)
            session.tree.start(record.thinkingLevel)
        elif kind != "title":
            session.note(record, session.tree.add(record))
        if kind in ("title", "session_init") or (kind == "model_change" and record.model):
            session.mark_oh_my_pi()
        if kind == "session_init" and (parent := session.thread.forked_from):
            session.thread = replace(session.thread, parent=parent, forked_from=None)
        if kind in _TITLED and (title := title_segment(self._memo, record.title or record.name or record.task)):
            session.thread = replace(session.thread, title=title)

    def on_message(self, session: Session, record: Record, message: PiMessage, source: Source) -> list[Request]:
        if message.role == "assistant":
            return self._on_reply(session, record, message, source)
        session.note(record, session.tree.add(record))
        if message.role == "user" and not session.model and session.thread.title is None:
            session.thread = replace(session.thread, title=skill_title(self._memo, message))
        return []

    def _on_reply(self, session: Session, record: Record, reply: PiMessage, source: Source) -> list[Request]:
        usage = usage_of(reply.usage)
        time = times.seconds(reply.timestamp) or times.seconds(record.timestamp)
        identity = self.identity_of(record, reply, source)
        entry = session.tree.add(record)
        session.note(record, entry)
        session.model = reply.answering_model or session.model
        session.provider = reply.provider or ""
        status = None if usage else reply.status
        if (reply.failed and not usage and not status) or not self._seen.is_new(identity):
            return []
        placement = placement_of(reply.provider, reply.model)
        sent = session.tree.sent_before(entry, time, placement)
        answered = status is None
        request = Request(
            head=entry.prompt.head(self._prefix, placement),
            history=sent.history,
            model=session.model,
            time=time,
            usage=usage and self._writes.checked(usage, session.model, reply.reports_writes),
            id=reply.responseId,
            source=source,
            thread=session.current_thread(),
            markers_logged=False,
            settings=_settings(reply, entry),
            status=status,
            provider=session.provider,
            cache_key=session.thread.id if "responses" in (reply.api or "") else "",
            recorded_edit=self._compactions.recorded_edit(session.thread.id, sent.compaction, answered),
            warmed_at=session.warmed_at,
            events=session.events,
        )
        if answered:
            session.warmed_at = None
            session.events = ()
        return [request]

    def _on_delegated(self, parent: Session, run: Delegated, name: str, source: Source) -> Iterator[Request]:
        session = Session(self._memo, side_thread(self._memo, parent.thread, name, run.agent))
        for message in run.messages or ():
            yield from self.on_message(session, Record("message", message=message), message, source)

    def _side_call(
        self, session: Session, record: Record, usage: Usage, time: float | None, source: Source
    ) -> list[Request]:
        """Keep-alive calls form one conversation, and any other stands alone."""
        purpose = record.kind or record.purpose or record.type or ""
        if not self._seen.is_new((purpose, record.id, time, usage)):
            return []
        if purpose == _KEEP_ALIVE:
            session.warmed_at = time
        model = record.model or session.model
        request = side_call(
            self._memo,
            session.thread,
            purpose if purpose == _KEEP_ALIVE else f"{purpose} {record.id or source.line}",
            purpose=purpose,
            model=model,
            usage=self._writes.checked(usage, model),
            time=time,
            source=source,
            provider=record.provider or (session.provider if model == session.model else ""),
        )
        return [request]


def _settings(reply: PiMessage, entry: Entry) -> Settings:
    # A model that takes the level as a message keeps its cache when the level changes.
    effort = None if reply.providerThinkingLevel else reply.thinkingLevel or entry.effort
    tier = entry.service_tier if (reply.provider or "").startswith("openai") else None
    return settings_of({"effort": effort or None, "service_tier": tier})


def recall(memo: DigestMemo, line: bytes) -> None:
    """Read the line, and add the forms of it that depend on earlier lines."""
    PiReader(memo).read(line, Source("", 1))
    record = records.decode(line)
    if record.message is not None and record.message.role == "system":
        notice_of(memo, record.message)
    if record.replacement is not None:
        for role in ("user", "assistant", "developer", "toolResult"):
            rewritten(memo, role, record.replacement.content)
