"""Send each line of a transcript to the part that understands it."""

from collections.abc import Iterator, Sequence

from msgspec import ValidationError
from msgspec.json import decode

from inspector.logs.agents.claude_code import segments
from inspector.logs.agents.claude_code.api_requests import ExactRequests
from inspector.logs.agents.claude_code.calls import FileCalls
from inspector.logs.agents.claude_code.model_calls import ModelCalls
from inspector.logs.agents.claude_code.records import (
    ApiRequest,
    Blob,
    Notice,
    Row,
    ShapeRecord,
    row_of,
    well_formed_row_of,
)
from inspector.logs.agents.claude_code.reply_lines import ReplyLines
from inspector.logs.agents.claude_code.threads import Threads
from inspector.logs.agents.claude_code.tree import RecordTree
from inspector.logs.base import times
from inspector.tracker.prompt import (
    NOT_LOGGED,
    Activity,
    DigestMemo,
    Request,
    Source,
    StablePrefix,
    Thread,
)

# The model of a reply that Claude Code wrote itself.
_LOCAL_REPLY = "<synthetic>"


class TranscriptReader:
    """Reads a session with its subagents and forks."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._prefix = StablePrefix()
        self._tree = RecordTree()
        self._threads = Threads(memo, self._tree)
        self._exact = ExactRequests(memo)
        self._model_calls = ModelCalls(memo, self._tree, self._threads)
        self._reply_lines = ReplyLines(memo, self._tree, self._exact.hashes)
        self._files: dict[str, FileCalls] = {}

    @property
    def outdated(self) -> bool:
        return self._reply_lines.came_too_late

    def read(self, line: bytes, source: Source) -> Sequence[Request]:
        try:
            row = well_formed_row_of(line)
        except ValidationError:
            row = row_of(line)
        path = source.path
        if (file := self._files.get(path)) is None:
            file = self._files[path] = FileCalls(self._threads)
        if row.version != file.version and row.version:
            file.change_version(row.version)
        kind = row.type
        if kind == "assistant" and row.message is not None and row.message.model != _LOCAL_REPLY:
            return self._reply_lines.read(file, row, row.message, source)
        if row.uuid is None:
            return self._on_record_outside_tree(file, row, line, source)
        if row.uuid in self._tree.contexts:
            self._take_snapshot(file, row)
            self._tree.add_copy(row, path)
        elif kind == "user":
            self._on_user(file, row, path)
        elif kind == "attachment":
            return self._on_attachment(file, row, source)
        elif kind == "system" or kind == "assistant":
            return self._on_notice(file, row, line, path)
        else:
            self._tree.add_unsent(row, path)
            if row.data is not None:
                file.events.on_hook(row.data.hookName)
        return ()

    def finish(self, stream_id: str, settled: bool) -> Sequence[Request]:
        """Give a file's newest call, as pending if its reply is plainly still being written."""
        file = self._files.get(stream_id)
        return file.pause(expects_more_lines=self._reply_lines.have_stop_reasons and not settled) if file else ()

    def sessions(self) -> Iterator[tuple[Thread, Activity]]:
        for path, file in self._files.items():
            if thread := self._threads.latest_main(path):
                yield thread, file.events.activity

    def close(self, stream_id: str) -> list[str]:
        """Free what only a subagent's own later lines would need."""
        if self._threads.latest_main(stream_id) is not None:
            return []
        self._files.pop(stream_id, None)
        self._exact.close(stream_id)
        thread = self._tree.close(stream_id)
        return [thread.named.id] if thread and thread.named else []

    def _on_user(self, file: FileCalls, row: Row, path: str) -> None:
        time = times.seconds(row.timestamp)
        if row.message is None or (message := segments.user_message(self._memo, row)) is None:
            self._tree.add_unsent(row, path)
            return
        self._tree.add_input(row, path, message, time)
        if file.logs_requests:
            self._exact.hashes.add_user_row(path, row.message.content, message)
        first = message.segments[0]
        if first.kind == "tool_result":
            file.events.on_result(first.opening, row.message.content)
            return
        file.events.on_user_text(row, first.opening)
        self._threads.add_user_text(row, path, message)
        if file.open_call is not None:
            file.open_call.is_interrupted = True

    def _on_attachment(self, file: FileCalls, row: Row, source: Source) -> Sequence[Request]:
        attachment = row.attachment or {}
        if row.agentId and attachment.get("type") == "model_call":
            return self._model_calls.read(row, source)
        self._take_snapshot(file, row)
        file.events.on_attachment(attachment)
        if (message := segments.attachment_message(self._memo, row)) is None:
            self._tree.add_unsent(row, source.path)
            return ()
        # It is stamped with when its event happened, which says nothing of when it was sent.
        self._tree.add_input(row, source.path, message, time=None)
        if row.rendered:
            self._exact.hashes.add_injected(message)
        return ()

    def _take_snapshot(self, file: FileCalls, row: Row) -> None:
        if row.attachment and row.attachment.get("type") == "prompt_snapshot":
            file.head = self._prefix.build(*segments.snapshot_parts(self._memo, row.attachment))

    def _on_notice(self, file: FileCalls, row: Row, line: bytes, path: str) -> Sequence[Request]:
        if row.subtype == "compact_boundary":
            self._tree.add_compaction(row, path, decode(line, type=Notice))
            # The head is built anew, and logged again.
            file.head = NOT_LOGGED
        elif row.subtype == "microcompact_boundary":
            self._tree.add_microcompaction(row, path, segments.replacements(self._memo, decode(line, type=Notice)))
        elif row.subtype == "api_error" or row.type == "assistant":
            status = decode(line, type=Notice).failed_status
            self._tree.add_unsent(row, path)
            if row.type == "assistant":
                file.events.on_local_reply(row.message)
            else:
                file.events.add("api_error")
            if status:
                return file.end_without_usage(row.requestRef, status)
        else:
            self._tree.add_unsent(row, path)
            if row.subtype == "turn_duration":
                file.events.activity = "waiting"
            elif row.subtype == "local_command":
                self._threads.add_command_output(self._tree.thread(row, path))
        return ()

    def _on_record_outside_tree(self, file: FileCalls, row: Row, line: bytes, source: Source) -> Sequence[Request]:
        kind = row.type or ""
        if kind.startswith("api-request"):
            file.logs_requests = True
            return self._on_request_record(file, row, line, source)
        if kind == "ai-title" or kind == "custom-title":
            self._threads.add_title(row, source.path)
        elif kind == "summary":
            self._threads.add_summary(row, source.path)
        elif kind == "content-replacement":
            results = segments.replacements(self._memo, decode(line, type=Notice))
            self._tree.thread(row, source.path).replacements.append(results)
        elif kind == "fork-context-ref":
            self._tree.inherit(source.path, decode(line, type=Notice).parentLastUuid)
        return ()

    def _on_request_record(self, file: FileCalls, row: Row, line: bytes, source: Source) -> Sequence[Request]:
        if row.type == "api-request-blob":
            self._exact.hashes.add_blob(decode(line, type=Blob))
        elif row.type == "api-request-shape":
            self._exact.add_shape(decode(line, type=ShapeRecord))
        elif row.type == "api-request":
            record = decode(line, type=ApiRequest)
            if request := self._exact.request(record, source.path):
                return file.add_sent(record, request, row, source, self._tree.thread(row, source.path))
        return ()
