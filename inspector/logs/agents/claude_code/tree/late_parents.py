"""Records that were written before their parent."""

from collections.abc import Callable

from inspector.logs.agents.claude_code.records import Row


class LateParents:
    """Holds such a record back, and places it once its parent is there."""

    def __init__(self) -> None:
        self.awaited: dict[str | None, list[Callable[[], None]]] = {}
        """By the uuid of a parent that has not been read, what places each of its children."""
        self._parent_of: dict[str | None, str | None] = {}
        self._ready: list[Callable[[], None]] = []

    def hold(self, row: Row, place: Callable[[], None]) -> None:
        if row.uuid not in self._parent_of:
            self._parent_of[row.uuid] = row.parentUuid
            self.awaited.setdefault(row.parentUuid, []).append(place)

    def arrived(self, uuid: str | None) -> None:
        self._parent_of.pop(uuid, None)
        if uuid not in self.awaited:
            return
        already_placing = bool(self._ready)
        self._ready += self.awaited.pop(uuid)
        # Each placement releases the next, so a long chain is worked off here and not by recursion.
        if not already_placing:
            for place in self._ready:
                place()
            self._ready.clear()

    def give_up_on(self, uuid: str | None) -> str | None:
        """The record that is missing at the top of this one's held ancestors."""
        while uuid in self._parent_of:
            uuid = self._parent_of.pop(uuid)
        return uuid
