"""Replay the events of Copilot's sessions, and give a request for each call."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import replace

from inspector.logs.agents.common import Call, ThreadReader, ThreadState, side_thread, text_message, title_segment
from inspector.logs.agents.copilot_cli import events
from inspector.logs.agents.copilot_cli.database import ROW_EVENT, SESSION_EVENT
from inspector.logs.agents.copilot_cli.events import Data, Event
from inspector.logs.agents.copilot_cli.stored_calls import StoredCall, StoredCalls
from inspector.logs.base import times
from inspector.tracker.prompt import (
    AgentEvent,
    DigestMemo,
    Message,
    MessageBuilder,
    Request,
    Source,
    StablePrefix,
    Thread,
    system_block,
)

_AGENT = "Copilot CLI"
# A rewind may keep these events although they came after the calls that it took out.
_MAY_FOLLOW_REWOUND_CALLS = ("session.resume", "session.shutdown", "session.info", "session.model_change")
_CONVERSATION_CALLS = (None, "conversation-agent", "conversation-subagent", "conversation-user")


class _Agent(ThreadState):
    """The main agent of a file, or one of its subagents."""

    def __init__(self, thread: Thread, session: str) -> None:
        super().__init__(thread)
        self.session = session
        """The one whose file this is. While a fork's copies are read, `thread` is that of its origin."""
        self.subagents: dict[str, _Agent] = {}
        self.model = ""
        self.tool_tokens: object = None
        self.unreported_since: float | None = None
        """The start of a call for which no usage has come."""
        self.summarised: set[Hashable] | None = None
        """The messages that there were when the compaction now running began."""
        self.summary_id: str | None = None
        self.kept_until = 0.0
        """The time of the latest message or call. What a rewind took out of the file came after it."""
        self.cleared_by = ""


class _Step(NamedTuple):
    """One event, with the agent that it is about."""

    agent: _Agent
    subagent: str | None
    id: Hashable
    data: Data
    time: float | None
    source: Source


class CopilotReader(ThreadReader[_Agent]):
    """Each type of event that matters has a method, which `_handlers` names."""

    def __init__(self, memo: DigestMemo) -> None:
        super().__init__(memo)
        self.outdated = False
        self._prefix = StablePrefix()
        self._stored: defaultdict[str, StoredCalls] = defaultdict(StoredCalls)
        self._handlers: dict[str, Callable[[_Step], list[Request] | None]] = {
            "session.start": self._on_start,
            "session.resume": self._on_resume,
            "session.shutdown": self._on_shutdown,
            "session.info": self._on_info,
            "session.error": self._on_error,
            "session.model_change": self._on_setting,
            "session.mode_changed": self._on_setting,
            "session.title_changed": self._on_setting,
            "subagent.started": self._on_setting,
            "session.context_cleared": self._on_cleared,
            "session.truncation": self._on_truncation,
            "session.compaction_start": self._on_compaction_start,
            "model.model_call_success": self._on_summary_written,
            "session.compaction_complete": self._on_compaction,
            "session.usage_record": self._on_usage,
            "system.message": self._on_system_prompt,
            "system.notification": self._on_notice,
            "skill.invoked": self._on_notice,
            "user.message": self._on_prompt,
            "assistant.turn_start": self._on_turn_start,
            "assistant.message": self._on_reply,
            "tool.execution_complete": self._on_result,
            "abort": self._on_abort,
        }

    def read(self, data: bytes, source: Source) -> list[Request]:
        event = events.decode(data)
        if event.type in (SESSION_EVENT, ROW_EVENT):
            self._store(event, source)
        if (handler := self._handlers.get(event.type)) is None:
            return []
        fields, time = events.decode_data(event.data), times.seconds(event.timestamp)
        subagent = event.agentId or fields.parentToolCallId
        agent = self._agent(source.path, subagent)
        found = handler(_Step(agent, subagent, event.id or source, fields, time, source))
        if event.type not in _MAY_FOLLOW_REWOUND_CALLS:
            self.states[source.path].kept_until = time or 0
        return found or []

    def finish(self, stream_id: str, settled: bool) -> Iterable[Request]:
        """Nothing is held back, but a row that comes after its reply makes the log `outdated`."""
        return ()

    def _agent(self, path: str, subagent: str | None) -> _Agent:
        if (main := self.states.get(path)) is None:
            session = PurePath(path).parent.name
            main = self.states[path] = _Agent(Thread(f"copilot {session}", _AGENT), session)
        if subagent is None:
            return main
        if subagent not in main.subagents:
            main.subagents[subagent] = _Agent(side_thread(self.memo, main.thread, subagent, None), main.session)
        return main.subagents[subagent]

    def _store(self, event: Event, source: Source) -> None:
        row, end = events.decode_data(event.data), times.seconds(event.timestamp) or 0
        stored = self._stored[row.sessionId or ""]
        if (counts := row.usage) is None:
            stored.title = title_segment(self.memo, row.title)
            return
        subagent = event.agentId or row.parentToolCallId
        call = events.call_of(counts, end, subagent, source)
        stored.add(StoredCall(end, subagent, row.parentToolCallId, counts.get("initiator") == "compaction", call))
        self.outdated = self.outdated or end < stored.wanted_until

    def _on_start(self, step: _Step) -> None:
        agent, data = step.agent, step.data
        agent.session = data.sessionId or agent.session
        agent.model = data.selectedModel or ""
        agent.thread = Thread(
            id=f"copilot {agent.session}",
            agent=_AGENT,
            project=(data.context and data.context.cwd) or "",
            title=self._stored[agent.session].title,
            version=data.copilotVersion or "",
        )

    def _on_resume(self, step: _Step) -> None:
        step.agent.events.append(AgentEvent("restart"))
        step.agent.activity = "waiting"

    def _on_shutdown(self, step: _Step) -> None:
        step.agent.activity = "ended"

    def _on_abort(self, step: _Step) -> None:
        step.agent.activity = "waiting"

    def _on_setting(self, step: _Step) -> None:
        agent, data = step.agent, step.data
        agent.model = data.newModel or agent.model
        if data.newMode:
            agent.events.append(AgentEvent("mode_changed", data.newMode))
        if title := title_segment(self.memo, data.title or (step.subagent and data.agentDescription)):
            agent.thread = replace(agent.thread, title=title)

    def _on_system_prompt(self, step: _Step) -> None:
        if step.data.role == "developer":
            step.agent.messages.put(step.id, text_message(self.memo, step.data.content or "", "developer"))
        else:
            step.agent.head = self._prefix.build(None, [system_block(self.memo, step.data.content or "")])

    def _on_notice(self, step: _Step) -> None:
        step.agent.messages.put(step.id, text_message(self.memo, step.data.content or ""))

    def _on_prompt(self, step: _Step) -> None:
        step.agent.add(step.id, events.prompt_of(self.memo, step.data))

    def _on_result(self, step: _Step) -> None:
        step.agent.add(step.id, events.result_of(self.memo, step.data))

    def _on_turn_start(self, step: _Step) -> None:
        step.agent.unreported_since = step.time or 0

    def _on_usage(self, step: _Step) -> list[Request]:
        agent, counts = step.agent, step.data.usage or {}
        call = events.call_of(counts, step.time, step.subagent, step.source)
        purpose = counts.get("interactionType")
        if purpose not in _CONVERSATION_CALLS:
            return self.side_requests(agent, call, str(purpose).removeprefix("conversation-"))
        if step.subagent is None:
            session = (counts.get("accounting") or {}).get("sourceSessionId") or agent.session
            agent.thread = replace(agent.thread, id=f"copilot {session}{agent.cleared_by}")
        tool_tokens = counts.get("toolTokenCount")
        if agent.tool_tokens not in (None, tool_tokens) and call.model == agent.model:
            agent.events.append(AgentEvent("tools_changed"))
        agent.tool_tokens = tool_tokens
        agent.model = call.model
        agent.unreported_since = None
        return self.requests(agent, call)

    def _on_reply(self, step: _Step) -> list[Request]:
        agent, data = step.agent, step.data
        reply = events.reply_of(self.memo, data)
        found = []
        if (start := agent.unreported_since) is not None:
            agent.unreported_since = None
            call = self._stored[agent.session].take_for_reply(step.subagent, start, step.time or 0)
            if call is None:
                call = Call(
                    identity=step.id, source=step.source, model=data.model or agent.model, time=start, usage=None
                )
            call = replace(call, identity=step.id, source=step.source, id=data.apiCallId or data.messageId)
            found = self.requests(agent, call)
        agent.add(step.id, reply)
        return found

    def _on_error(self, step: _Step) -> list[Request]:
        agent, status = step.agent, step.data.statusCode
        agent.activity = "waiting"
        if status is None:
            return []
        start = agent.unreported_since or step.time
        call = Call(
            identity=step.id, source=step.source, model=agent.model, time=start, usage=None, failed=True, status=status
        )
        return self.requests(agent, call)

    def _on_compaction_start(self, step: _Step) -> None:
        step.agent.summarised = set(step.agent.messages.ids)
        step.agent.summary_id = None

    def _on_summary_written(self, step: _Step) -> None:
        step.agent.summary_id = step.data.modelCall.api_id if step.data.modelCall else None

    def _on_compaction(self, step: _Step) -> list[Request]:
        """The summary is written in the background, and the messages that came meanwhile are kept."""
        agent, data = step.agent, step.data
        call = events.call_of(data.compactionTokensUsed or {}, step.time, step.subagent, step.source)
        call = replace(call, id=agent.summary_id, model=call.model or agent.model)
        if data.success:
            newer = [each for each in agent.messages.ids if agent.summarised and each not in agent.summarised]
            agent.compact(step.id, text_message(self.memo, data.summaryContent or "", kind="compaction"), kept=newer)
        agent.summarised = None
        return self.side_requests(agent, call, "compaction")

    def _on_truncation(self, step: _Step) -> None:
        """Which messages went is not logged."""
        step.agent.recorded_edit = step.agent.recorded_edit or "rewrite"

    def _on_cleared(self, step: _Step) -> None:
        agent = step.agent
        agent.messages.keep(())
        agent.cleared_by = f" {step.id}"
        agent.thread = replace(agent.thread, id=agent.thread.id + agent.cleared_by, title=None, forked_from=None)
        agent.last_caller = None

    def _on_info(self, step: _Step) -> list[Request]:
        """A rewind cuts the file, so its calls come from the database, and stand-ins for their messages."""
        if step.data.infoType != "rewind":
            return []
        main = step.agent
        kept = main.messages.ids
        found = []
        was_compacted = False
        for stored in self._stored[main.session].between(main.kept_until, step.time or 0):
            was_compacted = was_compacted or (stored.is_summary and not self.is_counted(stored.call.identity))
            if stored.subagent or was_compacted:
                found += self.side_requests(main, stored.call, "rewound call")
            elif not self.is_counted(stored.call.identity):
                main.messages.put(stored.call.identity, self._stand_in(stored))
                found += self.requests(main, stored.call)
        main.messages.keep(kept)
        return found

    def _stand_in(self, stored: StoredCall) -> Message:
        builder = MessageBuilder(self.memo, "user")
        builder.text("(rewound, and no longer in the log)", label=str(stored.end), kind="rewound")
        return builder.done()
