"""Adds a log's verdicts up, conversation by conversation."""

from copy import copy

from msgspec.structs import replace

from inspector.tracker.prompt import Request
from inspector.tracker.reports.findings import findings_of, merged
from inspector.tracker.reports.summary import PERIOD_SECONDS, Latest, Period, Summary
from inspector.tracker.reports.totals import Totals
from inspector.tracker.simulation import Adviser, Ledger, by_kind, outlook
from inspector.tracker.verdicts import Tracker, Verdict, agent_of


class Summariser:
    """Takes a tracker's verdicts in order. Without `advise`, it keeps nothing for each request."""

    def __init__(self, tracker: Tracker, advise: bool = True) -> None:
        self._tracker = tracker
        self._summaries: dict[str, Summary] = {}
        self._newest: Verdict | None = None
        self._ledger = Ledger()
        self._adviser = Adviser(tracker) if advise else None

    def add(self, verdict: Verdict) -> None:
        served, request = verdict.served, verdict.served.request
        summary = self._summaries.get(verdict.conversation) or self._open(verdict)
        summary.model = request.model
        summary.rules_assumed = served.route.rules.assumed
        summary.title = (request.thread and request.thread.title) or summary.title or served.tip.prompt
        if request.time is not None and request.time > (summary.last_time or 0):
            summary.last_time = request.time
        if request.answered:
            self._advance_to(verdict)
            self._ledger.add(verdict)
            if self._adviser is not None:
                self._adviser.add(verdict)
            if verdict.loss is not None:
                charged = self._summaries.get(verdict.loss.charged_to or "", summary)
                _period_totals(charged, request).count_loss(verdict)
                charged.findings = merged([*charged.findings, *findings_of(verdict)])
        else:
            self._advance_to(None)
            summary.latest = replace(summary.latest, pending=request.pending)
        if not request.pending:
            _period_totals(summary, request).count(verdict)

    def summary(self, conversation: str, advise: bool = False) -> Summary:
        """A copy that later verdicts leave alone. Advice costs replays, so it is only there on request."""
        self._advance_to(None)
        summary = self._summaries[conversation]
        edits = by_kind(entry for _, entry in self._ledger.entries(conversation))
        paid_back = {entry.kind for entry in edits if entry.paid_back}
        return replace(
            summary,
            parent=self._tracker.parent_of(conversation) or summary.parent,
            totals=Totals.sum(period.totals for period in summary.periods),
            periods=[Period(period.start, period.model, copy(period.totals)) for period in summary.periods],
            findings=[replace(each, paid_back=each.ledger_kind in paid_back) for each in summary.findings],
            edits=edits,
            advice=self._adviser.advice(conversation) if advise and self._adviser else [],
        )

    def summaries(self, advise: bool = False) -> list[Summary]:
        return [self.summary(conversation, advise) for conversation in self._summaries]

    def _open(self, verdict: Verdict) -> Summary:
        request = verdict.request
        summary = self._summaries[verdict.conversation] = Summary(
            conversation=verdict.conversation,
            parent=verdict.parent,
            agent=agent_of(request),
            project=request.thread.project if request.thread else "",
            first_time=request.time,
        )
        return summary

    def _advance_to(self, verdict: Verdict | None) -> None:
        """Work out where a conversation stands only once its run of requests ends, as each would outdate the last."""
        newest, self._newest = self._newest, verdict
        if newest is not None and (verdict is None or verdict.conversation != newest.conversation):
            self._summaries[newest.conversation].latest = _latest(newest)


def _latest(verdict: Verdict) -> Latest:
    ahead = outlook(verdict)
    return Latest(verdict.served.prompt, verdict.expires_at, verdict.at_risk_usd, ahead.resume_usd if ahead else None)


def _period_totals(summary: Summary, request: Request) -> Totals:
    start = None if request.time is None else request.time - request.time % PERIOD_SECONDS
    for period in reversed(summary.periods):
        if period.start != start:
            break
        if period.model == request.model:
            return period.totals
    summary.periods.append(Period(start, request.model, Totals()))
    return summary.periods[-1].totals
