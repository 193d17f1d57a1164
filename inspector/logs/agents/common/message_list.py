"""The messages of a conversation that its agent edits by id."""

from collections.abc import Hashable, Iterable

from inspector.tracker.prompt import AppendOnlyLog, History, Message


class MessageList:
    """Entries in order, each with an id and the messages that it is sent as.

    A change at the end costs only itself. After any other, the next `history` is rebuilt from the first difference.
    """

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[Message, ...]] = {}
        self._log = AppendOnlyLog()
        self._is_stale = False

    @property
    def history(self) -> History:
        if self._is_stale:
            self._log.sync([message for entry in self._entries.values() for message in entry])
            self._is_stale = False
        return self._log.history

    @property
    def ids(self) -> list[Hashable]:
        return list(self._entries)

    @property
    def last_id(self) -> Hashable:
        return next(reversed(self._entries), None)

    def get(self, entry_id: Hashable) -> tuple[Message, ...] | None:
        return self._entries.get(entry_id)

    def put(self, entry_id: Hashable, *messages: Message) -> None:
        """Append an entry, or replace the one with this id. Messages without segments are not sent."""
        messages = tuple(message for message in messages if message.segments)
        if entry_id == self.last_id:
            self.remove(entry_id)
        if entry_id in self._entries:
            self._is_stale = True
        else:
            self._log.extend(messages)
        self._entries[entry_id] = messages

    def remove(self, entry_id: Hashable) -> None:
        if entry_id == self.last_id:
            self._log.truncate(len(self._log) - len(self._entries.pop(entry_id, ())))
        elif self._entries.pop(entry_id, None):
            self._is_stale = True

    def remove_from(self, entry_id: Hashable) -> None:
        """Remove an entry and all that follow it; everything, if there is no such entry."""
        while self._entries and self._entries.popitem()[0] != entry_id:
            pass
        self._is_stale = True

    def keep(self, ids: Iterable[Hashable]) -> None:
        """Have only these entries, in this order."""
        self._entries = {each: self._entries[each] for each in ids if each in self._entries}
        self._is_stale = True
