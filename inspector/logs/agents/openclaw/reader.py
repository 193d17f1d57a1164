"""Read OpenClaw's entries as pi's, and add its windows, resets and prunes."""

import re
from collections import defaultdict

from msgspec import Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from inspector.logs.agents import pi
from inspector.logs.agents.common import title_segment
from inspector.logs.agents.openclaw import prunes
from inspector.logs.agents.openclaw.database import WINDOW
from inspector.logs.agents.openclaw.files import unarchived
from inspector.logs.agents.pi import PiMessage, PiReader, PiRecord, Session
from inspector.tracker.prompt import AgentEvent, DigestMemo, Request, Source, Thread

_AGENT = "OpenClaw"
# Of replies that the gateway wrote itself, such as a copy of what it delivered to a channel.
_NO_PROVIDER = "openclaw"
# In a reply of the turn that passes on a subagent's result.
_ANNOUNCEMENT = re.compile(rb'"runId": ?"announce:')


class _Opening(Struct, gc=False):
    """Any record up to a stream's first entry."""

    type: str | None = None
    id: str | None = None
    key: str | None = None
    spawned_by: str | None = None
    release: str | None = None


_opening = Decoder(_Opening).decode


class OpenClawReader(PiReader):
    """A rewind copies every entry into a new window under the same key, and a fork into one under another key."""

    def __init__(self, memo: DigestMemo) -> None:
        super().__init__(memo)
        self._windows: dict[str, _Opening] = {}
        """By stream."""
        self._begun: set[str] = set()
        """The streams whose first entry has been read."""
        self._threads: dict[str | None, str] = {}
        """The thread of each window's id."""
        self._copies: defaultdict[str, dict[str | None, Thread]] = defaultdict(dict)
        """By a first entry's id, the threads that open with it, by their keys."""
        self._callers: dict[str | None, str] = {}
        """The thread that made each call, by its entry's id."""
        self._prunes: defaultdict[str, prunes.AppliedPrunes] = defaultdict(prunes.AppliedPrunes)
        self._lines: dict[str | None, int] = {}
        """Of each entry, in the latest window that has it."""

    def read(self, line: bytes, source: Source) -> list[Request]:
        line = unarchived(line)
        if source.path not in self._begun:
            opening = _opening(line)
            if opening.type == WINDOW:
                self._windows[source.path] = opening
            elif opening.type != "session" and opening.id:
                self._begin(source.path, opening.id)
        requests = super().read(line, source)
        if requests and _ANNOUNCEMENT.search(line):
            return [replace(each, events=(*each.events, AgentEvent("subagent_announced"))) for each in requests]
        return requests

    def thread_of(self, header: PiRecord, stream_id: str, unnamed: Thread) -> Thread:
        return Thread(f"openclaw {header.id or stream_id}", _AGENT, header.cwd or "", unnamed.title)

    def on_entry(self, session: Session, record: PiRecord, source: Source) -> None:
        if record.type == WINDOW:
            titled = replace(session.thread, title=title_segment(self._memo, record.title))
            session.thread = self.thread_of(record, source.path, titled)
            return
        if record.type == "reset":
            record = replace(record, type="reset_boundary")
        elif record.customType == prunes.CUSTOM_TYPE:
            self._prunes[source.path].apply(self._memo, session, record.data, source.line)
        elif record.type == "leaf":
            self._prunes[source.path].take_back_after(session, self._lines.get(record.targetId, source.line))
        self._lines[record.id] = source.line
        super().on_entry(session, record, source)

    def on_message(self, session: Session, record: PiRecord, message: PiMessage, source: Source) -> list[Request]:
        self._lines[record.id] = source.line
        if message.provider == _NO_PROVIDER:
            session.tree.add(replace(record, message=None))
            return []
        requests = super().on_message(session, record, message, source)
        if requests:
            self._callers[record.id] = session.current_thread().id
        elif session.thread.forked_from and self._callers.get(record.id) not in (None, session.current_thread().id):
            # All forks open alike, so only the last call that one copied tells which session it came from.
            session.thread = replace(session.thread, forked_from=self._callers[record.id])
        return [request if request.id else replace(request, id=record.id) for request in requests]

    def _begin(self, stream_id: str, first_entry: str) -> None:
        """Settle which conversation a stream is, now that its first entry shows whether it is a copy."""
        self._begun.add(stream_id)
        session = self.session(stream_id)
        window = self._windows.get(stream_id) or _Opening(key=session.thread.id)
        copies = self._copies[first_entry]
        thread = replace(session.thread, agent=_AGENT, version=window.release or "")
        # An upgrade imports a file into the database, which is neither a rewind nor a fork.
        is_import = any(each.id == thread.id for each in copies.values())
        if window.key in copies:
            thread = copies[window.key]
        elif window.spawned_by:
            thread = replace(thread, parent=self._threads.get(window.spawned_by, f"openclaw {window.spawned_by}"))
        elif copies and not is_import:
            thread = replace(thread, forked_from=next(iter(copies.values())).id)
        if copies and not window.spawned_by and not is_import:
            session.events += (AgentEvent("session_copied"),)
        session.thread = copies[window.key] = thread
        self._threads[window.id] = thread.id


def recall(memo: DigestMemo, line: bytes) -> None:
    OpenClawReader(memo).read(line, Source("", 1))
    pi.recall(memo, unarchived(line))
