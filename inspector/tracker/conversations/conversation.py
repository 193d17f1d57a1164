"""What the tracker remembers of one conversation."""

from hashlib import sha256

from inspector.tracker.cache import CacheResult
from inspector.tracker.edits import EditKind, HeadStability
from inspector.tracker.prompt import Head
from inspector.tracker.triggers import EarlierCalls


def conversation_id(name: str) -> str:
    """The opaque id of the thread with this name."""
    return sha256(name.encode(errors="replace")).hexdigest()[:12]


class Conversation:
    """Requests that continue one another. Only answered ones move it on."""

    def __init__(self, id: str, window: int) -> None:
        self.id = id
        self.previous: CacheResult | None = None
        self.last_edit: EditKind = "first"
        self.listed = 0
        """Its requests so far, unanswered ones included."""
        self.last_seen = 0
        """The number, within the log, of its latest answered request."""
        self.opening = 0
        """The messages' segments in its first request."""
        self.turn_start = 0
        """The prompt size with which the latest turn began."""
        self.has_read = False
        self.former_head: Head | None = None
        """The head before the latest change of tools or system prompt."""
        self.summarises: Conversation | None = None
        self.stability = HeadStability(window)
        self.earlier = EarlierCalls()
        self.findings: dict[str, int] = {}
        """How often each has occurred, by its id."""

    def advance(self, served: CacheResult, edit: EditKind, is_break: bool) -> None:
        """Make an answered request the previous one."""
        before = self.previous
        if before is None:
            self.opening = served.request.history.depth
        elif edit in ("tools", "system"):
            self.former_head = before.request.head
        if before is None or served.tip.turn != before.tip.turn:
            self.turn_start = served.prompt
        if served.read:
            self.has_read = True
        self.earlier.add(served, compacted=edit == "compaction", hit=before is not None and not is_break)
        self.previous = served
        self.last_edit = edit
