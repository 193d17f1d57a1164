"""Side calls, such as a compaction's summariser, which are logged as a pair of `model_call` attachments."""

from msgspec import convert

from inspector.logs.agents.claude_code import segments
from inspector.logs.agents.claude_code.records import ModelCall, Row
from inspector.logs.agents.claude_code.threads import Threads
from inspector.logs.agents.claude_code.tree import FileThread, RecordTree
from inspector.logs.base import times
from inspector.tracker.prompt import NOT_LOGGED, DigestMemo, Request, Source


class ModelCalls:
    """Joins the attachment that says what was sent to the one that has the usage."""

    def __init__(self, memo: DigestMemo, tree: RecordTree, threads: Threads) -> None:
        self._memo = memo
        self._tree = tree
        self._threads = threads
        self._sent: dict[FileThread, tuple[str, float | None]] = {}
        """The model and the time of each call that awaits its usage."""

    def read(self, row: Row, source: Source) -> list[Request]:
        call = convert(row.attachment, ModelCall)
        time = times.seconds(row.timestamp)
        if call.sent is not None:
            row.parentUuid = None
            self._tree.inherit(source.path, call.sent.follows)
        self._tree.add_unsent(row, source.path)
        if (context := self._tree.contexts.get(row.uuid)) is None:
            return []
        thread = context.thread
        if call.sent is not None:
            # Its context is only approximate, so it is not compared with the exact request before it.
            thread.origin = None
            thread.opening = segments.side_call_title(self._memo, row)
            self._sent[thread] = call.sent.model or "", time
        if call.came is None or not (usage := call.came.usage and call.came.usage.usage()):
            return []
        model, time = self._sent.pop(thread, ("", time))
        request = Request(
            head=NOT_LOGGED,
            history=context.history(),
            model=model,
            time=time,
            usage=usage,
            id=call.came.requestId,
            source=source,
            thread=self._threads.named(thread, row),
            markers_logged=False,
        )
        return [request]
