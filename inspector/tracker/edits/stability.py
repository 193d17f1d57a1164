"""How often each tool, and the system prompt, has changed."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.edits.alignment import align
from inspector.tracker.prompt import Segment

# For how many requests a change leaves a tool unstable.
DEFAULT_WINDOW = 5
# How many of its latest changes are kept, which is as many as the screen can draw.
STRIP_LENGTH = 40


class ChangeRecord(Struct, frozen=True):
    """One tool's record, or the system prompt's. Requests are numbered from 1."""

    name: str
    digest: bytes
    size: int
    changes: int = 0
    changed_at: tuple[int, ...] = ()
    """The latest requests that changed it."""
    now: Segment | None = None
    was: Segment | None = None
    """As it stood before the last change of its content."""

    @property
    def last_change(self) -> int | None:
        return self.changed_at[-1] if self.changed_at else None

    def is_stable(self, request: int, window: int) -> bool:
        return not self.changed_at or request - self.changed_at[-1] >= window

    def strip(self, request: int, length: int) -> list[bool]:
        """Whether it changed in each of the last requests, oldest first."""
        return [number in self.changed_at for number in range(max(request - length, 0) + 1, request + 1)]

    def changed(self, request: int, to: "ChangeRecord") -> "ChangeRecord":
        was = self.was if to.digest == self.digest else self.now
        return replace(to, changes=self.changes + 1, changed_at=(*self.changed_at[-STRIP_LENGTH:], request), was=was)


class ToolChanges(Struct, frozen=True):
    """How a request's tools differ from the previous request's. Each list is sorted."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    moved: tuple[str, ...] = ()

    @property
    def stable(self) -> bool:
        return not (self.added or self.removed or self.changed or self.moved)


class ToolReport(Struct, frozen=True):
    """The tools of one request, in the order sent."""

    tools: tuple[ChangeRecord, ...] = ()
    request: int = 0
    window: int = DEFAULT_WINDOW
    last_change: int | None = None
    duplicates: tuple[str, ...] = ()

    @property
    def unstable(self) -> tuple[str, ...]:
        if self.last_change is None or self.request - self.last_change >= self.window:
            return ()
        return tuple(tool.name for tool in self.tools if not tool.is_stable(self.request, self.window))

    @property
    def stable_prefix(self) -> int:
        """How many tools are stable before the first that is not, in the order sent."""
        unstable = self.unstable
        return next((i for i, tool in enumerate(self.tools) if tool.name in unstable), len(self.tools))

    @property
    def stable_behind(self) -> int:
        """How many stable tools are sent after one that is not."""
        return len(self.tools) - len(self.unstable) - self.stable_prefix

    def requests_since_change(self, track: ChangeRecord) -> int | None:
        return None if track.last_change is None else self.request - track.last_change

    def is_stable(self, name: str) -> bool:
        return name not in self.unstable and any(tool.name == name for tool in self.tools)

    def stable_first(self) -> tuple[list[str], int]:
        """The names with the stable ones first, and their count. The marker belongs on the last of those."""
        unstable = self.unstable
        stable = [tool.name for tool in self.tools if tool.name not in unstable]
        return [*stable, *unstable], len(stable)


_NO_CHANGES = ToolChanges()


class ToolSchemaTracker:
    """Follows a conversation's tools. The first request's are stable; a later arrival, edit or move is a change."""

    def __init__(self, window: int = DEFAULT_WINDOW) -> None:
        self.window = max(window, 1)
        self.reset()

    def reset(self) -> None:
        self._known: dict[str, ChangeRecord] = {}
        self._current: tuple[ChangeRecord, ...] = ()
        self._duplicates: tuple[str, ...] = ()
        self._requests = 0
        self._has_baseline = False
        self._last_change: int | None = None

    @property
    def has_changed(self) -> bool:
        """Whether any request's tools differed from the first one's."""
        return self._last_change is not None or len(self._known) > len(self._current)

    def report(self) -> ToolReport:
        return ToolReport(self._current, self._requests, self.window, self._last_change, self._duplicates)

    def repeat(self, times: int = 1) -> ToolChanges:
        """Count requests whose tools are known to be the same."""
        self._requests += times
        return _NO_CHANGES

    def track(self, tools: Sequence[Segment]) -> ToolChanges:
        self._requests += 1
        seen: Counter[str] = Counter()
        fresh = {}
        for tool in tools:
            seen[tool.name] += 1
            name = tool.name if seen[tool.name] == 1 else f"{tool.name} ({seen[tool.name]})"
            fresh[name] = ChangeRecord(name, tool.digest, tool.size, now=tool)
        before = {tool.name: tool for tool in self._current}
        changes = ToolChanges(
            added=tuple(sorted(fresh.keys() - before.keys())),
            removed=tuple(sorted(before.keys() - fresh.keys())),
            changed=tuple(
                sorted(name for name in fresh if name in before and before[name].digest != fresh[name].digest)
            ),
            moved=tuple(sorted(_moved(before, fresh))),
        )
        # A new dict, so that a shallow copy of this tracker is independent of it.
        self._known = fresh | self._known
        if self._has_baseline:
            for name in {*changes.added, *changes.changed, *changes.moved}:
                self._known[name] = self._known[name].changed(self._requests, fresh[name])
                self._last_change = self._requests
        self._has_baseline = True
        self._current = tuple(self._known[name] for name in fresh)
        self._duplicates = tuple(name for name, times in seen.items() if times > 1)
        return changes


def _moved(before: dict[str, ChangeRecord], now: dict[str, ChangeRecord]) -> set[str]:
    """The fewest tools that account for a new order. Of two that swap, the one that has changed before is blamed."""
    # A tool that never changed is listed twice, so the alignment would rather keep it.
    weights = {name: 1 if record.changes else 2 for name, record in before.items()}
    old, new = ([name for name in names for _ in range(weights.get(name, 1))] for names in (before, now))
    return (before.keys() & now.keys()) - {new[index] for _, index in align(old, new)}


def _first_difference(before: Sequence[Segment], now: Sequence[Segment]) -> tuple[Segment | None, Segment | None]:
    for old, new in zip(before, now, strict=False):
        if old.digest != new.digest:
            return old, new
    return None, now[-1] if now else None


class PromptHashTracker:
    """Follows a conversation's system prompt."""

    def __init__(self) -> None:
        self.track: ChangeRecord | None = None
        self._blocks: Sequence[Segment] = ()

    @property
    def last_hash(self) -> bytes | None:
        return self.track.digest if self.track else None

    def reset(self) -> None:
        self.track = None

    def check(self, blocks: Sequence[Segment], request: int = 0) -> bool:
        """Whether the prompt differs from the last one checked. The first always does."""
        digest = blocks[0].digest if len(blocks) == 1 else sha256(b"".join(block.digest for block in blocks)).digest()
        if digest == self.last_hash:
            return False
        fresh = ChangeRecord(
            "system prompt", digest, sum(block.size for block in blocks), now=blocks[0] if blocks else None
        )
        if self.track is None:
            self.track = fresh
        else:
            was, now = _first_difference(self._blocks, blocks)
            self.track = replace(self.track.changed(request, fresh), was=was, now=now)
        self._blocks = blocks
        return True
