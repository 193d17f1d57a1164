"""Replay the rollouts of one log, and give a request for each call's usage."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from math import inf

from msgspec import Raw
from msgspec.json import Decoder
from msgspec.structs import replace

from inspector.logs.agents.codex.context import Context, editor_prompt_title, parse_compaction, parse_item
from inspector.logs.agents.codex.records import (
    Compacted,
    Event,
    Line,
    Meta,
    TurnContext,
    UsageRecord,
    paid_tier,
    rollout_id,
    usage_of,
)
from inspector.logs.agents.codex.rollout import Call, Rollout
from inspector.logs.agents.common import CompactionMarker, SeenCalls, ZeroWrites, title_segment
from inspector.logs.base import times
from inspector.tracker.dialects import field, settings_of
from inspector.tracker.prompt import (
    Activity,
    AgentEvent,
    DigestMemo,
    History,
    Json,
    Request,
    Source,
    StablePrefix,
    Thread,
    Usage,
    system_block,
    unlogged,
)

# Early versions number their turns, so a short id names no turn across threads.
_UNIQUE_ID_LENGTH = 16
_ACTIVITY_AFTER: dict[str, Activity] = {
    "task_started": "working",
    "turn_started": "working",
    "user_message": "working",
    "task_complete": "waiting",
    "turn_complete": "waiting",
    "turn_aborted": "waiting",
    "shutdown_complete": "ended",
}

_line = Decoder(Line).decode
_meta = Decoder(Meta).decode
_item = Decoder(Json).decode
_event = Decoder(Event).decode
_turn_context = Decoder(TurnContext).decode
_usage_record = Decoder(UsageRecord).decode
_compacted = Decoder(Compacted).decode

Handler = Callable[[Rollout, Raw, float | None], Request | None]


class CodexReader:
    """Reads a thread with its reverts, forks and subagents."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._prefix = StablePrefix()
        self._files: dict[str, Rollout] = {}
        self._rollouts: dict[str, Rollout] = {}
        self._turn_owners: dict[str, str] = {}
        self._seen = SeenCalls()
        self._compactions = CompactionMarker()
        self._writes = ZeroWrites()
        self._source = Source("", 0)
        self._handlers: dict[str | None, Handler] = {
            "session_meta": self._on_meta,
            "response_item": self._on_item,
            "turn_context": self._on_turn_context,
            "compacted": self._on_compacted,
            "token_usage_record": self._on_usage_record,
            "event_msg": self._on_event,
        }

    def read(self, line: bytes, source: Source) -> Sequence[Request]:
        record = _line(line)
        if (handler := self._handlers.get(record.type)) is None:
            return ()
        if (rollout := self._files.get(source.path)) is None:
            rollout = self._files[source.path] = Rollout(rollout_id(source.path) or source.path)
        rollout.ordinal = source.line - 1 if record.ordinal is None else record.ordinal
        self._source = source
        request = handler(rollout, record.payload, times.seconds(record.timestamp))
        return () if request is None else (request,)

    def sessions(self) -> Iterator[tuple[Thread, Activity]]:
        # A revert goes on in a new file, so a thread's last file holds.
        latest = {rollout.id: rollout for rollout in self._files.values() if rollout.thread.parent is None}
        return ((rollout.thread, rollout.activity) for rollout in latest.values())

    def close(self, stream_id: str) -> list[str]:
        """Free a subagent's history. Reverts and forks build only on main threads."""
        rollout = self._files.get(stream_id)
        if rollout is None or rollout.thread.parent is None:
            return []
        del self._files[stream_id]
        self._rollouts.pop(rollout_id(stream_id) or rollout.id, None)
        return [rollout.thread.id]

    def _on_meta(self, rollout: Rollout, payload: Raw, time: float | None) -> None:
        meta = _meta(payload)
        if rollout.meta is not None:
            rollout.has_copied_lines |= meta.id not in (None, rollout.id)
            return
        instructions = system_block(self._memo, meta.instructions) if meta.instructions else None
        rollout.open(meta, time)
        rollout.instructions = instructions
        self._name(rollout, meta.title)
        if (cut := meta.history_base) is not None:
            base = rollout.base = self._rollouts.get(cut.thread_id or "")
            context = base and base.context_before(cut.end_ordinal_exclusive or inf)
            missing = unlogged(self._memo, "assistant", f"{cut.thread_id} {cut.end_ordinal_exclusive}")
            rollout.move_to(context or Context(History().add(missing)))
        self._rollouts.setdefault(rollout_id(self._source.path) or rollout.id, rollout)

    def _on_item(self, rollout: Rollout, payload: Raw, time: float | None) -> None:
        item = parse_item(self._memo, _item(payload))
        rollout.add(item, time)
        if rollout.thread.title is None and not rollout.has_calls and not rollout.is_copy(time):
            rollout.thread = replace(rollout.thread, title=editor_prompt_title(self._memo, item))

    def _on_turn_context(self, rollout: Rollout, payload: Raw, time: float | None) -> None:
        turn = _turn_context(payload)
        self._enter_turn(rollout, turn.turn_id)
        if rollout.turn and (changed := turn.changed_since(rollout.turn)):
            rollout.events = (AgentEvent("turn_settings", " and ".join(changed)),)
        rollout.turn = turn
        context = replace(rollout.context, model=turn.model or rollout.context.model, effort=turn.effort)
        if turn.service_tier is not None:
            context = replace(context, service_tier=paid_tier(turn.service_tier))
        rollout.move_to(context)

    def _on_compacted(self, rollout: Rollout, payload: Raw, time: float | None) -> None:
        record = _compacted(payload)
        items = parse_compaction(self._memo, record)
        rollout.start_over(rollout.context.compacted(items, keep_prompts=record.replacement_history is None), time)

    def _on_usage_record(self, rollout: Rollout, payload: Raw, time: float | None) -> Request | None:
        record = _usage_record(payload)
        usage = usage_of(record.usage)
        rollout.has_usage_records = True
        call = rollout.close_call(time)
        is_another_threads = record.thread_id != rollout.id if record.thread_id else rollout.is_copy(None)
        if rollout.has_copied_lines and is_another_threads:
            return None
        if not call.context.model:
            # Second best: at a model switch, this record names the new model for a call to the old one.
            call = call._replace(context=replace(call.context, model=record.model or ""))
        identity = record.response_id or (rollout.id, time), usage
        return self._request(rollout, call, usage, identity, record.response_id)

    def _on_event(self, rollout: Rollout, payload: Raw, time: float | None) -> Request | None:
        event = _event(payload)
        if event.type == "token_count" and event.info is not None:
            return self._on_count(rollout, event.info, time)
        rollout.activity = _ACTIVITY_AFTER.get(str(event.type), rollout.activity)
        if event.type in ("task_started", "turn_started"):
            self._enter_turn(rollout, event.turn_id)
            rollout.start_over(rollout.context, time)
        elif event.type == "thread_rolled_back":
            rollout.start_over(rollout.context.rolled_back(event.num_turns or 0), time)
        elif event.type == "thread_settings_applied":
            tier = paid_tier(field(event.thread_settings, "service_tier"))
            provider = str(field(event.thread_settings, "model_provider_id") or "")
            rollout.move_to(replace(rollout.context, service_tier=tier, provider=provider))
        elif event.type == "thread_name_updated" and not rollout.is_copy(time):
            self._name(rollout, event.thread_name)
        return None

    def _on_count(self, rollout: Rollout, info: Json, time: float | None) -> Request | None:
        """Counts are repeated whenever rate limits are, so only one that moves the running total is a call."""
        usage = usage_of(info.get("last_token_usage"))
        total = usage_of(running) if (running := info.get("total_token_usage")) else usage
        before = rollout.context.total
        if total == before:
            return None
        rollout.move_to(replace(rollout.context, total=total))
        inherited = before is None and rollout.meta is not None and rollout.meta.history_base is not None
        if not usage.prompt or (rollout.call is None and (rollout.has_usage_records or inherited)):
            return None
        call = rollout.close_call(time)
        return None if rollout.is_copy(time) else self._request(rollout, call, usage, (rollout.id, time, total))

    def _name(self, rollout: Rollout, title: object) -> None:
        if segment := title_segment(self._memo, title):
            rollout.thread = replace(rollout.thread, title=segment)

    def _enter_turn(self, rollout: Rollout, turn_id: object) -> None:
        if isinstance(turn_id, str):
            owner = self._turn_owners.setdefault(turn_id, rollout.id)
            rollout.enter_turn(turn_id, seen_elsewhere=owner != rollout.id and len(turn_id) >= _UNIQUE_ID_LENGTH)

    def _request(
        self, rollout: Rollout, call: Call, usage: Usage, identity: Hashable, response_id: str | None = None
    ) -> Request | None:
        if not usage.prompt or not self._seen.is_new(identity):
            return None
        context = call.context
        meta = rollout.meta or Meta()
        system = context.system or rollout.instructions
        request = Request(
            head=self._prefix.build([context.tools] if context.tools else None, [system] if system else None),
            history=context.history,
            model=context.model,
            time=call.time,
            usage=self._writes.checked(replace(usage, summed=call.hosted), context.model),
            id=response_id,
            source=self._source,
            thread=rollout.thread,
            markers_logged=False,
            settings=settings_of({"effort": context.request_effort or None, "service_tier": context.service_tier}),
            provider=context.provider or meta.model_provider or "",
            cache_key=meta.session_id or rollout.id,
            recorded_edit=self._compactions.recorded_edit(rollout.thread.id, context.compaction),
            events=rollout.events,
        )
        rollout.events = ()
        rollout.has_calls = True
        return request
