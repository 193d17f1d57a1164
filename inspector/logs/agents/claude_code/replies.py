"""Tell which lines are one reply, count it once, and hold its request until its last line has come."""

from collections import deque
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from inspector.logs.agents.claude_code.records import Payload, Row
from inspector.logs.agents.claude_code.tree import Context, FileThread
from inspector.tracker.prompt import History, Request, Usage

# Only the lines of calls that run side by side come out of order.
_CONTEXTS_KEPT = 2000


class Reply(Struct, eq=False, gc=False):
    """The lines that answer one call."""

    id: str
    request_id: str | None
    context: Context
    usage: Usage | None = None
    """None until a line reports some."""
    model: str | None = None
    has_ended: bool = False
    """These two are as of its latest line."""

    def has_line(self, row: Row, line: Payload, usage: Usage | None, parent: Context | None) -> bool:
        """Whether a line with this reply's id is a part of it. Some gateways give every reply one id."""
        if self.request_id and row.requestId and self.request_id != row.requestId:
            return False
        if usage is None or self.usage is None or (usage.prompt, usage.read) == (self.usage.prompt, self.usage.read):
            return True
        if parent is not self.context:
            return False
        # Tools run while a reply is still being written, so results can come before its last line.
        is_last_line = not self.has_ended and (line.stop_reason is not None or line.model != self.model)
        return is_last_line or not parent.user_segments


class CountedReplies:
    """The replies that have given a request, by message id."""

    def __init__(self) -> None:
        self._first: dict[str, Reply] = {}
        self._repeated_ids: set[str] = set()
        self._recent: deque[Reply] = deque()
        self._empty_contexts: dict[FileThread, Context] = {}

    def __contains__(self, message_id: str) -> bool:
        return message_id in self._first

    def add(self, reply: Reply) -> None:
        if self._first.setdefault(reply.id, reply) is not reply:
            self._repeated_ids.add(reply.id)
            return
        self._recent.append(reply)
        if len(self._recent) > _CONTEXTS_KEPT:
            self._shrink(self._recent.popleft())

    def _shrink(self, old: Reply) -> None:
        """Keep only what tells a copy of it: its thread and its size."""
        thread = old.context.thread
        if thread not in self._empty_contexts:
            self._empty_contexts[thread] = Context(thread, History())
        self._first[old.id] = Reply(old.id, None, self._empty_contexts[thread], old.usage)

    def find(
        self, message_id: str, row: Row, line: Payload, usage: Usage | None, parent: Context | None
    ) -> Reply | None:
        """The reply that a line belongs to or, if that is in another file, copies."""
        reply = self._first.get(message_id)
        if reply is None or message_id in self._repeated_ids:
            return None
        return reply if reply.has_line(row, line, usage, parent) else None


class OpenCall(Struct, eq=False):
    """A file's newest call. Each line of its reply has a model and usage, and where they disagree the last holds."""

    request: Request
    is_interrupted: bool = False
    """A prompt has followed, so no more lines will come."""
    _is_given: bool = False
    _is_announced: bool = False

    def revise(self, request: Request) -> bool:
        """Take the request as a later line has it. Returns whether that comes too late."""
        old, new = self.request.usage, request.usage
        if old and new and request.model == self.request.model and (old.output or 0) > (new.output or 0):
            # Output only grows, but the lines are not always written in that order.
            request = replace(request, usage=replace(new, output=old.output))
        differs = (request.model, request.usage) != (self.request.model, old)
        self.request = request
        return differs and self._is_given

    def give(self) -> Sequence[Request]:
        if self._is_given:
            return ()
        self._is_given = True
        return (self.request,)

    def announce(self) -> Sequence[Request]:
        """Show it as pending while more lines are expected."""
        if self._is_given or self._is_announced:
            return ()
        self._is_announced = True
        return (replace(self.request, pending=True),)
