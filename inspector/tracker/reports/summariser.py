"""Adds a log's verdicts up, conversation by conversation."""

from collections import OrderedDict
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.cache import CacheResult
from inspector.tracker.reports.findings import Breaks, merged
from inspector.tracker.reports.summary import PERIOD_SECONDS, Latest, Period, Summary
from inspector.tracker.reports.totals import Totals
from inspector.tracker.simulation import Adviser, Ledger, by_kind, outlook
from inspector.tracker.verdicts import Appends, Tracker, Verdict, agent_of

# Writing down where a conversation stands, and its worst breaks, is slow, and each request outdates it. So it waits
# until this many other conversations have had a request since, which bounds the verdicts that are held meanwhile.
_CONVERSATIONS_HELD = 256


class _Unwritten(Struct):
    """What a conversation's summary does not say yet."""

    latest: CacheResult | None = None
    breaks: Breaks | None = None


class Summariser:
    """Takes a tracker's verdicts in order. Without `advise`, it keeps nothing for each request."""

    def __init__(self, tracker: Tracker, advise: bool = True) -> None:
        self._tracker = tracker
        self._summaries: dict[str, Summary] = {}
        self._unwritten: OrderedDict[str, _Unwritten] = OrderedDict()
        self._ledger = Ledger()
        self._adviser = Adviser(tracker) if advise else None

    def add(self, verdict: Verdict | Appends) -> None:
        if isinstance(verdict, Appends):
            self._add_appends(verdict)
            return
        served, request = verdict.served, verdict.served.request
        summary = self._summaries.get(verdict.conversation) or self._open(verdict)
        _note_request(summary, served)
        if not request.pending:
            _period_totals(summary, served).count(verdict)
        if request.answered:
            self._add_answered(verdict, summary)
        else:
            self._write(summary.conversation)
            summary.latest = replace(summary.latest, pending=request.pending)

    def summary(self, conversation: str, advise: bool = False) -> Summary:
        """A copy that later verdicts leave alone. Advice costs replays, so it is only there on request."""
        self._write(conversation)
        summary = self._summaries[conversation]
        edits = by_kind(entry for _, entry in self._ledger.entries(conversation))
        paid_back = {entry.kind for entry in edits if entry.paid_back}
        periods = [Period(period.start, period.model, replace(period.totals)) for period in summary.periods]
        return replace(
            summary,
            parent=self._tracker.parent_of(conversation) or summary.parent,
            totals=periods[0].totals if len(periods) == 1 else Totals.sum(period.totals for period in periods),
            periods=periods,
            findings=[
                replace(each, paid_back=True) if each.ledger_kind in paid_back else each for each in summary.findings
            ],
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

    def _add_answered(self, verdict: Verdict, summary: Summary) -> None:
        self._unwritten_of(summary).latest = verdict.served
        self._ledger.add(verdict)
        if self._adviser is not None:
            self._adviser.add(verdict)
        if verdict.loss is not None:
            charged = self._summaries.get(verdict.loss.charged_to or "", summary)
            _period_totals(charged, verdict.served).count_loss(verdict)
            unwritten = self._unwritten_of(charged)
            unwritten.breaks = unwritten.breaks or Breaks()
            unwritten.breaks.add(verdict)

    def _add_appends(self, appends: Appends) -> None:
        summary, run = self._summaries[appends.conversation], appends.served
        summary.title = summary.title or next((each.tip.prompt for each in run if each.tip.prompt), None)
        _note_request(summary, run[-1])
        for _, within_period in groupby(run, _period_start):
            part = list(within_period)
            _period_totals(summary, part[0]).count_appends(part)
        self._unwritten_of(summary).latest = run[-1]
        self._ledger.add_appends(appends)
        if self._adviser is not None:
            self._adviser.add_appends(appends)

    def _unwritten_of(self, summary: Summary) -> _Unwritten:
        held, conversation = self._unwritten, summary.conversation
        if conversation in held:
            held.move_to_end(conversation)
        else:
            held[conversation] = _Unwritten()
            if len(held) > _CONVERSATIONS_HELD:
                self._write(next(iter(held)))
        return held[conversation]

    def _write(self, conversation: str) -> None:
        unwritten, summary = self._unwritten.pop(conversation, None), self._summaries[conversation]
        if unwritten is not None and unwritten.latest is not None:
            summary.latest = _latest(unwritten.latest)
        if unwritten is not None and unwritten.breaks is not None:
            summary.findings = merged([*summary.findings, *unwritten.breaks.findings()])


def _note_request(summary: Summary, served: CacheResult) -> None:
    request = served.request
    summary.model = request.model
    summary.rules_assumed = served.route.rules.assumed
    summary.title = (request.thread and request.thread.title) or summary.title or served.tip.prompt
    if request.time is not None and request.time > (summary.last_time or 0):
        summary.last_time = request.time


def _latest(served: CacheResult) -> Latest:
    return Latest(served.prompt, served.expires_at, served.at_risk_usd, outlook(served))


def _period_start(served: CacheResult) -> float | None:
    time = served.request.time
    return None if time is None else time - time % PERIOD_SECONDS


def _period_totals(summary: Summary, served: CacheResult) -> Totals:
    start, model = _period_start(served), served.request.model
    for period in reversed(summary.periods):
        if period.start != start:
            break
        if period.model == model:
            return period.totals
    summary.periods.append(Period(start, model, Totals()))
    return summary.periods[-1].totals
