"""What is known of one session as its entries are read."""

from msgspec.structs import replace

from inspector.logs.agents.pi.context import Entry
from inspector.logs.agents.pi.entry_tree import EntryTree
from inspector.logs.agents.pi.records import Record
from inspector.tracker.prompt import Activity, AgentEvent, DigestMemo, Thread


class Session:
    """One session's thread, its entries, and what has happened since its last call."""

    def __init__(self, memo: DigestMemo, thread: Thread) -> None:
        self.thread = thread
        self.tree = EntryTree(memo)
        self.model = ""
        self.provider = ""
        """These two are the latest reply's."""
        self.warmed_at: float | None = None
        self.events: tuple[AgentEvent, ...] = ()
        self.activity: Activity = "waiting"
        self._cleared_by = ""

    def mark_oh_my_pi(self) -> None:
        self.thread = replace(self.thread, agent="oh-my-pi")
        self.tree.context.drops_unanswered_calls = True

    def current_thread(self) -> Thread:
        """Each `/clear` starts a conversation of its own in the same file."""
        if not self._cleared_by:
            return self.thread
        return replace(self.thread, id=f"{self.thread.id} {self._cleared_by}", forked_from=None)

    def note(self, record: Record, entry: Entry) -> None:
        """Follow what the session is doing."""
        self._cleared_by = entry.cleared_by
        if record.customType == "session_exit":
            self.activity = "ended"
            # Any call that follows is another process's.
            self.events = (AgentEvent("restart"),)
        elif entry.role in ("user", "toolResult"):
            self.activity = "working"
        elif entry.role == "assistant" and record.message is not None:
            self.activity = "working" if record.message.stopReason == "toolUse" else "waiting"
