"""The first line of the live screens: what is watched, what today has cost, and any alert."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual import events

from inspector.tracker.reports import Totals
from inspector.tracker.text import percent
from inspector.tui.kit import Line, LiveLines, blank, joined, length, spread
from inspector.tui.panes import cost_of, lost_of
from inspector.tui.status.alerts import Alerts
from inspector.tui.status.sessions import SessionList

if TYPE_CHECKING:
    from inspector.watch import Progressed

_PROGRESS_CELLS = 10
_NAME: Line = [("inspector", "accent"), blank(2)]
# A path cut shorter than this says nothing.
_SHORTEST_PLACE = 12
_GAP = "   "


@dataclass
class Status:
    """What the app knows beyond the open conversation. The app alone changes it."""

    watched: str
    clock: Callable[[], float]
    sessions: SessionList
    alerts: Alerts
    progress: Progressed | None = None
    problems: str = ""
    note: str = ""
    """Shown in place of what is watched."""

    @property
    def is_reading(self) -> bool:
        return self.progress is not None and self.progress.done < self.progress.total


def spent(name: str, totals: Totals) -> Line:
    """Such as `today $31.74, $3.53 lost`. Empty where nothing has a price and nothing was lost."""
    cost: Line = [(cost_of(totals), "strong")] if cost_of(totals) else []
    figures = joined((cost, lost_of(totals)), ", ")
    return [(f"{name} ", "dim"), *figures] if figures else []


class TopLine(LiveLines):
    """`ending` gives what its screen puts at the right."""

    def __init__(self, status: Status, ending: Callable[[], list[Line]]) -> None:
        super().__init__()
        self._status = status
        self._ending = ending

    def on_click(self, event: events.Click) -> None:
        if self._status.alerts.current:
            self.app.simulate_key("a")
        elif self._status.problems:
            self.app.simulate_key("d")

    def lines(self, width: int) -> list[Line]:
        status = self._status
        problems: Line = [(f"! {status.problems}", "warn"), (" (d)", "dim")] if status.problems else []
        parts = [part for part in (problems, *self._ending(), self._progress()) if part]
        left = self._alert() or [*_NAME, (status.note, "text")]
        needed = min(length(left), width * 3 // 4) if status.alerts.current or status.note else length(left)
        # What stands furthest right matters least, but for the progress of reading.
        while parts and needed + length(joined(parts, _GAP)) >= width:
            del parts[-2 if status.is_reading and len(parts) > 1 else -1]
        right = joined(parts, _GAP)
        if not status.alerts.current and not status.note:
            left += self._place(width - length(left) - length(right) - len(_GAP))
        return [spread(left, right, width)]

    def _alert(self) -> Line:
        if not self._status.alerts.current:
            return []
        first, *others = self._status.alerts.current
        more = f" +{len(others)}" if others else ""
        return [(f" {first.what}{more} ", "badge"), (" a ", "accent"), (first.where, "strong")]

    def _place(self, room: int) -> Line:
        """The end of a path says most."""
        watched = self._status.watched
        if len(watched) <= room:
            return [(watched, "dim")]
        return [(f"…{watched[1 - room :]}", "dim")] if room >= _SHORTEST_PLACE else []

    def _progress(self) -> Line:
        progress = self._status.progress
        if progress is None or not self._status.is_reading:
            return []
        cells = _PROGRESS_CELLS * progress.done // progress.total
        bar: Line = [("━" * cells, "accent"), ("─" * (_PROGRESS_CELLS - cells), "faint")]
        return [("reading ", "dim"), *bar, (f" {percent(progress.done / progress.total):>3}", "dim")]
