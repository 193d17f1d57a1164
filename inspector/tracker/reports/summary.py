"""Add verdicts up: totals, causes ranked by cost, and advice."""

from collections.abc import Iterable, Sequence
from copy import copy

from msgspec import Struct, field
from msgspec.structs import replace

from inspector.tracker.cache import Bill, bill, replay
from inspector.tracker.prompt import Request, Segment, Source
from inspector.tracker.reports.advice import Advice, Adviser, ranked
from inspector.tracker.verdicts import UNEXPLAINED, Cause, Tracker, Verdict, agent_of, conversation_id


class Totals(Struct, gc=False):
    """Token and money sums leave failed requests out. What was lost is counted at breaks only."""

    requests: int = 0
    failed: int = 0
    estimated: int = 0
    """Requests without reported cache counts, for which the prediction stands in."""
    unpriced: int = 0
    prompt: int = 0
    read: int = 0
    write: int = 0
    breaks: int = 0
    lost_tokens: int = 0
    lost_estimated: int = 0
    """Breaks whose lost tokens are an estimate."""
    priced_usd: float = 0
    priced_lost_usd: float = 0
    seconds: float = 0
    lost_seconds: float = 0
    """These two are prefill time, where a local server reports it."""

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*(getattr(self, name) + getattr(other, name) for name in self.__struct_fields__))

    @property
    def hit_rate(self) -> float | None:
        return self.read / self.prompt if self.prompt else None

    @property
    def computed(self) -> int:
        return self.prompt - self.read

    @property
    def cost_usd(self) -> float | None:
        """Of the priced requests; None if there are none."""
        return self.priced_usd if self.requests > self.failed + self.unpriced else None

    @property
    def lost_usd(self) -> float | None:
        return None if self.cost_usd is None else self.priced_lost_usd


class Occurrence(Struct, frozen=True):
    """One break. It holds no prompt text: `was` and `now` only point into the log."""

    source: Source | None
    conversation: str
    number: int
    time: float | None
    summary: str
    suspects: tuple[str, ...]
    lost_tokens: int
    lost_usd: float | None
    was: Segment | None
    now: Segment | None


class Finding(Struct, frozen=True):
    """A cause, with all the breaks that share it."""

    title: str
    cause: Cause
    fix: str
    count: int
    lost_tokens: int
    lost_usd: float | None
    lost_seconds: float | None
    worst: Occurrence
    exact: bool

    def __add__(self, other: "Finding") -> "Finding":
        return replace(
            max(self, other, key=lambda each: weight(each.worst)),
            count=self.count + other.count,
            exact=self.exact and other.exact,
            lost_tokens=self.lost_tokens + other.lost_tokens,
            lost_usd=_sum(self.lost_usd, other.lost_usd),
            lost_seconds=_sum(self.lost_seconds, other.lost_seconds),
        )


class Summary(Struct):
    """One conversation."""

    conversation: str
    parent: str | None = None
    """The conversation whose subagent this is."""
    agent: str = ""
    project: str = ""
    title: Segment | None = None
    model: str = ""
    rules_assumed: bool = False
    first_time: float | None = None
    last_time: float | None = None
    totals: Totals = field(default_factory=Totals)
    findings: list[Finding] = field(default_factory=list)
    advice: list[Advice] = field(default_factory=list)


class Overview(Struct, frozen=True):
    conversations: int
    totals: Totals
    findings: list[Finding]
    advice: list[Advice]


def weight(loss: Finding | Occurrence | Verdict) -> tuple[float, int]:
    """Orders losses by money and then, as for unpriced models, by tokens."""
    return loss.lost_usd or 0, loss.lost_tokens


def _sum(first: float | None, second: float | None) -> float | None:
    return second if first is None else first + (second or 0)


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    by_title: dict[str, Finding] = {}
    for finding in findings:
        by_title[finding.title] = by_title[finding.title] + finding if finding.title in by_title else finding
    return sorted(by_title.values(), key=weight, reverse=True)


def overview(summaries: Sequence[Summary]) -> Overview:
    advice: dict[str, Advice] = {}
    for each in (each for summary in summaries for each in summary.advice):
        if (known := advice.get(each.action)) is not None:
            saved_usd = _sum(known.saved_usd, each.saved_usd)
            each = replace(each, saved_tokens=known.saved_tokens + each.saved_tokens, saved_usd=saved_usd)
        advice[each.action] = each
    totals = sum((summary.totals for summary in summaries), Totals())
    findings = _merged(finding for summary in summaries for finding in summary.findings)
    return Overview(len(summaries), totals, findings, ranked(advice.values()))


def token_totals(verdicts: Sequence[Verdict]) -> Totals:
    """Just what a hit rate needs, and the breaks."""
    return Totals(
        estimated=sum(not verdict.reported for verdict in verdicts),
        prompt=sum(verdict.served.prompt for verdict in verdicts),
        read=sum(verdict.served.read for verdict in verdicts),
        breaks=sum(verdict.is_break for verdict in verdicts),
    )


def over_time(verdicts: Sequence[Verdict], columns: int) -> list[Totals]:
    """The answered requests, in at most that many equal runs."""
    answered = [verdict for verdict in verdicts if verdict.request.answered]
    columns = min(columns, len(answered))
    runs = (answered[len(answered) * i // columns : len(answered) * (i + 1) // columns] for i in range(columns))
    return list(map(token_totals, runs))


class Summariser:
    """Takes a tracker's verdicts in order. It keeps their requests, for replays, and not the verdicts."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._summaries: dict[str, Summary] = {}
        self._advisers: dict[str, Adviser] = {}
        self._answered: list[tuple[str, Request]] = []

    def add(self, verdict: Verdict) -> None:
        served, request = verdict.served, verdict.served.request
        summary = self._summaries.get(verdict.conversation) or self._open(verdict)
        summary.model, summary.rules_assumed = request.model, served.route.rules.assumed
        if request.time is not None and request.time > (summary.last_time or 0):
            summary.last_time = request.time
        summary.title = (request.thread and request.thread.title) or summary.title or served.tip.prompt
        if request.pending:
            return
        totals = summary.totals
        totals.requests += 1
        if request.failed:
            totals.failed += 1
            return
        self._advisers[verdict.conversation].add(verdict)
        self._answered.append((verdict.conversation, request))
        usage, cost = request.usage, served.cost
        totals.prompt += served.prompt
        totals.read += served.read
        totals.write += served.write
        totals.estimated += usage is None or usage.read is None
        totals.seconds += (usage and usage.prefill_seconds) or 0
        totals.unpriced += cost is None
        totals.priced_usd += cost or 0
        if verdict.loss is not None:
            _charge(self._summaries.get(verdict.loss.charged_to or "", summary), verdict)

    def summary(self, conversation: str, advise: bool = False) -> Summary:
        """A copy that later verdicts leave alone. Advice costs replays, so it is only there on request."""
        summary = self._summaries[conversation]
        advice = self._advisers[conversation].advice(self._tracker.rules) if advise else []
        return replace(summary, totals=copy(summary.totals), advice=advice)

    def summaries(self, advise: bool = False) -> list[Summary]:
        return [self.summary(conversation, advise) for conversation in self._summaries]

    def from_cold(self) -> Bill:
        """What the log is predicted to cost with nothing warm from an earlier run."""
        return bill(replay(self._answered, self._tracker.rules, self._tracker.memo))

    def _open(self, verdict: Verdict) -> Summary:
        request, thread = verdict.request, verdict.request.thread
        summary = Summary(verdict.conversation, agent=agent_of(request), first_time=request.time)
        if thread is not None:
            summary.project, summary.parent = thread.project, thread.parent and conversation_id(thread.parent)
        self._summaries[verdict.conversation] = summary
        self._advisers[verdict.conversation] = Adviser(self._tracker.memo)
        return summary


def _charge(summary: Summary, verdict: Verdict) -> None:
    loss, lost, totals = verdict.loss, verdict.lost_tokens, summary.totals
    assert loss is not None
    usd, seconds, exact = verdict.lost_usd, verdict.lost_seconds, verdict.lost_exactly
    totals.breaks += verdict.is_break
    totals.lost_tokens += lost
    totals.lost_estimated += not exact
    totals.priced_lost_usd += usd or 0
    totals.lost_seconds += seconds or 0
    change = verdict.change if loss.cause == "edit" else None
    was, now = (segment and segment.without_text() for segment in (change[1:] if change else (None, None)))
    place = verdict.request.source, verdict.conversation, verdict.number, verdict.request.time
    worst = Occurrence(*place, verdict.summary, loss.suspects, lost, usd, was, now)

    def part(title: str, cause: Cause, fix: str, tokens: int) -> Finding:
        share = tokens / lost if lost else 1
        return Finding(title, cause, fix, 1, tokens, usd and usd * share, seconds and seconds * share, worst, exact)

    found = [part(loss.explanation.title, loss.cause, loss.explanation.fix, lost - loss.unexplained_tokens)]
    if loss.unexplained_tokens:
        found.append(part(UNEXPLAINED, "unexplained", "", loss.unexplained_tokens))
    summary.findings = _merged([*summary.findings, *found])
