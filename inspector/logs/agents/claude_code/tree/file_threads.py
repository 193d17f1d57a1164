"""Which thread each file is in, for records that no parent places."""

from inspector.logs.agents.claude_code.records import Row
from inspector.logs.agents.claude_code.tree.context import FileThread


class FileThreads:
    """The current main thread and the current sidechain of each file. Early releases keep both in one file."""

    def __init__(self) -> None:
        self._current: dict[tuple[str, bool], FileThread] = {}
        self._all: list[FileThread] = []

    def __del__(self) -> None:
        # A thread and its latest context refer to each other, and the collector does not look at contexts.
        for thread in self._all:
            thread.latest = thread.last_call = None

    def current(self, row: Row, path: str) -> FileThread:
        found = self._current.get((path, row.in_sidechain))
        if found is None and not row.uuid:
            # A record outside the tree does not say that it is a subagent's.
            found = self._current.get((path, True))
        return found or self.start(row, path)

    def start(self, row: Row, path: str) -> FileThread:
        """A new thread, with this record as its root."""
        before = self._current.get((path, row.in_sidechain))
        thread = FileThread(
            path=path,
            root=row.uuid or "",
            agent_id=row.agentId,
            sidechain=row.in_sidechain,
            project=row.cwd or "",
            replacements=before.replacements if before else [],
        )
        if before and not thread.sidechain:
            thread.supersedes = before if before.named else before.supersedes
        self._all.append(thread)
        self.resume(thread)
        return thread

    def close(self, path: str) -> FileThread | None:
        """Let go of the history that a file's sidechain ended with, and return that thread."""
        if (thread := self._current.pop((path, True), None)) is not None:
            thread.latest = thread.last_call = None
        return thread

    def resume(self, thread: FileThread) -> None:
        self._current[thread.path, thread.sidechain] = thread
