"""What a reader remembers from one call to the next."""

import re
from collections.abc import Hashable
from typing import Literal

from msgspec.structs import replace

from inspector.tracker.prompt import Usage

_STATUS = re.compile(r"(?:^|\(|status:? |HTTP )([45]\d\d)\b")
# Further on, a number is more likely a part of the provider's message.
_ERROR_OPENING = 100


class SeenCalls:
    """Counts a call once, although forks and replaced files repeat it.

    A response id alone is no identity, since some gateways give every reply the same one. Add the usage or the time.
    """

    def __init__(self) -> None:
        self._identities: set[Hashable] = set()

    def is_new(self, identity: Hashable) -> bool:
        if identity in self._identities:
            return False
        self._identities.add(identity)
        return True


class ZeroWrites:
    """Tells a write of zero from the zero that an agent logs where the provider reports no writes."""

    def __init__(self) -> None:
        self._models_with_writes: set[str] = set()

    def checked(self, usage: Usage, model: str, reports_writes: bool = False) -> Usage:
        """The usage with `write` unknown, unless this model has reported a write or is known to report them."""
        if usage.write or reports_writes:
            self._models_with_writes.add(model)
        return usage if model in self._models_with_writes else replace(usage, write=None)


class CompactionMarker:
    """Marks each compaction on the first answered call that follows it, and on no later one."""

    def __init__(self) -> None:
        self._marked: dict[str, object] = {}

    def recorded_edit(self, thread: str, compaction: object, answered: bool = True) -> Literal["compaction"] | None:
        """`compaction` is any value that stands for the latest one in the call's context, or None if it has none."""
        if compaction is None or compaction == self._marked.get(thread):
            return None
        if answered:
            self._marked[thread] = compaction
        return "compaction"


def http_status(error: str | None) -> int | None:
    """The status that an error's text opens with, as in "429 Too Many Requests" or "Overloaded (529)"."""
    found = _STATUS.search((error or "")[:_ERROR_OPENING])
    return int(found[1]) if found else None
