"""Breaks that share a cause, ranked by what they cost."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.prompt import Segment, Source
from inspector.tracker.reports.totals import Totals
from inspector.tracker.simulation import LedgerKind, kind_of
from inspector.tracker.verdicts import NO_REASON, Cause, Explanation, Verdict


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


def findings_of(verdict: Verdict) -> list[Finding]:
    """A break's finding and, where it lost more than its edit explains, one for the rest."""
    loss = verdict.loss
    if loss is None:
        return []
    occurrence, seconds, exact = _occurrence(verdict), verdict.lost_seconds, verdict.lost_exactly

    def part(explanation: Explanation, cause: Cause, tokens: int) -> Finding:
        share = tokens / verdict.lost_tokens if verdict.lost_tokens else 1
        return Finding(
            id=explanation.id,
            title=explanation.title,
            cause=cause,
            fix=explanation.fix,
            count=1,
            lost_tokens=tokens,
            lost_usd=occurrence.lost_usd and occurrence.lost_usd * share,
            lost_seconds=seconds and seconds * share,
            lost_exactly=exact,
            worst=occurrence,
            ledger_kind=kind_of(verdict) if cause == "edit" else None,
        )

    found = [part(loss.explanation, loss.cause, verdict.lost_tokens - loss.unexplained_tokens)]
    if loss.unexplained_tokens:
        found.append(part(NO_REASON, "unexplained", loss.unexplained_tokens))
    return found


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
