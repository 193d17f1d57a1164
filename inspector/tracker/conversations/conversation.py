"""What the tracker remembers of one conversation."""

from copy import copy
from hashlib import sha256

from inspector.tracker.cache import CacheResult
from inspector.tracker.conversations.packed import PackedResult
from inspector.tracker.edits import EditKind, FirstHeads, HeadStability
from inspector.tracker.prompt import Head
from inspector.tracker.triggers import EarlierCalls


def conversation_id(name: str) -> str:
    """The opaque id of the thread with this name."""
    return sha256(name.encode(errors="replace")).hexdigest()[:12]


class Progress:
    """The large part of a conversation: its last answered request, and what is known of those before."""

    __slots__ = ("earlier", "former_head", "previous", "stability")

    def __init__(self, first_heads: FirstHeads) -> None:
        self.previous: CacheResult | None = None
        self.former_head: Head | None = None
        """The head before the latest change of tools or system prompt."""
        self.stability = HeadStability(first_heads)
        self.earlier = EarlierCalls()


class Conversation:
    """Requests that continue one another. Only answered ones move it on."""

    __slots__ = (
        "_first_heads",
        "_packed",
        "_progress",
        "findings",
        "has_read",
        "has_written",
        "id",
        "last_edit",
        "last_seen",
        "listed",
        "opening",
        "side_call_of",
        "summarises",
        "turn_start",
    )

    def __init__(self, id: str, first_heads: FirstHeads) -> None:
        self.id = id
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
        self.has_written = False
        self.side_call_of: Conversation | None = None
        """The conversation that it sends again, to have it summarised or for some other chore."""
        self.summarises = False
        self.findings: dict[str, int] = {}
        """How often each has occurred, by its id."""
        self._first_heads = first_heads
        self._progress: Progress | None = Progress(first_heads)
        self._packed: PackedResult | None = None

    @property
    def progress(self) -> Progress:
        return self._progress or self._unpack()

    @property
    def is_packed(self) -> bool:
        return self._packed is not None

    @property
    def previous(self) -> CacheResult | None:
        return (self._progress or self._unpack()).previous

    def advance(self, served: CacheResult, edit: EditKind, is_break: bool) -> None:
        """Make an answered request the previous one."""
        progress = self.progress
        before = progress.previous
        if before is None:
            self.opening = served.request.history.depth
        elif edit in ("tools", "system"):
            progress.former_head = before.request.head
        if before is None or served.tip.turn != before.tip.turn:
            self.turn_start = served.prompt
        if served.read:
            self.has_read = True
        if served.write:
            self.has_written = True
        progress.earlier.add(served, edit == "compaction", hit=before is not None and not is_break)
        progress.previous = served
        self.last_edit = edit

    def advance_by_appends(self, run: list[CacheResult]) -> None:
        """As `advance`, for hits that only appended."""
        progress = self.progress
        for served in run:
            if served.tip.turn != served.shared.turn:
                self.turn_start = served.prompt
        self.has_read = self.has_written = True
        progress.stability.repeat(len(run))
        progress.earlier.add_appends(run)
        progress.previous = run[-1]
        self.last_edit = "append"

    def go_on_from(self, other: "Conversation") -> None:
        """Take the other's latest request as this one's previous, as a fork does."""
        self.progress.previous = other.previous
        self.progress.earlier = copy(other.progress.earlier)

    def pack(self) -> None:
        """Keep only its last request, and the counts of changes to its head."""
        progress = self._progress
        if progress is not None and progress.previous is not None:
            self._packed = PackedResult.of(progress.previous, progress.stability.packed())
            self._progress = None

    def _unpack(self) -> Progress:
        progress = self._progress = Progress(self._first_heads)
        if (packed := self._packed) is not None:
            previous = progress.previous = packed.unpacked()
            progress.stability.unpack(packed.stability, previous.request.head)
            progress.earlier.add(previous, compacted=False, hit=False)
        self._packed = None
        return progress
