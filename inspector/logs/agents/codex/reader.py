"""Replay the rollouts of one log, and give a request for each call's usage."""

from collections.abc import Callable, Sequence
from math import inf

from msgspec import Raw
from msgspec.json import Decoder
from msgspec.structs import replace

from inspector.logs.agents.codex.context import Context, parse_compaction, parse_item
from inspector.logs.agents.codex.records import Compacted, Event, Line, Meta, TurnContext, UsageRecord, rollout_id
from inspector.logs.agents.codex.rollout import Call, Rollout
from inspector.logs.base import times
from inspector.tracker.dialects import count, field
from inspector.tracker.prompt import (
    DigestMemo,
    History,
    Json,
    Request,
    Source,
    StablePrefix,
    Usage,
    system_block,
    unlogged,
)

# Early versions number their turns, so a short id names no turn across threads.
_UNIQUE_ID_LENGTH = 16

_line = Decoder(Line).decode
_meta = Decoder(Meta).decode
_item = Decoder(Json).decode
_event = Decoder(Event).decode
_turn_context = Decoder(TurnContext).decode
_usage_record = Decoder(UsageRecord).decode
_compacted = Decoder(Compacted).decode

Handler = Callable[[Rollout, Raw, float | None], Request | None]


class CodexReader:
    def __init__(self, memo: DigestMemo) -> None:
        self._memo, self._prefix = memo, StablePrefix()
        self._files: dict[str, Rollout] = {}
        self._rollouts: dict[str, Rollout] = {}
        self._turn_owners: dict[str, str] = {}
        self._counted: set[object] = set()
        self._announced: dict[str, History] = {}
        """Each thread's latest compaction that a request was marked with."""
        self._models_with_writes: set[str] = set()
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
        rollout.add(parse_item(self._memo, _item(payload)), time)

    def _on_turn_context(self, rollout: Rollout, payload: Raw, time: float | None) -> None:
        turn, context = _turn_context(payload), rollout.context
        self._enter_turn(rollout, turn.turn_id)
        rollout.move_to(replace(context, model=turn.model or context.model, effort=turn.effort))

    def _on_compacted(self, rollout: Rollout, payload: Raw, time: float | None) -> None:
        record = _compacted(payload)
        items = parse_compaction(self._memo, record)
        rollout.start_over(rollout.context.compacted(items, keep_prompts=record.replacement_history is None), time)

    def _on_usage_record(self, rollout: Rollout, payload: Raw, time: float | None) -> Request | None:
        record = _usage_record(payload)
        usage = _usage(record.usage)
        rollout.has_usage_records = True
        call = rollout.close_call(time)
        if rollout.has_copied_lines and (record.thread_id != rollout.id if record.thread_id else rollout.is_copy(None)):
            return None
        if not call.context.model:
            # Second best: at a model switch, this record names the new model for a call to the old one.
            call = call._replace(context=replace(call.context, model=record.model or ""))
        return self._request(rollout, call, usage, record.response_id or (rollout.id, time, usage), record.response_id)

    def _on_event(self, rollout: Rollout, payload: Raw, time: float | None) -> Request | None:
        event = _event(payload)
        if event.type == "token_count" and event.info is not None:
            return self._on_count(rollout, event.info, time)
        if event.type in ("task_started", "turn_started"):
            self._enter_turn(rollout, event.turn_id)
            rollout.start_over(rollout.context, time)
        elif event.type == "thread_rolled_back":
            rollout.start_over(rollout.context.rolled_back(event.num_turns or 0), time)
        elif event.type == "thread_name_updated" and not rollout.is_copy(time):
            self._name(rollout, event.thread_name)
        return None

    def _on_count(self, rollout: Rollout, info: Json, time: float | None) -> Request | None:
        """Counts are repeated whenever rate limits are, so only one that moves the running total is a call."""
        usage, running = _usage(info.get("last_token_usage")), info.get("total_token_usage")
        total = (_usage(running), field(running, "output_tokens")) if running else usage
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
        if title:
            segment = self._memo.segment("messages", "user", "title", str(title).encode())
            rollout.thread = replace(rollout.thread, title=segment)

    def _enter_turn(self, rollout: Rollout, turn_id: object) -> None:
        if isinstance(turn_id, str):
            owner = self._turn_owners.setdefault(turn_id, rollout.id)
            rollout.enter_turn(turn_id, seen_elsewhere=owner != rollout.id and len(turn_id) >= _UNIQUE_ID_LENGTH)

    def _request(
        self, rollout: Rollout, call: Call, usage: Usage, identity: object, response_id: str | None = None
    ) -> Request | None:
        if not usage.prompt or identity in self._counted:
            return None
        self._counted.add(identity)
        context, meta, thread = call.context, rollout.meta or Meta(), rollout.thread
        compacted = context.compaction is not None and context.compaction is not self._announced.get(thread.id)
        if context.compaction is not None:
            self._announced[thread.id] = context.compaction
        if usage.write:
            self._models_with_writes.add(context.model)
        # Codex logs a zero for models that report no writes.
        write = usage.write if context.model in self._models_with_writes else None
        system, effort = context.system or rollout.instructions, context.request_effort
        return Request(
            head=self._prefix.build([context.tools] if context.tools else None, [system] if system else None),
            history=context.history,
            model=context.model,
            time=call.time,
            usage=replace(usage, write=write, summed=call.hosted),
            id=response_id,
            source=self._source,
            thread=thread,
            markers_logged=False,
            settings=(("effort", effort),) if effort else (),
            provider=meta.model_provider or "",
            cache_key=meta.session_id or rollout.id,
            recorded_edit="compaction" if compacted else None,
        )


def _usage(counts: object) -> Usage:
    """The input count includes what was read and written."""
    prompt = count(counts, "input_tokens") or 0
    return Usage(prompt, count(counts, "cached_input_tokens"), count(counts, "cache_write_input_tokens"))
