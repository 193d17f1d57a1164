"""A conversation's context at one point, and the lanes in which contexts grow."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.prompt import History, Message, Segment, Thread

RecordedEdit = Literal["compaction", "rewrite"] | None
# Each step copies what was heard before it, so a longer run is closed to keep the copying linear.
_LONGEST_RUN = 256


class Lane(Struct, eq=False):
    """The records of one file that descend from one root, across compactions."""

    path: str
    root: str
    agent: str | None
    sidechain: bool
    project: str
    replacements: list[dict[str, Segment]]
    origin: "Lane | None" = None
    """The lane whose records this one copies or hangs from."""
    supersedes: "Lane | None" = None
    """The file's main lane before this one's root."""
    first_prompt: Segment | None = None
    thread: Thread | None = None
    """Set by its first call."""


class Step(Struct, eq=False, gc=False):
    """The context of the latest call, its reply, and what the user's side has added since.

    All lines of a reply and all results of its tool calls share one step, whichever line each hangs from. A step keeps
    the very history that its call was given, so a call that descends from it can only be an append.
    """

    lane: Lane
    before: History
    said: list[Segment]
    heard: list[Segment]
    time: float | None = None
    """When the user's side last added to it, which is when a call that follows was sent."""
    edit: RecordedEdit = None
    replaced: int = 0
    """How many of the lane's content replacements `before` has had."""
    features: int = 0
    collecting: bool = False
    """The reply called tools."""

    def history(self) -> History:
        history = self.before.add(Message(tuple(self.said))) if self.said else self.before
        return history.add(Message(tuple(self.heard), (), self.features)) if self.heard else history

    def branch(self) -> "Step":
        """A step that can hear more without changing this one."""
        if len(self.heard) > _LONGEST_RUN:
            return Step(self.lane, self.history(), [], [], self.time, self.edit, self.replaced)
        return Step(
            self.lane, self.before, self.said, self.heard[:], self.time, self.edit, self.replaced, self.features
        )

    def then(self, message: Message) -> "Step":
        """A step with one more record, of either side."""
        if message.segments[0].role != "assistant":
            step = self.branch()
            step.heard += message.segments
        elif self.heard:
            step = replace(self, before=self.history(), said=[*message.segments], heard=[])
        else:
            step = replace(self, said=[*self.said, *message.segments], heard=[])
        step.features |= message.features
        return step

    def with_results(self, results: Mapping[str, Segment]) -> "Step":
        """A step in which these tool results stand in for the logged ones. It costs the messages since the earliest."""

        def swapped(segments: tuple[Segment, ...] | list[Segment]) -> list[Segment]:
            return [waiting.pop(each.call, each) if each.kind == "tool_result" else each for each in segments]

        waiting, step = dict(results), self.branch()
        step.heard = swapped(step.heard)
        link, later = step.before, []
        while waiting and link.parent is not None:
            later.append(replace(link.message, segments=tuple(swapped(link.message.segments))))
            link = link.parent
        step.before = link.extend(reversed(later))
        return step
