"""Decide `inspector check`: which verdicts fail it, and whether a run passes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from inspector.tracker.edits import describe
from inspector.tracker.prompt import DigestMemo, Place
from inspector.tracker.reports.totals import Totals
from inspector.tracker.verdicts import Verdict, explain_edit


class Violation(NamedTuple):
    """An edit or a cause that its author can fix."""

    kind: str
    at: Place | None
    what: str
    fix: str


class Budget(NamedTuple):
    """What a run may do and still pass."""

    allowed: Mapping[str, float]
    """How many violations of each kind are excused."""
    min_hit_rate: float | None = None
    max_lost_tokens: int | None = None


class CheckResult(NamedTuple):
    """A run passes if it has no failures and is proved."""

    failing_kinds: frozenset[str]
    failures: list[str]
    """Each kind that is not excused, and each budget that is exceeded, in words."""
    is_proved: bool
    """False where nothing was compared, and no hit rate was asked for."""


def violations(verdict: Verdict, memo: DigestMemo) -> list[Violation]:
    """At most one of each kind."""
    found: dict[str, Violation] = {}
    for edit in verdict.gated_edits:
        if edit.kind not in found:
            change = describe(verdict.edits[verdict.edits.index(edit) :], memo)
            words = explain_edit(edit, change, verdict.served)
            found[edit.kind] = Violation(edit.kind, edit.at, words.what, words.fix)
    if (cause := verdict.gated_cause) and verdict.loss:
        found[cause] = Violation(cause, verdict.loss.at, verdict.loss.explanation.what, verdict.fix)
    return list(found.values())


def check(found: Iterable[Violation], totals: Totals, budget: Budget) -> CheckResult:
    counts = Counter(violation.kind for violation in found)
    failing = {kind: count for kind, count in counts.items() if count > budget.allowed.get(kind, 0)}
    failures = [
        f"{count} {kind} ({budget.allowed[kind]} allowed)" if kind in budget.allowed else f"{count} {kind}"
        for kind, count in failing.items()
    ]
    failures += _over_budget(totals, budget)
    return CheckResult(frozenset(failing), failures, is_proved=bool(totals.compared or budget.min_hit_rate))


def _over_budget(totals: Totals, budget: Budget) -> Iterator[str]:
    hit_rate = totals.hit_rate or 0
    if budget.min_hit_rate is not None and hit_rate < budget.min_hit_rate:
        about = "~" if totals.estimated else ""
        yield f"a hit rate of {about}{hit_rate:.2%} (at least {budget.min_hit_rate * 100:g}% wanted)"
    if budget.max_lost_tokens is not None and totals.lost_tokens > budget.max_lost_tokens:
        about = "" if totals.lost_exactly else "~"
        yield f"{about}{totals.lost_tokens:,} tokens lost ({budget.max_lost_tokens:,} allowed)"
