"""The two top lines: what is watched and how long its cache lives; then whether it is healthy."""

from collections.abc import Callable

from textual import events

from inspector.tracker.reports import Summary, Totals
from inspector.tracker.text import counted, duration, money, percent
from inspector.tracker.verdicts import Verdict
from inspector.tui.kit import Line, StaticLines, joined, length, spread
from inspector.tui.panes.labels import hit_rate_of, price_of
from inspector.watch import Progressed

PROGRESS_CELLS = 10
LAST_MINUTE = 60
DAY = 86_400
# A request from further in the future than this shows that its clock is not ours.
CLOCK_SKEW = 60


def health(totals: Totals) -> list[Line]:
    predicted = " predicted" * (totals.estimated == totals.requests - totals.failed)
    state: Line = [(f"✓ no breaks{predicted}", "good")]
    if totals.breaks:
        state = [(f"✕ {counted(totals.breaks, 'break')}{predicted}", "alarm")]
    elif totals.hit_rate is None:
        return [[("no request has been answered", "dim")]]
    unit = " tokens" * (not totals.lost_usd and not totals.lost_seconds)
    lost: Line = [(price_of(totals), "bad"), (f"{unit} lost", "dim")] if totals.lost_tokens else []
    return [state, [(hit_rate_of(totals), "strong"), (" hit", "dim")], lost]


def countdown(verdict: Verdict | None, now: float) -> Line:
    if verdict is None or verdict.expires_at is None or now < (verdict.request.time or 0) - CLOCK_SKEW:
        return []
    if (left := verdict.expires_at - now) <= 0:
        # Whole minutes or days, so that an idle screen is seldom redrawn.
        step = DAY if -left >= DAY else 60
        return [("cache expired" + f" {duration(-left // step * step)} ago" * (-left >= step), "dim")]
    minutes, seconds = divmod(int(left), 60)
    at_risk = f", {money(verdict.at_risk_usd)} at risk" if verdict.at_risk_usd else ""
    clock = f"{minutes}:{seconds:02}" if minutes <= 60 else duration(left)
    if left < LAST_MINUTE:
        return [(f"cache expires in {clock}{at_risk}", "warn")]
    return [("cache warm ", "dim"), (clock, "good"), (at_risk, "dim")]


class Header(StaticLines):
    """Set its fields, then call `redraw`."""

    def __init__(self, watched: str, clock: Callable[[], float]) -> None:
        super().__init__()
        self._watched, self._clock = watched, clock
        self._shown: list[Line] = []
        self.note = ""
        self.following = True
        self.progress = Progressed(0, 0)
        self.problems = ""
        self.with_breaks = 0
        """How many of the conversations listed have any."""
        self.summary: Summary | None = None
        self.answered: Verdict | None = None

    @property
    def is_reading(self) -> bool:
        return self.progress.done < self.progress.total

    def on_mount(self) -> None:
        self.set_interval(0.5, self.redraw)

    def redraw(self) -> None:
        if (lines := self.lines(self.size.width)) != self._shown:
            self._shown = lines
            self.refresh()

    def on_click(self, event: events.Click) -> None:
        if event.y:
            self.app.simulate_key("d" if self.problems and event.x > self.size.width - len(self.problems) - 8 else "s")

    def lines(self, width: int) -> list[Line]:
        right = joined((self._state(), countdown(self.answered, self._clock())), "   ")
        room = width - length(right) - len("inspector     ")
        # The end of a path says most.
        place = self._watched if len(self._watched) <= room else f"…{self._watched[1 - room :]}" * (room > 8)
        name = "inspector  " * (not self.note or len(self.note) <= room)
        left: Line = [(name, "accent"), (self.note, "text") if self.note else (place, "dim")]
        problems: Line = [(f"! {self.problems}", "warn"), (" (d)", "dim")] if self.problems else []
        return [spread(left, right, width), spread(self._health(width - length(problems) - 2), problems, width)]

    def _state(self) -> Line:
        done, total = self.progress.done, self.progress.total
        if self.is_reading:
            cells = PROGRESS_CELLS * done // total
            bar: Line = [("━" * cells, "accent"), ("─" * (PROGRESS_CELLS - cells), "faint")]
            return [("reading ", "dim"), *bar, (f" {percent(done / total):>3}", "dim")]
        return [("● live", "good")] if self.following else [("○ held", "warn"), (" (f)", "dim")]

    def _health(self, width: int) -> Line:
        if (summary := self.summary) is None:
            return []
        totals = summary.totals
        more: Line = [(counted(totals.requests, "request"), "dim")]
        if totals.breaks and summary.findings:
            more = [("costliest: ", "dim"), (summary.findings[0].title, "text")]
        elif self.with_breaks and not totals.breaks:
            more = [(f"breaks in {counted(self.with_breaks, 'other')}", "warn"), (" (c)", "dim")]
        line = joined(health(totals))
        return joined((line, more)) if width - length(line) >= min(length(more) + 3, 30) else line
