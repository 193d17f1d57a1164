"""Requests go in, in order, and frozen verdicts come out."""

from copy import copy
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from inspector.tracker.cache import CacheModel, CacheResult, RuleBook, boundary_of, lost_beyond, sent_before
from inspector.tracker.dialects import Body, BodyParser, Exchange
from inspector.tracker.edits import (
    DEFAULT_WINDOW,
    Change,
    ChangeRecord,
    Edit,
    EditKind,
    ToolReport,
    describe,
    find_edits,
)
from inspector.tracker.prompt import DigestMemo, MalformedRequest, Request, Source
from inspector.tracker.verdicts import causes
from inspector.tracker.verdicts.causes import Evidence
from inspector.tracker.verdicts.conversations import Conversation, Conversations
from inspector.tracker.verdicts.explanations import Explanation, explain_cause, explain_edit
from inspector.tracker.verdicts.verdict import Break, Verdict

_COLD_SUMMARY = Explanation(
    "edit:cold summary",
    "A summarising call missed the warm prefix",
    "This call sent a warm conversation again as new text, to summarise it",
    "Ask for the summary in a message appended to the conversation itself, with the same tools and system prompt.",
)


class Tracker:
    """Follows the requests of one log. It touches no file, clock or network."""

    def __init__(
        self, *, window: int = DEFAULT_WINDOW, rules: RuleBook | None = None, memo: DigestMemo | None = None
    ) -> None:
        self.window = max(window, 1)
        self.rules = rules or RuleBook()
        self.memo = memo or DigestMemo()
        self._parser = BodyParser(self.memo)
        self._cache = CacheModel(self.rules, self.memo)
        self._conversations = Conversations(self.memo, self.window)
        self._reserved: dict[tuple[str, Source | None], int] = {}
        self._waiting: dict[Source | None, Exchange] = {}
        self._tracked = 0

    def track(
        self,
        body: dict[str, Any] | bytes | str,
        response: Any = None,
        *,
        url: str = "",
        time: datetime | float | None = None,
        session: str = "",
        pending: bool = False,
    ) -> Verdict:
        """Judge a request body and, if there is one, its response: a dict or an SDK's object.

        With `pending`, the verdict is a prediction and the cache is left alone until `complete` brings the response.
        Raises `MalformedRequest`.
        """
        try:
            raw = body if isinstance(body, bytes | str) else msgspec.json.encode(body, enc_hook=_dump)
            decoded = msgspec.json.decode(raw, type=Body)
        except msgspec.DecodeError as error:
            raise MalformedRequest(str(error)) from error
        self._tracked += 1
        source, seconds = Source("", self._tracked), time.timestamp() if isinstance(time, datetime) else time
        exchange = Exchange(decoded, _plain(response), url, seconds, session, source=source, pending=pending)
        if pending:
            self._waiting[source] = exchange
        return self.observe(self._parser.parse(exchange))

    def complete(self, verdict: Verdict, response: Any) -> Verdict:
        """The verdict that replaces a pending one, now that its response is here."""
        exchange = replace(self._waiting.pop(verdict.request.source), response=_plain(response), pending=False)
        return self.observe(self._parser.parse(exchange))

    def observe(self, request: Request) -> Verdict:
        """Judge a request that a reader has already parsed."""
        tip = request.history.chained(request.head.tip)
        conversation = self._conversations.find(request, tip)
        previous, answered = conversation.previous, request.answered
        served = self._cache.serve(request, tip, previous)

        edit: EditKind = "first"
        edits: tuple[Edit, ...] = ()
        change = idle = loss = None
        lost = 0
        if previous is None:
            if answered and request.thread is None:
                lost, loss = self._cold_summary(conversation, served)
        else:
            edit = request.recorded_edit or ("retry" if tip.key == previous.tip.key else "append")
            if served.shared.depth < previous.tip.depth and request.rebuilt_by == previous.request.rebuilt_by:
                edits = self._edits(served, previous)
            if edits:
                # A compaction that the log records outranks whatever the agent refreshed along with it.
                recorded = any(each.kind == "compaction" for each in edits) and _records_compaction(request, edits)
                edit, change = "compaction" if recorded else edits[0].kind, describe(edits, self.memo)
            if request.time is not None and previous.request.time is not None:
                idle = max(request.time - max(previous.request.time, request.warmed_at or 0), 0)
            if not request.failed:
                lost, loss = self._loss(conversation, served, previous, edits, change, idle)

        tools, system, version = self._stability(conversation, request, answered)
        boundary = None if request.failed else boundary_of(served)
        number = self._number(conversation, request)
        if answered:
            if previous is None or tip.turn != previous.tip.turn:
                conversation.turn_start = served.prompt
            self._cache.store(served, previous)
            self._conversations.remember(conversation, served, edit)
        return Verdict(
            served,
            previous,
            conversation.id,
            number,
            edit,
            edits,
            change,
            boundary,
            lost,
            idle,
            loss,
            tools,
            system,
            version,
            self.parent_of(conversation.id),
        )

    def parent_of(self, conversation: str) -> str | None:
        """The conversation whose subagent or side call this is. A side call can learn it after its verdict."""
        return self._conversations.sessions.parents.get(conversation)

    def _edits(self, served: CacheResult, previous: CacheResult) -> tuple[Edit, ...]:
        request, old_head = served.request, previous.request.head
        edits = find_edits(previous.tip, served.tip, served.shared, request.recorded_edit == "compaction")
        # A part that starts or stops being logged has not thereby changed.
        unknown = [
            part for part in ("tools", "system") if None in (getattr(old_head, part), getattr(request.head, part))
        ]
        return tuple(edit for edit in edits if edit.kind not in unknown)

    def _loss(
        self,
        conversation: Conversation,
        served: CacheResult,
        previous: CacheResult,
        edits: tuple[Edit, ...],
        change: Change | None,
        idle: float | None,
    ) -> tuple[int, Break | None]:
        if not edits and served.read and 0 <= (lost := previous.prompt - served.read) <= causes.NEGLIGIBLE:
            # Nearly every request ends here.
            return min(lost, served.prompt - served.read), None
        spans = sent_before(served, previous, edits, self.memo)
        lost = lost_beyond(served.read, spans)
        if (served.read or not causes.never_cached(served)) and causes.is_healthy(served, previous, lost):
            return lost, None
        interrupted = self._conversations.latest is not conversation and self._conversations.latest_is_side_call
        # Before a compaction, that call is the summariser.
        interrupted = interrupted and not any(edit.kind == "compaction" for edit in edits)
        evidence = Evidence(served, previous, edits, spans, lost, idle, conversation.turn_start, interrupted)
        if (cause := causes.cause_of(evidence)) is None:
            return lost, None
        unexplained, suspects = 0, causes.suspects_of(evidence, cause)
        if cause == "edit" and change is not None:
            explanation = explain_edit(edits[0], change, served)
            if (beyond := lost - evidence.predicted_loss) > max(causes.NEGLIGIBLE_AUTOMATIC, lost // 10):
                unexplained = beyond
        else:
            explanation = explain_cause(cause, evidence, suspects)
        occurrence = conversation.findings[explanation.id] + 1
        conversation.findings[explanation.id] += served.request.answered
        return lost, Break(cause, explanation, suspects, occurrence, unexplained)

    def _cold_summary(self, conversation: Conversation, served: CacheResult) -> tuple[int, Break | None]:
        summarised = self._conversations.summarised_by(served.request, served.tip)
        if summarised is None or (warm := summarised.previous) is None:
            return 0, None
        cached = (warm.markers and warm.read + warm.write) or warm.prompt
        lost, then, now = min(served.prompt, cached) - served.read, warm.request.time, served.request.time
        expired = then is not None and now is not None and warm.lifetime is not None and now - then > warm.lifetime
        if expired or lost <= causes.NEGLIGIBLE or causes.never_cached(warm):
            return 0, None
        self._conversations.sessions.parents[conversation.id] = summarised.id
        return lost, Break("edit", _COLD_SUMMARY, charged_to=summarised.id)

    def _stability(
        self, conversation: Conversation, request: Request, answered: bool
    ) -> tuple[ToolReport, ChangeRecord | None, int]:
        tools, system, head = conversation.tools, conversation.system, request.head
        prefix = conversation.prefix
        if not answered:
            tools, system, prefix = copy(tools), copy(system), copy(prefix)
        # A head that is not logged has not thereby changed.
        changed = (head.tools is not None or head.system is not None) and prefix.adopt(head)
        if changed and head.tools is not None:
            tools.track(head.segments("tools"))
        else:
            tools.repeat()
        if changed and head.system is not None:
            system.check(head.segments("system"), tools.report().request)
        report = tools.report()
        if head.tools is None and report.tools:
            report = ToolReport(request=report.request, window=report.window)
        return report, None if head.system is None else system.track, prefix.version

    def _number(self, conversation: Conversation, request: Request) -> int:
        number = self._reserved.pop((conversation.id, request.source), None) if self._reserved else None
        if number is None:
            number = conversation.listed = conversation.listed + 1
        if request.pending:
            self._reserved[conversation.id, request.source] = number
        return number


def _records_compaction(request: Request, edits: tuple[Edit, ...]) -> bool:
    added = (node.segment.kind for edit in edits for node in edit.added)
    return request.recorded_edit == "compaction" or "compaction" in added


def _dump(value: Any) -> Any:
    """An SDK's object as the JSON it stands for."""
    return value.model_dump(mode="json", exclude_none=True)


def _plain(response: Any) -> Any:
    return response if response is None or isinstance(response, dict) else _dump(response)
