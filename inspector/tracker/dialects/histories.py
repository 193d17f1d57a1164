"""The histories that a log's next requests may continue: those sent lately, and those that a server keeps."""

from collections import OrderedDict
from typing import NamedTuple

from inspector.tracker.prompt import AppendOnlyLog, Head, History, Message, Settings

# Enough for 200 conversations of 75 messages. One that falls out only costs time: it is chained anew.
_RECENT_MESSAGES = 15_000
# Enough to tell conversations apart that open with the same notes.
_OPENING_MESSAGES = 4
# A response is continued within a few calls of its own conversation. Past this, its history counts as not logged.
_STORED_RESPONSES = 20_000


class RecentHistories:
    """Turns a request's messages into a history that shares its links with the conversation's last one."""

    def __init__(self) -> None:
        self._logs: OrderedDict[tuple[object, ...], AppendOnlyLog] = OrderedDict()
        self._size = 0

    def history(self, messages: list[Message], first_position: int) -> History:
        if len(messages) < _OPENING_MESSAGES:
            # Its conversation's next request opens with more messages, and so would not find its log.
            return History(first_position).extend(messages)
        opening = (first_position, *messages[:_OPENING_MESSAGES])
        log = self._logs.get(opening)
        if log is None:
            log = self._logs[opening] = AppendOnlyLog(first_position)
        else:
            self._logs.move_to_end(opening)
        self._size += len(messages) - len(log)
        log.sync(messages)
        while self._size > _RECENT_MESSAGES and len(self._logs) > 1:
            self._size -= len(self._logs.popitem(last=False)[1])
        return log.history


class StoredResponse(NamedTuple):
    """What a server keeps for the requests that continue a response."""

    id: str | None
    head: Head
    history: History
    settings: Settings
    automatic_marker: int | None
    compacted: bool
    """The response replaced the history with a summary."""


class StoredResponses:
    """By the id of the response, or of the conversation that it is the latest of."""

    def __init__(self) -> None:
        self._by_name: OrderedDict[str, StoredResponse] = OrderedDict()
        self.get = self._by_name.get

    def keep(self, name: str, stored: StoredResponse) -> None:
        self._by_name[name] = stored
        self._by_name.move_to_end(name)
        if len(self._by_name) > _STORED_RESPONSES:
            self._by_name.popitem(last=False)
