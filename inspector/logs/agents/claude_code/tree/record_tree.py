"""Place each record under its parent."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from inspector.logs.agents.claude_code.records import Notice, Row
from inspector.logs.agents.claude_code.tree.call_context import context_of_call
from inspector.logs.agents.claude_code.tree.context import Context, FileThread
from inspector.logs.agents.claude_code.tree.file_threads import FileThreads
from inspector.logs.agents.claude_code.tree.late_parents import LateParents
from inspector.logs.agents.claude_code.tree.preserved import Contexts, Messages, PreservedRecords
from inspector.tracker.prompt import History, Message, Segment, Usage

# These belong to the turn in progress, but can hang from an older record and so imitate a rewind.
_TRAILING = frozenset({"progress", "api_error", "stop_hook_summary", "turn_duration"})
# Each record holds the history before it. This many are several full contexts, and a rewind stays within one.
RECORDS_KEPT = 20_000


class RecordTree:
    """The records of all the files of a log. A `uuid` names the same record in each of them."""

    def __init__(self) -> None:
        self.contexts: Contexts = {}
        """The context at each record, by its uuid."""
        self._messages: Messages = {}
        self._threads = FileThreads()
        self._late = LateParents()
        self._preserved = PreservedRecords(self.contexts, self._messages)
        self._inherited: dict[str, str | None] = {}
        self._forget_at = RECORDS_KEPT

    def thread(self, row: Row, path: str) -> FileThread:
        """The thread that a file is in, for a record that no parent places."""
        return self._threads.current(row, path)

    def inherit(self, path: str, uuid: str | None) -> None:
        """Have a file's next root continue this record."""
        self._inherited[path] = uuid

    def close(self, path: str) -> FileThread | None:
        return self._threads.close(path)

    def add_copy(self, row: Row, path: str) -> None:
        """Note a record that was read before. In another file, it shows that file to be a fork."""
        original = self.contexts[row.uuid].thread
        if original.path != path:
            self.thread(row, path).origin = original
            self._preserved.copy_to(path, row.uuid)

    def add_unsent(self, row: Row, path: str) -> None:
        if (parent := self._parent(row, path)) is None:
            self._hold(row, path, partial(self.add_unsent, row, path))
            return
        if (row.subtype or row.type) in _TRAILING:
            parent = parent.thread.latest or parent
        self.contexts[row.uuid] = parent
        if self._late.awaited:
            self._late.arrived(row.uuid)

    def add_input(self, row: Row, path: str, message: Message, time: float | None) -> None:
        """Place a prompt, a tool result or an attachment."""
        if (context := self._parent(row, path)) is None:
            self._hold(row, path, partial(self.add_input, row, path, message, time))
            return
        thread = context.thread
        if row.isCompactSummary and context.edit != "compaction":
            # Early releases wrote no boundary.
            context = Context(thread, History(), edit="compaction")
        goes_with_results = message.segments[0].kind == "tool_result" or row.isMeta or row.message is None
        if not (context.awaits_results and goes_with_results):
            context = context.copy()
            self._threads.resume(thread)
        context.user_segments += message.segments
        context.features |= message.features
        if time is not None:
            context.time = time
        self._messages[row.uuid] = message
        thread.latest = self.contexts[row.uuid] = context
        if self._preserved.unplaced:
            self._preserved.place_after(row.uuid, path)
        if self._late.awaited:
            self._late.arrived(row.uuid)

    def open_reply(self, row: Row, path: str, usage: Usage | None) -> Context:
        """The context for a reply's first line. Its `sent` is the call's history."""
        if len(self.contexts) > self._forget_at:
            self._forget_old_records()
        return context_of_call(self._parent(row, path) or self._assume_parent(row, path), usage)

    def add_reply_line(self, row: Row, context: Context, message: Message) -> None:
        if row.uuid is not None:
            if message.segments:
                self._messages[row.uuid] = message
            self.contexts[row.uuid] = context
        if message.segments:
            context.assistant_segments += message.segments
            context.awaits_results |= message.segments[-1].kind == "tool_use"
        if self._late.awaited:
            self._late.arrived(row.uuid)

    def add_compaction(self, row: Row, path: str, notice: Notice) -> None:
        before = self.contexts.get(notice.logicalParentUuid or row.parentUuid)
        thread = self.thread(row, path) if before is None else self._in_file(before, row, path).thread
        thread.latest = self.contexts[row.uuid] = Context(thread, History(), edit="compaction")
        if kept := notice.preserved:
            self._preserved.expect(kept, thread)
            self._preserved.place_after(row.uuid, path)
        self._late.arrived(row.uuid)

    def add_microcompaction(self, row: Row, path: str, results: dict[str, Segment]) -> None:
        context = (self._parent(row, path) or self._assume_parent(row, path)).with_results(results)
        context.edit = context.edit or "rewrite"
        context.thread.latest = self.contexts[row.uuid] = context
        self._late.arrived(row.uuid)

    def _forget_old_records(self) -> None:
        """So that memory does not grow with the length of a log. The end of each thread stays."""
        contexts, messages = self.contexts, self._messages
        for uuid in list(islice(contexts, len(contexts) - RECORDS_KEPT)):
            if (context := contexts[uuid]) is not context.thread.latest:
                del contexts[uuid]
                messages.pop(uuid, None)
        self._forget_at = max(len(self.contexts), RECORDS_KEPT) + RECORDS_KEPT // 4

    def _parent(self, row: Row, path: str) -> Context | None:
        """The context that a record continues; None if its parent has not been read."""
        if row.parentUuid is None:
            thread = self.thread(row, path) if row.isCompactSummary else self._threads.start(row, path)
            if (inherited := self._inherited.pop(path, None)) not in self.contexts:
                return Context(thread, History())
            row.parentUuid = inherited
        context = self.contexts.get(row.parentUuid)
        if path in self._preserved.by_file:
            context = self._preserved.by_file[path].get(row.parentUuid, context)
        return context if context is None or context.thread.path == path else self._in_file(context, row, path)

    def _in_file(self, context: Context, row: Row, path: str) -> Context:
        """A context of another file, as the start of this file's thread."""
        if context.thread.path == path:
            return context
        own = context.copy()
        own.thread = self.thread(row, path)
        own.thread.origin = context.thread
        own.replacements_applied = 0
        if (parent := self._messages.get(row.parentUuid)) and parent.segments[0].role == "assistant":
            # The other file goes on with results that this one never saw.
            own.user_segments = ()
        return own

    def _hold(self, row: Row, path: str, place: Callable[[], None]) -> None:
        # Its thread starts here, in case its parent never comes.
        self.thread(row, path)
        self._late.hold(row, place)

    def _assume_parent(self, row: Row, path: str) -> Context:
        """A call cannot wait for a record that may never come, so the preceding one stands in for it."""
        missing = self._late.give_up_on(row.parentUuid)
        thread = self.thread(row, path)
        self.contexts[missing] = thread.latest or Context(thread, History())
        self._late.arrived(missing)
        return self._in_file(self.contexts.get(row.parentUuid) or self.contexts[missing], row, path)
