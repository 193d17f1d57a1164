"""A conversation's context at one record, and the thread of a file that the record is in."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.prompt import History, Message, Segment, Thread, Usage

# Each copy of a context copies its user segments, so a longer run is closed to keep the copying linear.
_LONGEST_RUN = 256


class FileThread(Struct, eq=False):
    """The records of one file that descend from one root, across compactions."""

    path: str
    root: str
    agent_id: str | None
    sidechain: bool
    project: str
    replacements: list[dict[str, Segment]]
    """Tool results that are sent in place of the logged ones, by call id, in the order of their records."""
    origin: "FileThread | None" = None
    """The thread whose records this one copies or hangs from."""
    supersedes: "FileThread | None" = None
    """The file's main thread before this one's root."""
    latest: "Context | None" = None
    last_call: "tuple[Context, Usage] | None" = None
    opening: Segment | None = None
    """The first prompt or command."""
    named: Thread | None = None
    """Set by its first call."""


class Context(Struct, eq=False, gc=False):
    """The history of the latest call, its reply, and what the user's side has added since.

    All lines of a reply and all results of its tool calls share one context, whichever line each hangs from.
    """

    thread: FileThread
    sent: History
    time: float | None = None
    """When the user's side last added to it, which is when a call that follows was sent."""
    edit: Literal["compaction", "rewrite"] | None = None
    replacements_applied: int = 0
    """How many of the thread's replacements `sent` has had."""
    assistant_segments: tuple[Segment, ...] = ()
    user_segments: tuple[Segment, ...] = ()
    features: int = 0
    awaits_results: bool = False

    def history(self) -> History:
        history = self.sent
        if self.assistant_segments:
            history = history.add(Message(self.assistant_segments))
        if self.user_segments:
            history = history.add(Message(self.user_segments, (), self.features))
        return history

    def copy(self) -> "Context":
        """Copy this context, so that user records can be appended to it."""
        if len(self.user_segments) > _LONGEST_RUN:
            return self.closed()
        return replace(self, awaits_results=False)

    def closed(self) -> "Context":
        """The context of a call that is sent now."""
        return Context(self.thread, self.history(), self.time, self.edit, self.replacements_applied)

    def followed_by(self, message: Message) -> "Context":
        """A context with one more record, of either side."""
        if message.segments[0].role != "assistant":
            context = self.copy()
            context.user_segments += message.segments
        else:
            context = self.closed() if self.user_segments else self.copy()
            context.assistant_segments += message.segments
        context.features |= message.features
        return context

    def with_results(self, results: Mapping[str, Segment]) -> "Context":
        """A context in which these tool results stand in for the logged ones. It costs the messages since the first."""
        unplaced = dict(results)

        def swapped(segments: Iterable[Segment]) -> tuple[Segment, ...]:
            return tuple(unplaced.pop(each.call, each) if each.kind == "tool_result" else each for each in segments)

        context = self.copy()
        context.user_segments = swapped(context.user_segments)
        link = context.sent
        later = []
        while unplaced and link.parent is not None:
            later.append(replace(link.message, segments=swapped(link.message.segments)))
            link = link.parent
        context.sent = link.extend(reversed(later))
        return context
