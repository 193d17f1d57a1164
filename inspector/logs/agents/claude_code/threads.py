"""Name the conversation that each lane is."""

from msgspec.structs import replace

from inspector.logs.agents.claude_code import segments
from inspector.logs.agents.claude_code.context import Lane
from inspector.logs.agents.claude_code.records import Row
from inspector.tracker.prompt import DigestMemo, Segment, Thread

AGENT = "Claude Code"
_MAIN_SOURCES = ("repl_main_thread", "sdk", "agent")


class Threads:
    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._taken: set[str] = set()
        self._titles: dict[str, Segment] = {}
        self._title_rows: dict[str, Row] = {}

    def retitle(self, row: Row, path: str) -> None:
        """The user's own title outranks a generated one. Both are written again and again."""
        old = self._title_rows.get(path)
        if (row.customTitle or row.aiTitle) and row != old and (row.customTitle or not old or not old.customTitle):
            self._title_rows[path], self._titles[path] = row, segments.title(self._memo, row)

    def of(self, lane: Lane, row: Row) -> Thread:
        thread = lane.thread or self._open(lane, row.sessionId or lane.path)
        title = lane.first_prompt if lane.sidechain else self._titles.get(lane.path, lane.first_prompt)
        if thread.title is not title:
            thread = replace(thread, title=title)
        lane.thread = thread
        return thread

    def of_request(self, lane: Lane, row: Row, query_source: str | None) -> Thread:
        """What the program asks for itself, such as a title, is a side call."""
        thread = self.of(lane, row)
        if lane.sidechain or not query_source or query_source.startswith(_MAIN_SOURCES):
            return thread
        return Thread(f"{thread.id}/{query_source}", AGENT, thread.project, parent=thread.id)

    def _open(self, lane: Lane, session: str) -> Thread:
        name = f"{session}/{lane.agent or lane.root}" if lane.sidechain else session
        if name in self._taken:
            name = f"{name}/{lane.root}"
        self._taken.add(name)
        followed = lane.origin.thread.id if lane.origin and lane.origin.thread else None
        return Thread(name, AGENT, lane.project, None, session if lane.sidechain else None, followed)
