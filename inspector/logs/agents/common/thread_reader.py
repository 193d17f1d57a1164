"""The part of a reader that turns an agent's calls into requests, whatever its records look like."""

from collections.abc import Hashable, Iterable
from typing import Generic, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from inspector.logs.agents.common.calls import ZeroWrites
from inspector.logs.agents.common.message_list import MessageList
from inspector.logs.agents.common.messages import text_message
from inspector.logs.agents.common.side_calls import side_call
from inspector.tracker.prompt import (
    NOT_LOGGED,
    Activity,
    AgentEvent,
    DigestMemo,
    Head,
    History,
    Message,
    Request,
    Source,
    Thread,
    Usage,
)


class Call(Struct, kw_only=True, gc=False):
    """What a log says of one model call, apart from its prompt."""

    identity: Hashable
    """The same in every copy of the call, and in no other call."""
    source: Source
    model: str
    time: float | None
    usage: Usage | None
    id: str | None = None
    provider: str = ""
    effort: str | None = None
    failed: bool = False
    status: int | None = None


class ThreadState:
    """One conversation, as of the record being read."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.head: Head = NOT_LOGGED
        self.messages = MessageList()
        self.activity: Activity = "waiting"
        self.events: list[AgentEvent] = []
        self.recorded_edit: Literal["compaction", "rewrite"] | None = None
        """This and `events` are what happened since the last answered call."""
        self.last_caller: str | None = None
        """The thread that made that call. It is another, where a fork opens with copies."""
        self.last_prompt = 0
        """Its size in tokens."""
        self.latest_time: float | None = None
        """Of the latest message, for the agents that need `start_of`."""
        self._mode: str | None = None

    def start_of(self, reply_end: float | None) -> float | None:
        """When a call began whose reply is stamped only at its end: at the message before it."""
        return min(self.latest_time, reply_end) if self.latest_time and reply_end else reply_end

    def compact(self, entry_id: Hashable, *summary: Message, kept: Iterable[Hashable] = ()) -> None:
        """Replace all but the `kept` entries by a summary, which comes first."""
        ids = [entry_id, *kept]
        self.messages.put(entry_id, *summary)
        self.messages.keep(ids)
        self.recorded_edit = "compaction"

    def compact_unlogged(self, memo: DigestMemo) -> None:
        """The same, where the log shows neither the summary nor what was kept, which is at least the newest entry."""
        summary = text_message(memo, f"(a summary, not logged, of {self.last_prompt} tokens)", kind="compaction")
        self.compact(summary, summary, kept=[self.messages.last_id])

    def set_mode(self, mode: str | None) -> None:
        """Such as planning or building. Each has tools and a system prompt of its own, which the log does not hold."""
        if mode and self._mode not in (None, mode):
            self.events.append(AgentEvent("mode_changed", mode))
        self._mode = mode or self._mode

    def add(self, entry_id: Hashable, *messages: Message) -> None:
        self.messages.put(entry_id, *messages)
        if messages:
            self.note(messages[-1])

    def note(self, newest: Message) -> None:
        """Take from the newest message what the agent is doing, and from the first prompt a title."""
        if not (segments := newest.segments):
            return
        is_final_reply = segments[-1].role == "assistant" and all(each.kind != "tool_use" for each in segments)
        self.activity = "waiting" if is_final_reply else "working"
        if self.thread.title is None and (prompt := next((each for each in segments if each.is_prompt), None)):
            self.thread = replace(self.thread, title=prompt)


State = TypeVar("State", bound=ThreadState)


class ThreadReader(Generic[State]):
    """Counts each call once, in the first thread that holds it, and tells a fork by the copies that it opens with."""

    def __init__(self, memo: DigestMemo) -> None:
        self.memo = memo
        self.states: dict[str, State] = {}
        self._callers: dict[Hashable, str] = {}
        self._writes = ZeroWrites()

    def sessions(self) -> Iterable[tuple[Thread, Activity]]:
        return [(state.thread, state.activity) for state in self.states.values() if state.thread.parent is None]

    def is_counted(self, identity: Hashable) -> bool:
        return identity in self._callers

    def requests(self, state: ThreadState, call: Call, history: History | None = None) -> list[Request]:
        """The request that sent the state's messages, or else `history`; none if the call has been counted."""
        found = [] if self.is_counted(call.identity) else [self._request(state, call, history)]
        caller = self._callers.setdefault(call.identity, state.thread.id)
        if call.failed:
            state.activity = "waiting"
        else:
            state.last_caller = caller
            state.last_prompt = call.usage.prompt if call.usage else 0
            state.recorded_edit = None
            state.events.clear()
        return found

    def side_requests(self, state: ThreadState, call: Call, purpose: str) -> list[Request]:
        """The same, for a call beside the conversation, of which only the usage is known."""
        if call.usage is None or self.is_counted(call.identity):
            return []
        self._callers[call.identity] = state.thread.id
        request = side_call(
            self.memo,
            state.thread,
            f"{purpose} {call.id or call.time or call.source.line}",
            purpose=purpose,
            model=call.model,
            usage=self._writes.checked(call.usage, call.model),
            time=call.time,
            source=call.source,
            provider=call.provider,
            response_id=call.id,
        )
        return [request]

    def _request(self, state: ThreadState, call: Call, history: History | None) -> Request:
        if state.last_caller not in (None, state.thread.id):
            state.thread = replace(state.thread, forked_from=state.last_caller)
        return Request(
            head=state.head,
            history=state.messages.history if history is None else history,
            model=call.model,
            time=call.time,
            usage=call.usage and self._writes.checked(call.usage, call.model),
            id=call.id,
            source=call.source,
            thread=state.thread,
            markers_logged=False,
            settings=(("effort", call.effort),) if call.effort else (),
            status=call.status,
            errored=call.failed,
            provider=call.provider,
            recorded_edit=state.recorded_edit,
            events=tuple(state.events),
        )
