"""Requests go in, in order, and frozen verdicts come out."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, cast

from msgspec.structs import replace

from inspector.tracker.cache import CacheModel, RuleBook
from inspector.tracker.conversations import Conversation, Conversations
from inspector.tracker.dialects import BodyParser, Exchange, body_of, response_of
from inspector.tracker.edits import DEFAULT_WINDOW
from inspector.tracker.prompt import DigestMemo, Request, Source
from inspector.tracker.verdicts.appends import Appends, OpenRuns
from inspector.tracker.verdicts.breaks import BreakFinder
from inspector.tracker.verdicts.changes import FIRST, changes_of
from inspector.tracker.verdicts.verdict import Verdict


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
        self._breaks = BreakFinder(self.memo)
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
        decoded, headers = body_of(body)
        self._tracked += 1
        source = Source("", self._tracked)
        exchange = Exchange(
            body=decoded,
            response=response_of(response),
            url=url,
            time=time.timestamp() if isinstance(time, datetime) else time,
            session=session,
            headers=headers,
            source=source,
            pending=pending,
        )
        if pending:
            self._waiting[source] = exchange
        return self.observe(self._parser.parse(exchange))

    def complete(self, verdict: Verdict, response: Any) -> Verdict:
        """The verdict that replaces a pending one, now that its response is here."""
        exchange = replace(self._waiting.pop(verdict.request.source), response=response_of(response), pending=False)
        return self.observe(self._parser.parse(exchange))

    def observe(self, request: Request) -> Verdict:
        """Judge a request that a reader has already parsed."""
        tip = request.history.chained(request.head.tip)
        conversation, opens_with_summary = self._conversations.find(request, tip)
        progress = conversation.progress
        previous = progress.previous
        served = self._cache.serve(request, tip, previous)

        changes, idle = FIRST, None
        if previous is not None:
            changes = changes_of(served, previous, opens_with_summary, self.memo)
            if request.time is not None and previous.request.time is not None:
                idle = max(request.time - max(previous.request.time, request.warmed_at or 0), 0)

        failed = request.failed
        if failed:
            lost, loss = 0, None
        elif previous is None:
            loss = self._breaks.of_first(conversation, served)
            lost = loss.lost_tokens if loss else 0
        else:
            interrupted = self._conversations.side_call_came_between(conversation)
            lost, loss = self._breaks.of_later(conversation, served, previous, changes, idle, interrupted)

        if failed or request.pending:
            head = progress.stability.preview(request.head)
        else:
            head = progress.stability.add(request.head)
            self._cache.store(served, previous)
            self._conversations.remember(conversation, served, changes.kind, changes.new, is_break=loss is not None)
        return Verdict(
            served=served,
            previous=previous,
            conversation=conversation.id,
            parent=self.parent_of(conversation.id),
            summarises=conversation.summarises,
            number=self._number(conversation, request),
            edit=changes.kind,
            edits=changes.edits,
            change=changes.change or (loss.change if loss else None),
            lost_tokens=lost,
            idle=idle,
            loss=loss,
            head=head,
        )

    def observe_each(self, requests: Iterable[Request]) -> Iterator[Verdict]:
        """As `observe` on each, at less cost for a transcript's plain appends. It may look some requests ahead."""
        # Every run is emptied into verdicts, so closing one gives no `Appends`.
        return cast("Iterator[Verdict]", self._observe_all(requests, since=0, judges_appends=True))

    def observe_in_runs(self, requests: Iterable[Request], since: float | None = None) -> Iterator[Verdict | Appends]:
        """As `observe` on each, for whoever only adds them up: a transcript's plain appends come in runs, unjudged.

        Each conversation's requests stay in order. No run begins before `since`, so that requests from before then can
        be left out one by one.
        """
        return self._observe_all(requests, since or 0, judges_appends=False)

    def _observe_all(
        self, requests: Iterable[Request], since: float, judges_appends: bool
    ) -> Iterator[Verdict | Appends]:
        runs = OpenRuns(self._cache, self._conversations, self._breaks, since)
        later = iter(requests)
        request = next(later, None)
        while request is not None:
            left = request if request.markers_logged or self._reserved else runs.extend(request, later)
            if left is request:
                yield from runs.close_before(request)
                yield self.observe(request)
                left = next(later, None)
            elif judges_appends:
                yield from runs.take_verdicts(request)
            if runs.are_due:
                yield from runs.close_all()
            request = left
        yield from runs.close_all()

    def forget(self, thread: str) -> None:
        """Free the history of a thread that will have no more requests."""
        self._conversations.forget(thread)

    def parent_of(self, conversation: str) -> str | None:
        """The conversation whose subagent or side call this is. A side call can learn it after its verdict."""
        return self._conversations.sessions.parents.get(conversation)

    def _number(self, conversation: Conversation, request: Request) -> int:
        number = self._reserved.pop((conversation.id, request.source), None) if self._reserved else None
        if number is None:
            number = conversation.listed = conversation.listed + 1
        if request.pending:
            self._reserved[conversation.id, request.source] = number
        return number
