"""Records that outlive a compaction. They are sent after its summary, though no later record's links lead to them."""

from itertools import dropwhile, takewhile

from inspector.logs.agents.claude_code.records import Preserved
from inspector.logs.agents.claude_code.tree.context import Context, FileThread
from inspector.tracker.prompt import Message

Contexts = dict[str | None, Context]
Messages = dict[str | None, Message]


class PreservedRecords:
    """Puts such records after their anchor, and knows where each then stands. It shares the tree's two tables."""

    def __init__(self, contexts: Contexts, messages: Messages) -> None:
        self._contexts = contexts
        self._messages = messages
        self.unplaced: dict[str | None, list[str | None]] = {}
        """By the uuid of an anchor that has not been read."""
        self._by_anchor: dict[str | None, Contexts] = {}
        self.by_file: dict[str, Contexts] = {}
        """Their new contexts. A fork from before the compaction has them in their old place."""

    def expect(self, kept: Preserved, thread: FileThread) -> None:
        self.unplaced[kept.anchorUuid] = [*kept.uuids] if kept.uuids else self._span(kept, thread)

    def place_after(self, anchor: str | None, path: str) -> None:
        context = self._contexts[anchor]
        moved: Contexts = {}
        for uuid in self.unplaced.pop(anchor, ()):
            if uuid in self._messages:
                context = context.followed_by(self._messages[uuid])
            if uuid in self._contexts:
                moved[uuid] = context
        if moved:
            context.thread.latest = self._contexts[anchor] = context
            self._by_anchor[anchor] = moved
            self.copy_to(path, anchor)

    def copy_to(self, path: str, anchor: str | None) -> None:
        """A file that holds an anchor has the records after it in their new place."""
        if anchor in self._by_anchor:
            self.by_file.setdefault(path, {}).update(self._by_anchor[anchor])

    def _span(self, kept: Preserved, thread: FileThread) -> list[str | None]:
        if kept.headUuid not in self._contexts:
            return []
        from_tail = dropwhile(lambda uuid: uuid != kept.tailUuid, reversed(self._contexts))
        uuids = [*takewhile(lambda uuid: uuid != kept.headUuid, from_tail), kept.headUuid]
        return [uuid for uuid in reversed(uuids) if self._contexts[uuid].thread.sidechain == thread.sidechain]
