"""One rollout file: its thread, its context as it grows, and the call that is under way."""

from bisect import bisect_left
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from inspector.logs.agents.codex.context import Context, Item
from inspector.logs.agents.codex.records import AGENT, Meta, TurnContext, minted, thread_name
from inspector.tracker.prompt import Activity, AgentEvent, History, Message, Thread

# A parent's lines are copied in one go, and stamped with the time of the copy or with their own.
_COPY_SECONDS = 1


class Call(NamedTuple):
    """A call whose output has begun, with what it was sent."""

    context: Context
    time: float | None
    hosted: bool = False
    """The provider ran a tool of its own, and so read the prompt more than once."""


class Rollout:
    """The state of one file, as of the last line read."""

    def __init__(self, name: str) -> None:
        self.id = name
        self.meta: Meta | None = None
        self.thread = Thread(thread_name(name), AGENT)
        self.instructions: Message | None = None
        self.context = Context(History())
        self.base: Rollout | None = None
        self.ordinal = -1
        self.ready: float | None = None
        """When the next call's input was complete. Codex logs no better time for its start."""
        self.call: Call | None = None
        """Set by the model's first output, and closed by its usage."""
        self.turn: TurnContext | None = None
        self.events: tuple[AgentEvent, ...] = ()
        """Since the last call."""
        self.activity: Activity = "waiting"
        self.has_calls = False
        self.has_usage_records = False
        self.has_copied_lines = False
        self._opened: float | None = None
        self._turn_is_copied: bool | None = None
        self._answering = False
        self._contexts: list[tuple[int, Context]] = []

    def open(self, meta: Meta, time: float | None) -> None:
        self.meta = meta
        self.id = meta.id or self.id
        self._opened = time
        self.has_copied_lines = bool(meta.forked_from_id) and meta.history_base is None
        parent = meta.parent or (meta.forked_from_id if meta.is_subagent else None)
        forked_from = None if meta.is_subagent else meta.forked_from_id
        self.thread = Thread(
            id=thread_name(self.id),
            agent=AGENT,
            project=meta.cwd or "",
            version=meta.cli_version or "",
            parent=parent and thread_name(parent),
            forked_from=forked_from and thread_name(forked_from),
        )

    def move_to(self, context: Context) -> None:
        self.context = context
        self._contexts.append((self.ordinal, context))

    def context_before(self, ordinal: float) -> Context | None:
        """For a revert or a fork that is cut there."""
        rollout: Rollout | None = self
        while rollout is not None:
            if index := bisect_left(rollout._contexts, ordinal, key=itemgetter(0)):
                return rollout._contexts[index - 1][1]
            rollout = rollout.base
        return None

    def add(self, item: Item, time: float | None) -> None:
        if not item.is_output:
            self._answering = False
            self.ready = time or self.ready
        elif self.call is None or not self._answering:
            # An interrupted call has output and no usage, so output that follows input always starts a new one.
            self._answering = True
            self.call = Call(self.context, self.ready or time)
        if self.call is not None and item.is_hosted_call:
            self.call = self.call._replace(hosted=True)
        self.move_to(self.context.add(item))

    def start_over(self, context: Context, time: float | None) -> None:
        """Leave behind any call that never got its usage."""
        self.call = None
        self.ready = time or self.ready
        self.move_to(context)

    def close_call(self, time: float | None) -> Call:
        call = self.call or Call(self.context, self.ready or time)
        self.start_over(replace(self.context, compaction=None, sent_effort=call.context.request_effort), time)
        return call

    def enter_turn(self, turn_id: str, seen_elsewhere: bool) -> None:
        """A turn that another thread has too, or that is older than this thread, was copied."""
        turn, thread = minted(turn_id), minted(self.id)
        if seen_elsewhere:
            self._turn_is_copied = True
        else:
            self._turn_is_copied = turn < thread if turn and thread else None

    def is_copy(self, time: float | None) -> bool:
        """Whether the current line is a parent's. Lineage decides where there is any, and otherwise time."""
        if not self.has_copied_lines or self.meta is None:
            return False
        if self._turn_is_copied is not None:
            return self._turn_is_copied
        if self.meta.subagent_history_start_ordinal is not None:
            return self.ordinal < self.meta.subagent_history_start_ordinal
        return time is not None and self._opened is not None and time <= self._opened + _COPY_SECONDS
