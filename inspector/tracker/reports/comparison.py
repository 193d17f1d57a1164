"""Two runs side by side."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from inspector.tracker.cache import Bill, ColdCache
from inspector.tracker.reports.totals import Totals
from inspector.tracker.simulation import TrackedLog
from inspector.tracker.text import is_guessed
from inspector.tracker.verdicts import Verdict

Unit = Literal["dollars", "seconds", "count", "share"]


class ColdRun:
    """Takes a log's verdicts, and predicts its cost with nothing warm from an earlier run."""

    def __init__(self, log: TrackedLog) -> None:
        self._cache = ColdCache(log.rules, log.memo)

    def add(self, verdict: Verdict) -> None:
        if verdict.request.answered:
            self._cache.send(verdict.conversation, verdict.request)

    def result(self) -> Bill:
        return self._cache.bill


class Run(NamedTuple):
    """One side of a comparison."""

    totals: Totals
    cold: Bill
    """Predicted with nothing warm, since one run warms the cache for the next."""

    @classmethod
    def of(cls, totals: Totals, bills: Iterable[Bill]) -> "Run":
        bills = list(bills)
        prices = [bill.usd for bill in bills if bill.usd is not None]
        cold = Bill(sum(bill.computed for bill in bills), sum(prices) if len(prices) == len(bills) else None)
        return cls(totals, cold)

    @property
    def cost_usd(self) -> float | None:
        """None unless every request has a price: the cost of a part would decide a comparison wrongly."""
        return None if self.totals.unpriced else self.totals.cost_usd


class Figure(NamedTuple):
    """A value, or None if it is unknown."""

    value: float | None
    exact: bool


class Measure(NamedTuple):
    """One figure of both runs."""

    name: str
    unit: Unit
    old: Figure
    new: Figure

    @property
    def difference(self) -> Figure:
        old, new = self.old.value, self.new.value
        return Figure(None if old is None or new is None else round(new - old, 9), self.old.exact and self.new.exact)

    @property
    def relative(self) -> float | None:
        difference = self.difference.value
        return difference / self.old.value if difference is not None and self.old.value else None


class Comparison(NamedTuple):
    """Every measure that either run has, and the one to judge by."""

    measures: list[Measure]
    deciding: Measure
    """Money, or else time, or else tokens computed. Never the hit rate, which always favours never pruning."""
    deciding_from_cold: Measure


def compare(old: Run, new: Run) -> Comparison:
    before, after = _figures(old), _figures(new)
    measures = {name: Measure(name, unit, figure, after[name][1]) for name, (unit, figure) in before.items()}
    cost, time = measures["Input cost"], measures["Prefill time"]
    shown = [each for each in measures.values() if each is cost or (each.old.value, each.new.value) != (None, None)]
    if cost.difference.value is not None:
        return Comparison(shown, cost, measures["Input cost from a cold cache"])
    deciding = measures["Tokens computed"] if time.difference.value is None else time
    return Comparison(shown, deciding, measures["Tokens computed from a cold cache"])


def _figures(run: Run) -> dict[str, tuple[Unit, Figure]]:
    totals, exact = run.totals, not run.totals.estimated
    return {
        "Input cost": ("dollars", Figure(run.cost_usd, exact)),
        "Input cost from a cold cache": ("dollars", Figure(run.cold.usd, False)),
        "Prefill time": ("seconds", Figure(totals.seconds or None, True)),
        "Tokens computed": ("count", Figure(totals.computed, exact)),
        "Tokens computed from a cold cache": ("count", Figure(run.cold.computed, False)),
        "Requests": ("count", Figure(totals.requests, True)),
        "Prompt tokens": ("count", Figure(totals.prompt, exact)),
        "Tokens read": ("count", Figure(totals.read, exact)),
        "Tokens written": ("count", Figure(totals.write, exact)),
        "Breaks": ("count", Figure(totals.breaks, True)),
        "Hit rate": ("share", Figure(None if is_guessed(totals) else totals.hit_rate, exact)),
    }
