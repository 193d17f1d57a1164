"""Make the requests of one file: exactly where they are logged, and from the tree of records elsewhere."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from inspector.logs.agents.claude_code.events import FileEvents
from inspector.logs.agents.claude_code.records import ApiRequest, Payload, Row
from inspector.logs.agents.claude_code.replies import OpenCall, Reply
from inspector.logs.agents.claude_code.threads import Threads
from inspector.logs.agents.claude_code.tree import FileThread
from inspector.logs.base import times
from inspector.tracker.dialects import AnthropicUsage, anthropic, settings_of
from inspector.tracker.prompt import NOT_LOGGED, Diagnosis, Request, Settings, Source
from inspector.tracker.triggers import release_of

_FIRST_TO_LOG_REQUESTS = (2, 1, 300)


class FileCalls:
    """The calls of one file: those that were sent and await a reply, and the newest that has one."""

    def __init__(self, threads: Threads) -> None:
        self._threads = threads
        self.events = FileEvents()
        self.head = NOT_LOGGED
        """As of the latest `prompt_snapshot`."""
        self.version = ""
        self.logs_requests = False
        self.reply: Reply | None = None
        self.last_line: Payload | None = None
        """The latest reply, and its latest line."""
        self.open_call: OpenCall | None = None
        self._pending: dict[str | None, Request] = {}
        self._last_sent: str | None = None
        self._unannounced: str | None = None
        self._served_models: dict[str, str] = {}

    def change_version(self, version: str) -> None:
        if self.version:
            self.events.add("restart")
        self.version = version
        self.logs_requests |= release_of(version) >= _FIRST_TO_LOG_REQUESTS

    def add_sent(
        self, record: ApiRequest, request: Request, row: Row, source: Source, thread: FileThread
    ) -> Sequence[Request]:
        """For an `api-request` record, which is written before any reply. Returns the requests before it."""
        main = self._threads.named(thread, row)
        side = self._threads.side_thread(thread, main, record.querySource)
        self._pending[record.id] = replace(
            request,
            # The record can name an alias, and the reply then names the model.
            model=self._served_models.get(request.model, request.model),
            time=times.seconds(row.timestamp),
            source=source,
            thread=side or main,
            session=row.sessionId or "",
            recorded_edit=thread.latest.edit if thread.latest and not side else None,
            events=() if side else self.events.take(),
        )
        answered: Sequence[Request] = ()
        if side is None:
            answered = self.end_call()
            self._last_sent = record.id
        unanswered = self._announce_sent()
        self._unannounced = record.id
        return (*answered, *unanswered)

    def end_without_usage(self, name: str | None, status: int | None = None) -> Sequence[Request]:
        """End the wait for a request. An error that names none is the latest request's."""
        sent = self._pending.pop(name or (self._last_sent if status else None), None)
        return (replace(sent, pending=False, status=status),) if sent else ()

    def open(self, reply: Reply, row: Row, payload: Payload, counts: AnthropicUsage, source: Source) -> None:
        """For the first line of a reply that has usage."""
        context = reply.context
        diagnosis = _diagnosis(payload)
        if sent := self._pending.pop(row.requestRef, None):
            model = self._served_models[sent.model] = payload.model or sent.model
            request = replace(
                sent,
                pending=False,
                model=model,
                id=reply.id,
                usage=reply.usage,
                settings=_as_served(sent.settings, counts),
                diagnosis=diagnosis,
            )
        else:
            effort = () if row.effort is None else (("effort", str(row.effort)),)
            request = Request(
                head=self.head,
                history=context.sent,
                model=payload.model or "",
                time=context.time or times.seconds(row.timestamp),
                usage=reply.usage,
                id=reply.id,
                source=source,
                thread=self._threads.named(context.thread, row),
                markers_logged=False,
                settings=_as_served(effort, counts),
                session=row.sessionId or "",
                recorded_edit=context.edit,
                diagnosis=diagnosis,
                events=self.events.take(),
            )
        context.time = context.edit = None
        self.open_call = OpenCall(request)

    def revise(self, reply: Reply, payload: Payload, counts: AnthropicUsage) -> bool:
        """For a later line of a reply, which may have more output, or be another model's after a fallback.

        Returns whether it changes a request that has been given already.
        """
        if self.open_call is None:
            return False
        before = self.open_call.request
        revised = replace(
            before,
            model=payload.model or before.model,
            usage=reply.usage,
            settings=_as_served(before.settings, counts),
            diagnosis=_diagnosis(payload) or before.diagnosis,
        )
        return self.open_call.revise(revised)

    def pause(self, expects_more_lines: bool) -> Sequence[Request]:
        """What is held back, now that the file has no more lines."""
        call = self.open_call
        if call is None:
            return self._announce_sent()
        has_ended = call.is_interrupted or (self.reply is not None and self.reply.has_ended)
        newest = call.announce() if expects_more_lines and not has_ended else call.give()
        return (*newest, *self._announce_sent())

    def _announce_sent(self) -> Sequence[Request]:
        """A request is shown as pending only if its reply is not next, which saves judging it twice."""
        sent = self._pending.get(self._unannounced)
        self._unannounced = None
        return (sent,) if sent else ()

    def end_call(self) -> Sequence[Request]:
        """Give the newest call, since the next has begun."""
        call, self.open_call = self.open_call, None
        return call.give() if call else ()


def _as_served(asked: Settings, counts: AnthropicUsage) -> Settings:
    """The settings, with the speed, tier and region that the usage reports in place of those that were asked for."""
    return _with_billing(asked, counts.speed, counts.service_tier, counts.inference_geo)


@lru_cache(64)
def _with_billing(asked: Settings, speed: str | None, tier: str | None, region: str | None) -> Settings:
    counts = AnthropicUsage(speed=speed, service_tier=tier, inference_geo=region)
    reported = {name: value for name, value in counts.billing().items() if getattr(counts, name) is not None}
    return settings_of(dict(asked) | reported)


def _diagnosis(payload: Payload) -> Diagnosis | None:
    if not (payload.diagnostics or payload.context_management):
        return None
    return anthropic.diagnosis({"diagnostics": payload.diagnostics, "context_management": payload.context_management})
