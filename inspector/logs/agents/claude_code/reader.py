"""Turn a transcript's lines into requests: exactly where the requests are logged, and from the tree elsewhere."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import convert
from msgspec.json import decode
from msgspec.structs import replace

from inspector.logs.agents.claude_code import segments
from inspector.logs.agents.claude_code.api_requests import ExactRequests, logs_requests
from inspector.logs.agents.claude_code.context import Lane, Step
from inspector.logs.agents.claude_code.record_tree import RecordTree
from inspector.logs.agents.claude_code.records import (
    ApiRequest,
    Blob,
    ModelCall,
    Notice,
    Payload,
    Row,
    ShapeRecord,
    counts_of,
    row_of,
)
from inspector.logs.agents.claude_code.threads import Threads
from inspector.logs.base import times
from inspector.tracker.dialects import anthropic, field, settings_of
from inspector.tracker.prompt import NOT_LOGGED, Diagnosis, DigestMemo, Request, Settings, Source, Usage

_LOCAL_NOTICE = "<synthetic>"


class TranscriptReader:
    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._tree = RecordTree()
        self._threads = Threads(memo)
        self._exact = ExactRequests(memo)
        self._exact_files: set[str] = set()
        self._counted: dict[str, Lane] = {}
        self._pending: dict[str | None, Request] = {}
        self._last_sent: dict[str, str] = {}
        self._served_models: dict[str, str] = {}
        self._side_calls: dict[Lane, Request] = {}

    def read(self, line: bytes, source: Source) -> Sequence[Request]:
        row, path = row_of(line), source.path
        kind = row.type
        if kind == "assistant" and row.message is not None and row.message.model != _LOCAL_NOTICE:
            return self._assistant(row, row.message, source)
        if row.uuid is None:
            return self._outside_tree(row, line, source)
        if row.uuid in self._tree.steps:
            self._tree.copied(row, path)
        elif kind == "user":
            self._user(row, path)
        elif kind == "attachment":
            return self._attachment(row, source)
        elif kind == "system" or kind == "assistant":
            return self._notice(row, line, path)
        else:
            self._tree.passed(row, path)
        return ()

    def _user(self, row: Row, path: str) -> None:
        time = times.seconds(row.timestamp)
        if (message := segments.heard(self._memo, row)) is None:
            self._tree.passed(row, path)
            return
        self._tree.heard(row, path, message, time)
        if row.message is not None and (path in self._exact_files or logs_requests(row.version)):
            self._exact.hashes.heard(path, row.message.content, message)

    def _assistant(self, row: Row, payload: Payload, source: Source) -> Sequence[Request]:
        tree, path = self._tree, source.path
        call = payload.id or row.requestId or row.uuid or str(source)
        counted_in = self._counted.get(call)
        counts = None if counted_in else counts_of(payload.usage)
        usage = counts.usage() if counts else None
        if row.uuid in tree.steps:
            tree.copied(row, path)
            if usage is None:
                return self._settle(row.requestRef)
            step = tree.reply(row, path, call, usage)
        else:
            message = segments.said(self._memo, payload.content)
            step = tree.reply(row, path, call, usage)
            tree.said(row, step, message)
            if path in self._exact_files or logs_requests(row.version):
                self._exact.hashes.said(path, call, payload.content, message)
        if usage is None or counts is None:
            if counted_in and counted_in.path != path:
                step.lane.origin, step.edit = counted_in, None
            return self._settle(row.requestRef) if self._pending and payload.stop_reason else ()
        return (self._call(row, payload, source, step, call, usage, counts.speed),)

    def _call(
        self, row: Row, payload: Payload, source: Source, step: Step, call: str, usage: Usage, speed: str | None
    ) -> Request:
        time, edit = step.time or times.seconds(row.timestamp), step.edit
        self._counted[call], step.time, step.edit = step.lane, None, None
        diagnosis = _diagnosis(payload) if payload.diagnostics or payload.context_management else None
        if self._pending and (sent := self._pending.pop(row.requestRef, None)):
            model = self._served_models[sent.model] = payload.model or sent.model
            return replace(sent, pending=False, model=model, usage=usage, id=call, diagnosis=diagnosis)
        return Request(
            NOT_LOGGED,
            step.before,
            payload.model or "",
            time,
            usage,
            call,
            source,
            self._threads.of(step.lane, row),
            False,
            _settings(None if row.effort is None else str(row.effort), speed),
            recorded_edit=edit,
            diagnosis=diagnosis,
        )

    def _settle(self, reference: str | None, status: int | None = None) -> Sequence[Request]:
        """End the wait for a request that will get no usage."""
        sent = self._pending.pop(reference, None)
        return (replace(sent, pending=False, status=status),) if sent else ()

    def _attachment(self, row: Row, source: Source) -> Sequence[Request]:
        if row.agentId and field(row.attachment, "type") == "model_call":
            return self._side_call(row, convert(row.attachment, ModelCall), source)
        if (message := segments.heard(self._memo, row)) is None:
            self._tree.passed(row, source.path)
        else:
            # It is stamped with when its event happened, which says nothing of when it was sent.
            self._tree.heard(row, source.path, message, None)
        return ()

    def _side_call(self, row: Row, call: ModelCall, source: Source) -> Sequence[Request]:
        tree, time = self._tree, times.seconds(row.timestamp)
        if call.sent is not None:
            row.parentUuid = None
            tree.inherit(source.path, call.sent.follows)
        tree.passed(row, source.path)
        if (step := tree.steps.get(row.uuid)) is None:
            return ()
        lane = step.lane
        if call.sent is not None:
            # Its context is only approximate, so it is not compared with the exact request before it.
            lane.origin, lane.first_prompt = None, segments.title(self._memo, row)
            self._side_calls[lane] = Request(NOT_LOGGED, step.before, call.sent.model or "", time, markers_logged=False)
        if call.came is None or not (usage := call.came.usage and call.came.usage.usage()):
            return ()
        sent = self._side_calls.pop(lane, None) or Request(NOT_LOGGED, step.before, time=time, markers_logged=False)
        thread, name = self._threads.of(lane, row), call.came.requestId
        return (replace(sent, history=step.history(), usage=usage, id=name, source=source, thread=thread),)

    def _notice(self, row: Row, line: bytes, path: str) -> Sequence[Request]:
        if row.subtype == "compact_boundary":
            self._tree.compacted(row, path, decode(line, type=Notice))
        elif row.subtype == "microcompact_boundary":
            self._tree.microcompacted(row, path, segments.replacements(self._memo, decode(line, type=Notice)))
        elif row.subtype == "api_error" or row.type == "assistant":
            notice = decode(line, type=Notice)
            self._tree.passed(row, path)
            status = field(notice.error, "status") or notice.apiErrorStatus
            if isinstance(status, int) and status >= 400:
                return self._settle(row.requestRef or self._last_sent.get(path), status)
        else:
            self._tree.passed(row, path)
        return ()

    def _outside_tree(self, row: Row, line: bytes, source: Source) -> Sequence[Request]:
        kind, path = row.type or "", source.path
        if kind.startswith("api-request"):
            self._exact_files.add(path)
            if kind == "api-request":
                return self._sent(row, decode(line, type=ApiRequest), source)
            if kind == "api-request-blob":
                self._exact.hashes.blob(decode(line, type=Blob))
            elif kind == "api-request-shape":
                self._exact.shape(decode(line, type=ShapeRecord))
        elif kind == "ai-title" or kind == "custom-title":
            self._threads.retitle(row, path)
        elif kind == "content-replacement":
            results = segments.replacements(self._memo, decode(line, type=Notice))
            self._tree.lane(row, path).replacements.append(results)
        elif kind == "fork-context-ref":
            self._tree.inherit(path, decode(line, type=Notice).parentLastUuid)
        return ()

    def _sent(self, row: Row, record: ApiRequest, source: Source) -> Sequence[Request]:
        time = times.seconds(row.timestamp)
        if (request := self._exact.request(record, source.path)) is None:
            return ()
        lane = self._tree.lane(row, source.path)
        thread = self._threads.of_request(lane, row, record.querySource)
        in_lane = thread is lane.thread
        if in_lane:
            self._last_sent[source.path] = record.id
        request = self._pending[record.id] = replace(
            request,
            model=self._served_models.get(request.model, request.model),
            time=time,
            source=source,
            thread=thread,
            session=row.sessionId or "",
            recorded_edit=self._tree.latest(lane).edit if in_lane else None,
        )
        return (request,)


@lru_cache(64)
def _settings(effort: str | None, speed: str | None) -> Settings:
    return settings_of({"effort": effort, "speed": None if speed == "standard" else speed})


def _diagnosis(payload: Payload) -> Diagnosis | None:
    return anthropic.diagnosis({"diagnostics": payload.diagnostics, "context_management": payload.context_management})
