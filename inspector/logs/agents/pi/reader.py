"""Read the sessions of one log, and give a request for each reply and each side call."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from msgspec.structs import replace

from inspector.logs.agents.pi import records
from inspector.logs.agents.pi.context import Entry
from inspector.logs.agents.pi.entry_tree import EntryTree
from inspector.logs.agents.pi.lineage import SessionFile, session_file
from inspector.logs.agents.pi.prompt import notice_of, placement_of
from inspector.logs.agents.pi.records import Delegated, Record, Said
from inspector.logs.agents.pi.segments import rewritten, title_of
from inspector.logs.agents.pi.usage import Writes, usage_of
from inspector.logs.base import times
from inspector.tracker.prompt import (
    NOT_LOGGED,
    DigestMemo,
    History,
    Request,
    Source,
    StablePrefix,
    Thread,
    Usage,
    unlogged,
)

_STATUS = re.compile(r"(?:^|\(|status:? |HTTP )([45]\d\d)\b")
_SIDE_CALLS = ("compaction", "branch_summary", "usage", "model_usage")
_KEEP_ALIVE = "cache_warm"


class Session:
    def __init__(self, memo: DigestMemo, thread: Thread) -> None:
        self.thread, self.tree = thread, EntryTree(memo)
        self.model = ""
        self.warmed_at: float | None = None
        self.announced: Entry | None = None
        """The latest compaction that a request was marked with."""

    def mark_oh_my_pi(self) -> None:
        self.thread = replace(self.thread, agent="oh-my-pi")
        self.tree.context.drops_unanswered_calls = True


class PiReader:
    def __init__(self, memo: DigestMemo) -> None:
        self._memo, self._prefix, self._writes = memo, StablePrefix(), Writes()
        self._sessions: dict[str, Session] = {}
        self._threads: dict[SessionFile, str] = {}
        self._counted: set[object] = set()

    def read(self, line: bytes, source: Source) -> list[Request]:
        record = records.decode(line)
        if (session := self._sessions.get(source.path)) is None:
            session = self._sessions[source.path] = Session(self._memo, Thread(f"pi {source.path}", "pi"))
            if ".omp" in PurePath(source.path).parts:
                session.mark_oh_my_pi()
        if (said := record.message) is not None and record.type == "message":
            runs = records.delegated(said)
            found = self._on_message(session, record, said, source)
            for index, run in enumerate(runs):
                found += self._on_delegated(session, run, f"{said.toolCallId} {index}", source)
            return found
        if record.type in _SIDE_CALLS:
            usage, time = usage_of(record.usage), times.seconds(record.timestamp)
            session.tree.add(record)
            return self._side_call(session, record, usage, time, source) if usage else []
        self._on_bookkeeping(session, record, source)
        return []

    def _on_bookkeeping(self, session: Session, record: Record, source: Source) -> None:
        kind = record.type
        if kind == "session":
            self._open(session, record, session_file(source.path))
        elif kind != "title":
            session.tree.add(record)
        if kind in ("title", "session_init") or (kind == "model_change" and record.model):
            session.mark_oh_my_pi()
        if kind == "session_init" and (parent := session.thread.forked_from):
            session.thread = replace(session.thread, parent=parent, forked_from=None)
        titled = kind in ("session", "title", "title_change", "session_info", "session_init")
        if titled and (title := title_of(self._memo, record.title or record.name or record.task)):
            session.thread = replace(session.thread, title=title)

    def _open(self, session: Session, header: Record, file: SessionFile) -> None:
        name = self._threads[file] = f"pi {header.id}" if header.id else session.thread.id
        path, parent = header.parentSession or header.branchedFrom, None
        if path or file.is_subagent:
            origin = session_file(path) if path else SessionFile(file.root, "")
            parent = self._threads.get(origin, f"pi {origin.root}")
        session.thread = replace(
            session.thread,
            id=name,
            project=header.cwd or "",
            parent=parent if file.is_subagent else None,
            forked_from=None if file.is_subagent else parent,
        )
        session.tree.start(header.thinkingLevel)

    def _on_message(self, session: Session, record: Record, said: Said, source: Source) -> list[Request]:
        if said.role != "assistant":
            session.tree.add(record)
            return []
        usage, written = usage_of(said.usage), times.seconds(record.timestamp)
        time = times.seconds(said.timestamp) or written
        entry = session.tree.add(record)
        session.model = said.model or session.model
        status = None if usage else _status(said)
        # Forks and replaced files repeat a call with the same times, and an upgrade gives it another entry id.
        identity = said.responseId, time, written, usage, None if time else (record.id or source)
        if (said.failed and not usage and not status) or not self._is_new(identity):
            return []
        placement = placement_of(said.provider, said.model)
        sent, thread = session.tree.sent_before(entry, time, placement), session.thread
        # A model that takes the level as a message keeps its cache when the level changes.
        effort = None if said.providerThinkingLevel else said.thinkingLevel or entry.effort
        compacted = sent.compaction not in (None, session.announced)
        if entry.cleared_by:
            thread = replace(thread, id=f"{thread.id} {entry.cleared_by}", forked_from=None)
        request = Request(
            head=entry.prompt.head(self._prefix, placement),
            history=sent.history,
            model=session.model,
            time=time,
            usage=usage and self._writes.checked(usage, session.model, said.api),
            id=said.responseId,
            source=source,
            thread=thread,
            markers_logged=False,
            settings=(("effort", effort),) if effort else (),
            status=status,
            provider=said.provider or "",
            cache_key=session.thread.id if "responses" in (said.api or "") else "",
            recorded_edit="compaction" if compacted else None,
            warmed_at=session.warmed_at,
        )
        if request.answered:
            session.announced, session.warmed_at = sent.compaction or session.announced, None
        return [request]

    def _on_delegated(self, parent: Session, run: Delegated, name: str, source: Source) -> Iterator[Request]:
        session = Session(self._memo, self._side_thread(parent, name, run.agent))
        for said in run.messages or ():
            yield from self._on_message(session, Record("message", message=said), said, source)

    def _side_call(
        self, session: Session, record: Record, usage: Usage, time: float | None, source: Source
    ) -> list[Request]:
        """Only its usage is logged. Keep-alive calls form one conversation, and any other stands alone."""
        purpose = _purpose(record)
        if not self._is_new((purpose, record.id, time, usage)):
            return []
        name, model = purpose, record.model or session.model
        if purpose == _KEEP_ALIVE:
            session.warmed_at = time
        else:
            name += f" {record.id or source.line}"
        request = Request(
            head=NOT_LOGGED,
            history=History().add(unlogged(self._memo, "user", name)),
            model=model,
            time=time,
            usage=self._writes.checked(usage, model),
            source=source,
            thread=self._side_thread(session, name, purpose),
            markers_logged=False,
            provider=record.provider or "",
        )
        return [request]

    def _side_thread(self, session: Session, name: str, title: str | None) -> Thread:
        main = session.thread
        return Thread(f"{main.id} {name}", main.agent, main.project, title_of(self._memo, title), main.id)

    def _is_new(self, identity: object) -> bool:
        known = identity in self._counted
        self._counted.add(identity)
        return not known


def _purpose(record: Record) -> str:
    return record.kind or record.purpose or record.type or ""


def _status(said: Said) -> int | None:
    if said.stopReason != "error":
        return None
    found = _STATUS.search((said.errorMessage or "")[:100])
    return said.errorStatus or (int(found[1]) if found else None)


def recall(memo: DigestMemo, line: bytes) -> None:
    """Read the line, and add the forms of it that depend on earlier lines."""
    PiReader(memo).read(line, Source("", 1))
    record = records.decode(line)
    if record.message is not None and record.message.role == "system":
        notice_of(memo, record.message)
    if record.replacement is not None:
        for role in ("user", "assistant", "developer", "toolResult"):
            rewritten(memo, role, record.replacement.content)
