"""Name the conversation that each thread of a file is, and find its title."""

from msgspec.structs import replace

from inspector.logs.agents.claude_code import segments
from inspector.logs.agents.claude_code.records import Row
from inspector.logs.agents.claude_code.tree import FileThread, RecordTree
from inspector.tracker.prompt import DigestMemo, Message, Segment, Thread

AGENT = "Claude Code"
_MAIN_SOURCES = ("repl_main_thread", "sdk", "agent")


class Threads:
    """A title is the user's own, else the agent's, else the first prompt or slash command."""

    def __init__(self, memo: DigestMemo, tree: RecordTree) -> None:
        self._memo = memo
        self._tree = tree
        self._taken: set[str] = set()
        self._titles: dict[str, tuple[Row, Segment | None]] = {}
        self._summaries: dict[str, dict[str | None, Segment | None]] = {}
        self._main: dict[str, FileThread] = {}

    def add_title(self, row: Row, path: str) -> None:
        """Both kinds are written again and again."""
        if path in self._titles:
            known = self._titles[path][0]
            if row == known or (known.customTitle and not row.customTitle):
                return
        if row.customTitle or row.aiTitle:
            self._titles[path] = row, segments.logged_title(self._memo, row)

    def add_summary(self, row: Row, path: str) -> None:
        """The title of early releases. It may be another session's, so it counts only if its leaf is in this file."""
        self._summaries.setdefault(path, {})[row.leafUuid] = segments.logged_title(self._memo, row)

    def add_user_text(self, row: Row, path: str, message: Message) -> None:
        """Note what a thread opens with."""
        context = self._tree.contexts.get(row.uuid)
        thread = context.thread if context else self._tree.thread(row, path)
        opening = message.segments[0].opening
        if thread.opening is None:
            if opening.startswith(b"<command-"):
                thread.opening = segments.command_title(self._memo, row)
            else:
                thread.opening = next((each for each in message.segments if each.is_prompt), None)
        if opening.startswith(b"<local-command-std"):
            self.add_command_output(thread)

    def add_command_output(self, thread: FileThread) -> None:
        """A command that the program answers itself, such as /clear, says nothing of the session."""
        if thread.named is None and thread.opening is not None and thread.opening.kind == "title":
            thread.opening = None

    def named(self, thread: FileThread, row: Row) -> Thread:
        """The thread as of this row, which makes a call."""
        named = thread.named or self._open(thread, row.sessionId or thread.path)
        title = self._title(thread)
        version = row.version or named.version
        if named.title is not title or named.version != version:
            named = replace(named, title=title, version=version)
        thread.named = named
        if not thread.sidechain:
            self._main[thread.path] = thread
        return named

    def side_thread(self, thread: FileThread, main: Thread, query_source: str | None) -> Thread | None:
        """For what the program asks on its own account, such as a title."""
        if thread.sidechain or not query_source or query_source.startswith(_MAIN_SOURCES):
            return None
        return Thread(f"{main.id}/{query_source}", AGENT, main.project, parent=main.id, version=main.version)

    def latest_main(self, path: str) -> Thread | None:
        """A file's main thread, with a title that may have been written after its last call."""
        thread = self._main.get(path)
        if thread is None or thread.named is None:
            return None
        return replace(thread.named, title=self._title(thread))

    def _title(self, thread: FileThread) -> Segment | None:
        if thread.sidechain:
            return thread.opening
        if thread.path in self._titles:
            return self._titles[thread.path][1]
        for leaf, title in reversed(self._summaries.get(thread.path, {}).items()):
            if leaf in self._tree.contexts and self._tree.contexts[leaf].thread is thread:
                return title
        return thread.opening

    def _open(self, thread: FileThread, session: str) -> Thread:
        name = f"{session}/{thread.agent_id or thread.root}" if thread.sidechain else session
        if name in self._taken:
            name = f"{name}/{thread.root}"
        self._taken.add(name)
        origin = thread.origin.named if thread.origin else None
        return Thread(
            id=name,
            agent=AGENT,
            project=thread.project,
            parent=session if thread.sidechain else None,
            forked_from=origin.id if origin else None,
        )
