"""Which conversation another one is a subagent or a side call of."""

from typing import NamedTuple

from inspector.tracker.conversations.likeness import mostly_alike
from inspector.tracker.prompt import Head, Request


class _Main(NamedTuple):
    """The conversation that a session's user is having."""

    conversation: str
    head: Head
    children: list[str]


class Sessions:
    """A transcript names a conversation's parent. In a request log it is the main one with the same session id."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}
        self._mains: dict[str, _Main] = {}

    def place(self, conversation: str, request: Request) -> None:
        """Take the first request of a conversation in a request log."""
        if not request.session:
            return
        main, head = self._mains.get(request.session), request.head
        if main is None:
            if not request.subagent_id:
                self._mains[request.session] = _Main(conversation, head, [])
        elif request.subagent_id:
            self._adopt(main, conversation)
        elif head.tools and not main.head.tools:
            # An agent can ask for a title, or test its quota, before its first real request.
            actual = self._mains[request.session] = _Main(conversation, head, [])
            for earlier in (main.conversation, *main.children):
                self._adopt(actual, earlier)
        elif not main.head.tools or _same_agent(main.head, head):
            # An id can also name a user, whose chats are no part of one another.
            self._mains[request.session] = _Main(conversation, head, [])
        else:
            self._adopt(main, conversation)

    def _adopt(self, main: _Main, conversation: str) -> None:
        self.parents[conversation] = main.conversation
        main.children.append(conversation)


def _same_agent(old: Head, new: Head) -> bool:
    return all(mostly_alike(old.segments(part), new.segments(part)) for part in ("tools", "system"))
