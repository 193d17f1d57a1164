"""What each day has cost, kept up as logs change."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta

from inspector.tracker.reports import Totals

WEEK = 7


class DailySpending:
    """A change in one log costs only the days that it touches, however many logs there are."""

    def __init__(self) -> None:
        self._by_day: defaultdict[str, dict[str, Totals]] = defaultdict(dict)
        self._days_of: dict[str, list[str]] = {}
        self._sums: dict[str, Totals] = {}

    def put(self, log: str, days: Iterable[tuple[str, Totals]]) -> None:
        """Replace all that is known of a log. `days` has ISO dates with totals, and a date may recur."""
        for day in self._days_of.pop(log, ()):
            self._by_day[day].pop(log, None)
            self._sums.pop(day, None)
        for day, totals in days:
            known = self._by_day[day].get(log)
            self._by_day[day][log] = totals if known is None else known + totals
            self._days_of.setdefault(log, []).append(day)
            self._sums.pop(day, None)

    def on(self, day: str) -> Totals:
        if day not in self._sums:
            self._sums[day] = Totals.sum(self._by_day.get(day, {}).values())
        return self._sums[day]

    def week(self, now: float) -> list[Totals]:
        """The last seven local days, today last."""
        today = date.fromtimestamp(now)
        return [self.on((today - timedelta(ago)).isoformat()) for ago in reversed(range(WEEK))]

    def ever(self) -> Totals:
        return Totals.sum(map(self.on, self._by_day))
