"""One session's entries, linked as they are read, and kept when the file is replaced."""

from heapq import heappop, heappush
from itertools import count

from msgspec import UNSET

from inspector.logs.agents.pi.context import Context, Entry, State
from inspector.logs.agents.pi.prompt import Placement, Prompt, notice_of, written_out
from inspector.logs.agents.pi.records import Record, Said
from inspector.logs.agents.pi.segments import before_pruning, message_of, rewritten
from inspector.logs.base import times
from inspector.tracker.prompt import DigestMemo, Message


class EntryTree:
    def __init__(self, memo: DigestMemo) -> None:
        self.context = Context(memo)
        self._memo = memo
        self._entries: dict[str | int, Entry] = {}
        self._last: Entry | None = None
        self._position = 0
        self._first_effort: str | None = None
        self._prunes: list[tuple[float, int, Entry, Message]] = []
        self._serial = count()

    def start(self, effort: str | None) -> None:
        """At the header, which comes again when the file has been replaced."""
        self._last, self._position, self._first_effort = None, 0, effort

    def add(self, record: Record) -> Entry:
        parent = self._parent(record)
        entry = self._child_of(parent)
        pruned_at = times.seconds(record.message.prunedAt) if record.message else None
        self._fill(entry, record)
        self._position += 1
        name, message = record.id or self._position, entry.message
        known = self._entries.get(name)
        if known is not None and known.parent is parent and known.kind == entry.kind:
            entry = known
        elif pruned_at and message:
            entry.message = (known and known.message) or before_pruning(self._memo, message)
        if pruned_at and message:
            heappush(self._prunes, (pruned_at, next(self._serial), entry, message))
        elif entry is known:
            self.context.revise(entry, message)
        self._entries[name] = entry
        if record.type != "model_usage":
            self._last = entry
        return entry

    def sent_before(self, reply: Entry, time: float | None, placement: Placement) -> State:
        """What the call that gave this reply sent, with the results that had been pruned by its start."""
        while self._prunes and (time is None or self._prunes[0][0] <= time):
            self.context.revise(*heappop(self._prunes)[2:])
        return self.context.sent_after(reply.parent, placement)

    def _parent(self, record: Record) -> Entry | None:
        if record.id is None or record.parentId is UNSET:
            return self._last
        # A parent that is missing was on a damaged line, and is no sign of a branch.
        return None if record.parentId is None else self._entries.get(record.parentId, self._last)

    def _child_of(self, parent: Entry | None) -> Entry:
        if parent is None:
            return Entry(None, 0, Prompt(), self._first_effort, "")
        return Entry(parent, parent.depth + 1, parent.prompt, parent.effort, parent.cleared_by)

    def _fill(self, entry: Entry, record: Record) -> None:
        kind = record.type
        if kind == "message" and record.message is not None:
            self._say(entry, record.message)
        elif kind == "custom_message":
            self._say(entry, Said("custom", record.content, excludeFromContext=record.excludeFromContext))
        elif kind == "branch_summary":
            self._say(entry, Said("branchSummary", summary=record.summary))
        elif kind == "compaction":
            self._compact(entry, record)
        elif kind == "context_edit" and (target := self._entries.get(record.targetId or "")) is not None:
            entry.kind, entry.target = "edit", target
            if record.replacement is not None:
                entry.message = rewritten(self._memo, target.role, record.replacement.content, target.message)
        elif kind == "reset_boundary":
            entry.kind, entry.cleared_by = "reset", record.id or str(self._position)
        elif kind == "thinking_level_change":
            entry.effort = record.thinkingLevel
        elif kind == "session_init" and record.systemPrompt:
            entry.prompt = written_out(self._memo, record.systemPrompt)
        elif kind == "custom" and record.customType == "system-prompt-digest":
            entry.prompt = entry.prompt.digested(self._memo, record.data)

    def _say(self, entry: Entry, said: Said) -> Entry:
        entry.role = said.role
        if said.role != "system":
            entry.kind, entry.message = "failed" if said.failed else "message", message_of(self._memo, said)
            return entry
        entry.prompt = entry.prompt.patched(self._memo, said)
        if entry.prompt.opening is not None:
            entry.kind, entry.notice = "notice", notice_of(self._memo, said)
        return entry

    def _compact(self, entry: Entry, record: Record) -> None:
        entry.kind = "compaction"
        entry.message = message_of(self._memo, Said("compactionSummary", summary=record.summary))
        covered = self._entries.get(record.providerReplayThroughEntryId or "")
        entry.skips_target = covered is not None
        entry.target = covered or self._entries.get(record.firstKeptEntryId or record.firstKeptEntryIndex or "")
        if record.retainedTail is not None:
            entry.tail = tuple(self._say(self._child_of(None), said) for said in record.retainedTail)
        if record.systemMessage is not None:
            entry.prompt = Prompt().patched(self._memo, record.systemMessage)
        elif entry.prompt.opening is not None:
            # The changes leave the history, so the head takes them in.
            entry.prompt = entry.prompt._replace(opening=None, listed_tools=entry.prompt.tools)
