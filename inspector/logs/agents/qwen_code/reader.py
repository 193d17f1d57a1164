"""Follow Qwen Code's tree of records, and give a request for each call that its telemetry reports."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter

from msgspec.structs import replace

from inspector.logs.agents.common import Call, ThreadReader, ThreadState, side_thread, title_segment
from inspector.logs.agents.qwen_code import records
from inspector.logs.agents.qwen_code.records import ApiEvent, Record
from inspector.logs.base import times
from inspector.tracker.prompt import DigestMemo, History, Message, Request, Source, Thread, unlogged

_PAYLOADS_READ = ("ui_telemetry", "chat_compression", "custom_title")
# These name an API's shape, which any provider may have.
_PROTOCOLS = ("openai", "openai-responses", "anthropic")


class _Transcript(ThreadState):
    """One file: a session's, or a subagent's."""

    def __init__(self, thread: Thread) -> None:
        super().__init__(thread)
        self.history = History()
        """As of the latest record."""
        self.histories: dict[str, History] = {}
        """As of each record, by its uuid."""
        self.inputs: list[tuple[float, History]] = []
        """In a subagent's: the history after each prompt or result, with its time."""
        self.reply_is_reported = False
        """The telemetry of the next reply has been read."""


class QwenReader(ThreadReader[_Transcript]):
    """A session's file has the telemetry of its subagents' calls too, and their own files have the messages."""

    def __init__(self, memo: DigestMemo) -> None:
        super().__init__(memo)
        self._subagents: dict[str, _Transcript] = {}

    def read(self, data: bytes, source: Source) -> list[Request]:
        record = records.decode(data)
        payload = records.decode_payload(record.systemPayload if record.subtype in _PAYLOADS_READ else b"{}")
        time = times.seconds(record.timestamp)
        transcript = self._transcript_of(record, source.path)
        if record.parentUuid is None:
            transcript.history = History()
        elif record.parentUuid in transcript.histories:
            # A parent that is missing was on a damaged line, and is no sign of a branch.
            transcript.history = transcript.histories[record.parentUuid]

        found = []
        if record.message is not None and record.subtype != "realtime_message":
            found = self._on_message(transcript, record, record.message, time, source)
        elif payload.uiEvent is not None:
            found = self._on_event(transcript, payload.uiEvent, record, time, source)
        elif payload.compressedHistory is not None:
            self._on_compression(transcript, payload.compressedHistory)
        elif payload.customTitle:
            transcript.thread = replace(transcript.thread, title=title_segment(self.memo, payload.customTitle))
        elif record.subtype == "rewind":
            transcript.recorded_edit = None
        if record.uuid:
            transcript.histories[record.uuid] = transcript.history
        return found

    def _transcript_of(self, record: Record, path: str) -> _Transcript:
        """A fork's copies belong to the session that they came from."""
        session = (record.forkedFrom and record.forkedFrom.sessionId) or record.sessionId
        transcript = self.states.get(path)
        if transcript is None:
            transcript = _Transcript(Thread(f"qwen {session or path}", "Qwen Code"))
            if record.agentId:
                transcript = self._subagent(transcript.thread, record.agentId)
            self.states[path] = transcript
        thread = transcript.thread
        transcript.thread = replace(
            thread,
            id=f"qwen {session}" if session and thread.parent is None else thread.id,
            version=record.version or thread.version,
            project=thread.project or record.cwd or "",
        )
        return transcript

    def _subagent(self, main: Thread, agent_id: str) -> _Transcript:
        thread = side_thread(self.memo, main, agent_id, None)
        return self._subagents.setdefault(thread.id, _Transcript(thread))

    def _on_message(
        self, transcript: _Transcript, record: Record, content: records.Content, time: float | None, source: Source
    ) -> list[Request]:
        is_typed = record.type == "user" and record.provenance in (None, "real_user")
        message = records.message_of(self.memo, content, injected=record.type != "assistant" and not is_typed)
        usage = records.usage_of(record.usageMetadata)
        found = []
        if record.type == "assistant":
            if usage and not transcript.reply_is_reported and not record.agentId:
                call = Call(
                    # If the telemetry was on a damaged line, a fork may have a copy of it.
                    identity=(record.parentUuid or record.uuid, usage.prompt),
                    source=source,
                    model=record.model or "",
                    time=time,
                    usage=usage,
                    id=record.uuid,
                )
                found = self.requests(transcript, call, transcript.history)
            transcript.reply_is_reported = transcript.reply_is_reported and usage is None
        if message.segments:
            transcript.history = transcript.history.add(message)
            transcript.note(message)
        if record.agentId and record.type != "assistant":
            transcript.inputs.append((time or 0, transcript.history))
        return found

    def _on_compression(self, transcript: _Transcript, history: list[records.Content]) -> None:
        messages = records.compressed_messages(self.memo, history)
        # `/compress-fast` only prunes, and so keeps the opening that a summary replaces.
        opening = next(_own_digests(transcript.history.messages()), b"")
        if opening not in _own_digests(messages):
            transcript.recorded_edit = "compaction"
        transcript.history = History().extend(messages)

    def _on_event(
        self, transcript: _Transcript, event: ApiEvent, record: Record, end: float | None, source: Source
    ) -> list[Request]:
        failed = event.name.endswith("api_error")
        usage = event.usage
        if not failed and not event.name.endswith("api_response"):
            return []
        seconds = max(event.duration_ms or 0, 0) / 1000
        call = Call(
            identity=(record.uuid or source, usage and usage.prompt),
            source=source,
            model=event.model or "",
            time=end and max(end - seconds, 0),
            usage=usage,
            id=event.response_id or record.uuid,
            provider="" if event.auth_type in _PROTOCOLS else event.auth_type or "",
            failed=failed,
            status=event.status_code if failed and isinstance(event.status_code, int) else None,
        )
        if event.subagent and not event.is_summary:
            # The middle of the call is clear of both the records before it and those after.
            return self._on_subagent_call(transcript, event, call, (end or 0) - seconds / 2)
        if not event.subagent:
            transcript.reply_is_reported = not failed
        if event.is_summary:
            return self.side_requests(transcript, call, "compaction")
        if _is_side_query(transcript, call):
            return self.side_requests(transcript, call, "side query")
        return self.requests(transcript, call, transcript.history)

    def _on_subagent_call(self, main: _Transcript, event: ApiEvent, call: Call, during: float) -> list[Request]:
        subagent = self._subagent(main.thread, event.subagent or "")
        if title := title_segment(self.memo, event.subagent_task_name or event.subagent_name):
            subagent.thread = replace(subagent.thread, title=title)
        if known := bisect_right(subagent.inputs, during, key=itemgetter(0)):
            return self.requests(subagent, call, subagent.inputs[known - 1][1])
        # Some subagents leave no file.
        subagent.add(call.identity, unlogged(self.memo, "user", call.id or ""))
        return self.requests(subagent, call)


def _is_side_query(transcript: _Transcript, call: Call) -> bool:
    """Some, such as the check of who speaks next, carry the turn's prompt id. They follow a reply, and are smaller."""
    history = transcript.history
    follows_reply = history.parent is not None and history.message.segments[-1].role == "assistant"
    is_smaller = call.usage is not None and call.usage.prompt < transcript.last_prompt
    return follows_reply and is_smaller and transcript.recorded_edit is None


def _own_digests(messages: list[Message]) -> Iterator[bytes]:
    return (segment.digest for message in messages for segment in message.segments if not segment.boilerplate)
