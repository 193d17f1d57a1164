"""One session's entries, linked as they are read, and kept when the file is replaced."""

from heapq import heappop, heappush
from itertools import count

from msgspec import UNSET

from inspector.logs.agents.pi.context import Context, Entry, State
from inspector.logs.agents.pi.prompt import Placement, Prompt, notice_of, written_out
from inspector.logs.agents.pi.records import PiMessage, Record
from inspector.logs.agents.pi.segments import before_pruning, message_of, rewritten
from inspector.logs.base import times
from inspector.tracker.prompt import DigestMemo, Message


class EntryTree:
    """The entries by id, with the prunes that wait for their time."""

    def __init__(self, memo: DigestMemo) -> None:
        self.context = Context(memo)
        self._memo = memo
        self._entries: dict[str | int, Entry] = {}
        self._results: dict[str, Entry] = {}
        self._last: Entry | None = None
        self._position = 0
        self._first_effort: str | None = None
        self._prunes: list[tuple[float, int, Entry, Message]] = []
        self._serial = count()

    def start(self, effort: str | None) -> None:
        """At the header, which comes again when the file has been replaced."""
        self._last = None
        self._position = 0
        self._first_effort = effort

    def add(self, record: Record) -> Entry:
        parent = self._parent(record)
        entry = self._child_of(parent)
        pruned_at = times.seconds(record.message.prunedAt) if record.message else None
        self._fill(entry, record)
        self._position += 1
        name = record.id or self._position
        message = entry.message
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
        if record.message and record.message.toolCallId:
            self._results[record.message.toolCallId] = entry
        if record.type != "model_usage":
            self._last = entry
        return entry

    def sent_before(self, reply: Entry, time: float | None, placement: Placement) -> State:
        """What the call that gave this reply sent, with the results that had been pruned by its start."""
        while self._prunes and (time is None or self._prunes[0][0] <= time):
            _, _, entry, pruned = heappop(self._prunes)
            self.context.revise(entry, pruned)
        return self.context.sent_after(reply.parent, placement)

    def replace_result(self, call: str, message: Message | None) -> Message | None:
        """Have the calls to come send this in place of a tool call's result. Returns what they sent so far."""
        if (entry := self._results.get(call)) is None:
            return None
        before = entry.message
        self.context.revise(entry, message)
        return before

    def _parent(self, record: Record) -> Entry | None:
        if record.id is None or record.parentId is UNSET:
            return self._last
        # A parent that is missing was on a damaged line, and is no sign of a branch.
        return None if record.parentId is None else self._entries.get(record.parentId, self._last)

    def _child_of(self, parent: Entry | None) -> Entry:
        if parent is None:
            return Entry(
                parent=None, depth=0, prompt=Prompt(), effort=self._first_effort, service_tier=None, cleared_by=""
            )
        return Entry(parent, parent.depth + 1, parent.prompt, parent.effort, parent.service_tier, parent.cleared_by)

    def _fill(self, entry: Entry, record: Record) -> None:
        kind = record.type
        if kind == "message" and record.message is not None:
            self._fill_message(entry, record.message)
        elif kind == "custom_message":
            custom = PiMessage(
                "custom", record.content, customType=record.customType, excludeFromContext=record.excludeFromContext
            )
            self._fill_message(entry, custom)
        elif kind == "branch_summary":
            self._fill_message(entry, PiMessage("branchSummary", summary=record.summary))
        elif kind == "compaction":
            self._compact(entry, record)
        elif kind == "context_edit" and (target := self._entries.get(record.targetId or "")) is not None:
            entry.kind = "edit"
            entry.target = target
            if record.replacement is not None:
                entry.message = rewritten(self._memo, target.role, record.replacement.content, target.message)
        elif kind == "reset_boundary":
            entry.kind = "reset"
            entry.cleared_by = record.id or str(self._position)
        elif kind == "thinking_level_change":
            entry.effort = record.thinkingLevel
        elif kind == "service_tier_change":
            entry.service_tier = record.openai_tier
        elif kind == "session_init" and record.systemPrompt:
            entry.prompt = written_out(self._memo, record.systemPrompt)
        elif kind == "custom" and record.customType == "system-prompt-digest":
            entry.prompt = entry.prompt.digested(self._memo, record.data)

    def _fill_message(self, entry: Entry, message: PiMessage) -> Entry:
        entry.role = message.role
        if message.role != "system":
            entry.kind = "failed" if message.failed else "message"
            entry.message = message_of(self._memo, message)
            return entry
        entry.prompt = entry.prompt.patched(self._memo, message)
        if entry.prompt.opening is not None:
            entry.kind = "notice"
            entry.notice = notice_of(self._memo, message)
        return entry

    def _compact(self, entry: Entry, record: Record) -> None:
        entry.kind = "compaction"
        entry.message = message_of(self._memo, PiMessage("compactionSummary", summary=record.summary))
        covered = self._entries.get(record.providerReplayThroughEntryId or "")
        entry.skips_target = covered is not None
        entry.target = covered or self._entries.get(record.firstKeptEntryId or record.firstKeptEntryIndex or "")
        if record.retainedTail is not None:
            entry.tail = tuple(self._fill_message(self._child_of(None), message) for message in record.retainedTail)
        if record.systemMessage is not None:
            entry.prompt = Prompt().patched(self._memo, record.systemMessage)
        elif entry.prompt.opening is not None:
            # The changes leave the history, so the head takes them in.
            entry.prompt = entry.prompt._replace(opening=None, listed_tools=entry.prompt.tools)
