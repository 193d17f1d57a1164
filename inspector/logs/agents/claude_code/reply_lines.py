"""Read the assistant's lines: add each to its reply, and open or revise the call that the reply answers."""

from collections.abc import Sequence

from inspector.logs.agents.claude_code import segments
from inspector.logs.agents.claude_code.calls import FileCalls
from inspector.logs.agents.claude_code.message_hashes import MessageHashes
from inspector.logs.agents.claude_code.records import Payload, Row, counts_of
from inspector.logs.agents.claude_code.replies import CountedReplies, Reply
from inspector.logs.agents.claude_code.tree import RecordTree
from inspector.tracker.prompt import DigestMemo, Request, Source, Usage


class ReplyLines:
    """Takes the assistant lines of all the files of a log."""

    def __init__(self, memo: DigestMemo, tree: RecordTree, hashes: MessageHashes) -> None:
        self._memo = memo
        self._tree = tree
        self._hashes = hashes
        self._counted = CountedReplies()
        self.have_stop_reasons = False
        """Early releases log none, so that nothing tells a finished reply from one that is being written."""
        self.came_too_late = False
        """A line changed a call that had been given."""

    def read(self, file: FileCalls, row: Row, payload: Payload, source: Source) -> Sequence[Request]:
        """Returns the calls that this line shows to be over."""
        message_id = payload.id or row.requestId or row.uuid or str(source)
        message = None
        if row.uuid not in self._tree.contexts:
            message = segments.assistant_message(self._memo, payload.content)
        else:
            self._tree.add_copy(row, source.path)
            # A copy is of use only if the line that was read first had no usage.
            if message_id in self._counted:
                return file.end_without_usage(row.requestRef)
        reply, last = file.reply, file.last_line
        ended: Sequence[Request] = ()
        # Most lines of a reply say the same of their call as the one before, byte for byte.
        if (
            reply is None
            or last is None
            or reply.id != message_id
            or reply.request_id != row.requestId
            or payload.usage != last.usage
            or payload.model != last.model
        ):
            reply, ended = self._take_usage(file, message_id, row, payload, source)
            file.reply = reply
        file.last_line = payload
        if message is not None:
            self._tree.add_reply_line(row, reply.context, message)
            if message.segments:
                file.events.on_reply_line(message.segments[-1], payload.stop_reason)
            if file.logs_requests:
                self._hashes.add_reply_line(reply.context.thread.path, reply, payload.content, message)
        if payload.stop_reason:
            self.have_stop_reasons = reply.has_ended = True
            if reply.usage is None:
                return (*ended, *file.end_without_usage(row.requestRef))
        return ended

    def _take_usage(
        self, file: FileCalls, message_id: str, row: Row, payload: Payload, source: Source
    ) -> tuple[Reply, Sequence[Request]]:
        """The reply that a line opens or revises, and the call that this ends."""
        counts = counts_of(payload.usage)
        usage = counts.usage() if counts else None
        known = self._known_reply(file, message_id, row, payload, usage)
        if known is not None and known.context.thread.path == source.path:
            reply = known
        else:
            reply = Reply(message_id, row.requestId, self._tree.open_reply(row, source.path, usage))
        reply.model = payload.model
        ended = () if reply is file.reply else file.end_call()
        if known is not None and known is not reply:
            # A forked subagent repeats its parent's reply under a new uuid.
            reply.usage = known.usage
            reply.context.thread.origin = known.context.thread
            reply.context.edit = None
        elif counts and usage and reply.usage is None:
            reply.usage = usage
            self._counted.add(reply)
            file.open(reply, row, payload, counts, source)
        elif counts and usage:
            reply.usage = usage
            self.came_too_late |= file.revise(reply, payload, counts)
        return reply, ended

    def _known_reply(
        self, file: FileCalls, message_id: str, row: Row, payload: Payload, usage: Usage | None
    ) -> Reply | None:
        latest = file.reply
        parent = self._tree.contexts.get(row.parentUuid)
        if latest is not None and latest.id == message_id and latest.has_line(row, payload, usage, parent):
            return latest
        return self._counted.find(message_id, row, payload, usage, parent)
