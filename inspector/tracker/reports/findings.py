"""Breaks that share a cause, ranked by what they cost."""

from collections.abc import Iterable
from sys import intern

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.prompt import Segment, Source
from inspector.tracker.reports.totals import Totals
from inspector.tracker.simulation import LedgerKind, kind_of
from inspector.tracker.verdicts import NO_REASON, Cause, Explanation, Verdict


class Occurrence(Struct, frozen=True, gc=False, array_like=True):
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


class Finding(Struct, frozen=True, gc=False, array_like=True):
    """A cause, with all the breaks that share it."""

    id: str
    title: str
    cause: Cause
    fix: str
    count: int
    lost_tokens: int
    lost_usd: float | None
    lost_seconds: float | None
    lost_exactly: bool
    worst: Occurrence
    ledger_kind: LedgerKind | None = None
    """Set where the edits behind it shortened the history."""
    paid_back: bool = False
    """Those edits have since saved more than they cost."""

    def __add__(self, other: "Finding") -> "Finding":
        return replace(
            other if weight(other.worst) > weight(self.worst) else self,
            count=self.count + other.count,
            lost_exactly=self.lost_exactly and other.lost_exactly,
            lost_tokens=self.lost_tokens + other.lost_tokens,
            lost_usd=_sum(self.lost_usd, other.lost_usd),
            lost_seconds=_sum(self.lost_seconds, other.lost_seconds),
        )

    @property
    def is_quiet(self) -> bool:
        """Whether there is nothing to fix."""
        return self.paid_back or self.cause == "provider"


def weight(loss: Finding | Occurrence | Totals | Verdict) -> tuple[float, int]:
    """Orders losses by money and then, as for unpriced models, by tokens."""
    return loss.lost_usd or 0, loss.lost_tokens


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each identifier, the costliest first. Edits that paid back stay apart from those that did not."""
    sums: dict[tuple[str, bool], Finding] = {}
    for finding in findings:
        key = finding.id, finding.paid_back
        sums[key] = sums[key] + finding if key in sums else finding
    return sorted(sums.values(), key=weight, reverse=True)


class _Tally(Struct):
    """The breaks of one finding so far."""

    explanation: Explanation
    cause: Cause
    worst: Verdict
    worst_weight: tuple[float, int]
    count: int = 0
    lost_tokens: int = 0
    lost_usd: float | None = None
    lost_seconds: float | None = None
    lost_exactly: bool = True


class Breaks:
    """Adds breaks up by finding. Only the worst of each is put into words."""

    def __init__(self) -> None:
        self._tallies: dict[str, _Tally] = {}

    def add(self, verdict: Verdict) -> None:
        """What a break lost beyond the loss that its edit explains goes to a finding of its own."""
        if (loss := verdict.loss) is not None:
            self._count(verdict, loss.explanation, loss.cause, verdict.lost_tokens - loss.unexplained_tokens)
            if loss.unexplained_tokens:
                self._count(verdict, NO_REASON, "unexplained", loss.unexplained_tokens)

    def findings(self) -> list[Finding]:
        # Thousands of conversations can have the same finding, and then share its words.
        return [
            Finding(
                id=intern(tally.explanation.id),
                title=intern(tally.explanation.title),
                cause=tally.cause,
                fix=intern(tally.explanation.fix),
                count=tally.count,
                lost_tokens=tally.lost_tokens,
                lost_usd=tally.lost_usd,
                lost_seconds=tally.lost_seconds,
                lost_exactly=tally.lost_exactly,
                worst=_occurrence(tally.worst),
                ledger_kind=kind_of(tally.worst) if tally.cause == "edit" else None,
            )
            for tally in self._tallies.values()
        ]

    def _count(self, verdict: Verdict, explanation: Explanation, cause: Cause, tokens: int) -> None:
        usd, seconds = verdict.lost_usd, verdict.lost_seconds
        own_weight = usd or 0, verdict.lost_tokens
        tally = self._tallies.get(explanation.id)
        if tally is None:
            tally = self._tallies[explanation.id] = _Tally(explanation, cause, verdict, own_weight)
        elif own_weight > tally.worst_weight:
            tally.explanation, tally.cause, tally.worst, tally.worst_weight = explanation, cause, verdict, own_weight
        share = tokens / verdict.lost_tokens if verdict.lost_tokens else 1
        tally.count += 1
        tally.lost_tokens += tokens
        tally.lost_usd = _sum(tally.lost_usd, usd and usd * share)
        tally.lost_seconds = _sum(tally.lost_seconds, seconds and seconds * share)
        tally.lost_exactly = tally.lost_exactly and verdict.lost_exactly


def _occurrence(verdict: Verdict) -> Occurrence:
    was = now = None
    if verdict.change is not None and verdict.cause in ("edit", "unshared"):
        was, now = verdict.change[1:3]
    return Occurrence(
        source=verdict.request.source,
        conversation=verdict.conversation,
        number=verdict.number,
        time=verdict.request.time,
        summary=verdict.summary,
        suspects=verdict.suspects,
        lost_tokens=verdict.lost_tokens,
        lost_usd=verdict.lost_usd,
        was=was and was.without_text(),
        now=now and now.without_text(),
    )


def _sum(first: float | None, second: float | None) -> float | None:
    return second if first is None else first + (second or 0)
