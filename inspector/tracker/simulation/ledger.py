"""The deletes, prunes and compactions that really happened: what each cost, and what it has saved since."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from inspector.tracker.cache import CacheResult, size_of
from inspector.tracker.prompt import Node
from inspector.tracker.simulation.units import TokenPrices, Unit, amount, token_prices
from inspector.tracker.text import tokens
from inspector.tracker.verdicts import Appends, Verdict

LedgerKind = Literal["delete", "prune", "compaction"]
_PRUNING = ("pruned result", "dropped image", "dropped thinking")


class LedgerEntry(Struct, frozen=True, gc=False):
    """An edit that shortened a history, or several of one kind added up. Every figure is an estimate."""

    kind: LedgerKind
    unit: Unit
    freed_tokens: int
    cost: float
    """What was paid again because of it. For a compaction, also the summary and the call that wrote it."""
    saved: float
    """What the requests since would have paid for the freed tokens."""
    count: int = 1

    def __add__(self, other: "LedgerEntry") -> "LedgerEntry":
        return LedgerEntry(
            kind=self.kind,
            unit=self.unit,
            freed_tokens=self.freed_tokens + other.freed_tokens,
            cost=self.cost + other.cost,
            saved=self.saved + other.saved,
            count=self.count + other.count,
        )

    @property
    def paid_back(self) -> bool:
        return self.saved >= self.cost

    @property
    def sentence(self) -> str:
        outcome = "it has paid back" if self.paid_back else "it has not paid back"
        return (
            f"This {self.kind} freed {tokens(self.freed_tokens, exact=False)} tokens. "
            f"It cost {amount(self.cost, self.unit)} and has saved {amount(self.saved, self.unit)} since: {outcome}."
        )


def by_kind(entries: Iterable[LedgerEntry]) -> list[LedgerEntry]:
    """One entry for each kind and unit."""
    sums: dict[tuple[LedgerKind, Unit], LedgerEntry] = {}
    for entry in entries:
        key = entry.kind, entry.unit
        sums[key] = sums[key] + entry if key in sums else entry
    return list(sums.values())


class _Meter(Struct, gc=False):
    """What one token would have cost by now, had every request since the latest compaction carried it."""

    unit: Unit
    reading: float = 0


class _Edit(Struct, frozen=True, gc=False):
    kind: LedgerKind
    freed_tokens: int
    cost: float
    meter: _Meter
    reading: float
    """Of the meter, just before the edit."""

    def entry(self) -> LedgerEntry:
        saved = self.freed_tokens * (self.meter.reading - self.reading)
        return LedgerEntry(self.kind, self.meter.unit, self.freed_tokens, self.cost, saved)


class Ledger:
    """Takes a log's verdicts in order. An edit saves until the next compaction, which would have removed its text."""

    def __init__(self) -> None:
        self._edits: dict[str, dict[int, _Edit]] = {}
        self._meters: dict[str, _Meter] = {}
        self._summaries_lost: dict[str, int] = {}

    def add(self, verdict: Verdict) -> None:
        conversation, loss = verdict.conversation, verdict.loss
        if loss is None and verdict.edit == "append" and conversation not in self._meters:
            return
        if not verdict.request.answered:
            return
        if loss is not None and loss.charged_to is not None:
            self._summaries_lost[loss.charged_to] = verdict.lost_tokens
        meter, kind = self._meters.get(conversation), kind_of(verdict)
        if meter is None and kind is None:
            return
        prices = token_prices(verdict.served)
        if kind is not None and verdict.previous is not None:
            if meter is None or kind == "compaction" or meter.unit != prices.unit:
                meter = self._meters[conversation] = _Meter(prices.unit)
            freed = _freed_tokens(verdict, verdict.previous)
            if freed > 0:
                cost = self._cost(verdict, verdict.previous, prices)
                edit = _Edit(kind, freed, cost, meter, meter.reading)
                self._edits.setdefault(conversation, {})[verdict.number] = edit
        if meter is not None and meter.unit == prices.unit:
            meter.reading += prices.missed if _missed_anyway(verdict) else prices.read

    def add_appends(self, appends: Appends) -> None:
        meter = self._meters.get(appends.conversation)
        if meter is not None and (prices := token_prices(appends.served[0])).unit == meter.unit:
            meter.reading += prices.read * len(appends.served)

    def entry(self, verdict: Verdict) -> LedgerEntry | None:
        """Of the edit that this request made, as of the latest verdict."""
        edit = self._edits.get(verdict.conversation, {}).get(verdict.number)
        return None if edit is None else edit.entry()

    def entries(self, conversation: str) -> list[tuple[int, LedgerEntry]]:
        """Each with the number of the request that made the edit."""
        return [(number, edit.entry()) for number, edit in self._edits.get(conversation, {}).items()]

    def _cost(self, verdict: Verdict, previous: CacheResult, prices: TokenPrices) -> float:
        is_cold, extra = _missed_anyway(verdict), prices.missed - prices.read
        cost = 0 if is_cold else verdict.lost_tokens * extra
        if verdict.edit != "compaction":
            return cost
        added = (_tokens_of(verdict.served, [node]) for edit in verdict.edits for node in edit.added)
        summary = max(added, default=0)
        # Most logs leave the summarising call out, so it is taken to read the prompt before and write the summary.
        call = size_of(previous) * (prices.missed if is_cold else prices.read) + summary * prices.output
        return cost + call + (summary + self._summaries_lost.pop(verdict.conversation, 0)) * extra


def kind_of(verdict: Verdict) -> LedgerKind | None:
    """Which of the ledger's edits a request made, if any."""
    if verdict.edit == "compaction":
        return "compaction"
    if verdict.edit not in ("delete", "rewrite"):
        return None
    is_prune = verdict.change is not None and verdict.change.nature in _PRUNING
    if is_prune or verdict.request.recorded_edit == "rewrite":
        return "prune"
    return "delete" if verdict.edit == "delete" else None


def _missed_anyway(verdict: Verdict) -> bool:
    """Whether the history would have been paid for in full without any edit of it."""
    cause = verdict.cause
    return cause in ("expired", "model", "unmarked", "settings") or verdict.edit in ("tools", "system")


def _freed_tokens(verdict: Verdict, previous: CacheResult) -> int:
    if verdict.edit == "compaction" or not verdict.edits:
        return size_of(previous) - size_of(verdict.served)
    return sum(_tokens_of(previous, edit.removed) - _tokens_of(verdict.served, edit.added) for edit in verdict.edits)


def _tokens_of(served: CacheResult, run: tuple[Node, ...] | list[Node]) -> int:
    """Of neighbouring segments of a prompt."""
    return served.token_map.at(run[-1].offset) - served.token_map.at(run[0].parent.offset) if run else 0
