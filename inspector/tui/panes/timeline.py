"""One conversation's verdicts, arranged for the Requests pane."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence

from inspector.tracker.cache import CacheResult
from inspector.tracker.prompt import Segment
from inspector.tracker.reports import weight
from inspector.tracker.simulation import Ledger
from inspector.tracker.verdicts import Verdict
from inspector.tracker.views import EARLIER_REQUESTS


def next_stop(stops: Sequence[int], row: int, direction: int) -> int | None:
    """It wraps around."""
    index = bisect_left(stops, row + 1) if direction > 0 else bisect_left(stops, row) - 1
    return stops[index % len(stops)] if stops else None


class Timeline:
    """One conversation's requests, with each of the user's prompts before the request that first carried it."""

    def __init__(self, verdicts: Iterable[Verdict] = (), ledger: Ledger | None = None) -> None:
        """Whoever gives the `ledger` keeps it up."""
        self.rows: list[Verdict | Segment] = []
        self.row_of: dict[int, int] = {}
        self.breaks: list[int] = []
        self.stops: list[int] = []
        """The rows of breaks and edits, in order."""
        self.largest_prompt = 1
        self.answered: Verdict | None = None
        """The latest request that wrote to the cache."""
        self.ledger = ledger or Ledger()
        for verdict in verdicts:
            self.add(verdict)

    def add(self, verdict: Verdict) -> None:
        """A verdict with a known number replaces the earlier one."""
        if (row := self.row_of.get(verdict.number)) is None:
            if (prompt := verdict.new_prompt) is not None and not self._went_unanswered(prompt):
                self.rows.append(prompt)
            row = self.row_of[verdict.number] = len(self.rows)
            self.rows.append(verdict)
        else:
            self.rows[row] = verdict
            for listed in (self.breaks, self.stops):
                del listed[bisect_left(listed, row) : bisect_left(listed, row + 1)]
        if verdict.counts_as_break:
            insort(self.breaks, row)
        if verdict.counts_as_break or verdict.is_edit:
            insort(self.stops, row)
        self.largest_prompt = max(self.largest_prompt, verdict.served.prompt)
        if verdict.request.answered:
            self.answered = verdict

    def _went_unanswered(self, prompt: Segment) -> bool:
        """A prompt is new again to the request that follows a failed one, but it has its divider."""
        last = self.rows[-1] if self.rows else None
        sent = last.new_prompt if isinstance(last, Verdict) and not last.request.answered else None
        return sent is not None and sent.digest == prompt.digest

    def verdict(self, row: int) -> Verdict | None:
        found = self.rows[row] if row < len(self.rows) else None
        return found if isinstance(found, Verdict) else None

    def verdicts(self, start: int = 0, end: int | None = None) -> list[Verdict]:
        """Those in these rows."""
        return [row for row in self.rows[start:end] if isinstance(row, Verdict)]

    def earlier(self, row: int) -> list[CacheResult]:
        """As many answered requests before this row as the Cache pane draws."""
        recent = self.verdicts(max(row - 2 * EARLIER_REQUESTS, 0), row)
        return [verdict.served for verdict in recent if verdict.request.answered]

    def has_paid_back(self, verdict: Verdict) -> bool:
        entry = self.ledger.entry(verdict)
        return entry is not None and entry.paid_back

    def worst(self) -> int | None:
        """The row of the costliest break, leaving out edits that have paid back while there is another."""
        breaks = list(filter(None, map(self.verdict, self.breaks)))
        worst = max(breaks, key=lambda verdict: (not self.has_paid_back(verdict), weight(verdict)), default=None)
        return None if worst is None else self.row_of[worst.number]
