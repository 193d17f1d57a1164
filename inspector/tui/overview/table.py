"""The overview's rows: one a session, with its state, context, countdown, cost and loss."""

from collections.abc import Sequence
from functools import cache

from textual.content import Content

from inspector.tracker.reports import Session
from inspector.tracker.text import money, price_of, tokens
from inspector.tracker.views import Urgency, seconds_warm, urgency_of
from inspector.tui.kit import ChoiceList, Column, Line, Span, TextStyle, joined, length, rule, table
from inspector.tui.overview.arrangement import Arrangement, Heading, SessionRow
from inspector.tui.panes import cost_of, ends_of, local_time, lost_of, style_of, time_left
from inspector.tui.status import ListedSession, Status, Target

STATE_SIGNS: dict[Urgency, Span] = {
    "going cold": ("◐", "warn"),
    "waiting": ("◐", "accent"),
    "working": ("●", "good"),
    "ended": ("○", "dim"),
}
_LONGEST_SOURCE = 24
_SHORTEST_SOURCE = 7
# Below this width the cache column drops its words and keeps its figures.
_SHORT_CACHE_BELOW = 96
_DAY = 86_400
# The columns are sized by this many of the first rows.
_SAMPLED = 60


@cache
def _columns(source_width: int, has_agents: bool, is_narrow: bool) -> tuple[Column, ...]:
    columns = (
        Column("", 1),
        Column("project", _SHORTEST_SOURCE, stretch=min(source_width, _LONGEST_SOURCE) - _SHORTEST_SOURCE),
        Column("session", 14, stretch=999),
        Column("agent", 11, spare=4, least_width=108),
        Column("state", 7, spare=2),
        Column("last", 6, right=True, spare=5, least_width=128),
        Column("context", 7, right=True, spare=3),
        Column("cache", 15 if is_narrow else 22),
        Column("cost", 8, right=True),
        Column("lost", 7, right=True),
    )
    return tuple(column for column in columns if has_agents or column.title != "agent")


class SessionsPane(ChoiceList):
    """The cursor stays with its session as the order changes."""

    def __init__(self, status: Status, arrangement: Arrangement) -> None:
        super().__init__()
        self.rows: Sequence[SessionRow | Heading] = ()
        self._status = status
        self._arrangement = arrangement
        self._source_width = _SHORTEST_SOURCE
        self._has_agents = False

    @property
    def selected(self) -> SessionRow | None:
        row = self.rows[self.cursor] if self.rows else None
        return row if isinstance(row, SessionRow) else None

    def list_sessions(self, onto: Target | None) -> None:
        """List the sessions again, with the cursor on this one or else on the first."""
        arrangement = self._arrangement
        self.rows = arrangement.rows(self._status.sessions, self._status.clock())
        sampled = [row.listed for row in self.rows[:_SAMPLED] if isinstance(row, SessionRow)]
        self._source_width = max([_SHORTEST_SOURCE, *(len(listed.source) for listed in sampled)])
        self._has_agents = any(listed.session.main.agent for listed in sampled)
        self.place(0 if onto is None else self._row_of(onto))
        notes = [f"by {arrangement.order}"]
        if arrangement.grouping:
            notes.append(f"grouped by {arrangement.grouping}")
        if arrangement.filter:
            notes.append(f"matching “{arrangement.filter}”")
        self.retitle(Content.assemble("Sessions", *((f" · {note}", "not bold $dim") for note in notes)))

    def _row_of(self, target: Target) -> int:
        """A session can be under several headings, so the row nearest to the cursor."""
        rows = (
            index
            for index, row in enumerate(self.rows)
            if isinstance(row, SessionRow) and row.listed.log == target.log and row.target == target
        )
        return min(rows, key=lambda index: abs(index - self.cursor), default=0)

    @property
    def count(self) -> int:
        return len(self.rows)

    def selectable(self, index: int) -> bool:
        return isinstance(self.rows[index], SessionRow)

    def heading(self, width: int) -> list[Line]:
        titles: dict[str, Line] = {"cache": [("cold in → risk", "dim")]} if width < _SHORT_CACHE_BELOW else {}
        return [table(self._columns(width), width).heading(titles)]

    def _columns(self, width: int) -> tuple[Column, ...]:
        return _columns(self._source_width, self._has_agents, width < _SHORT_CACHE_BELOW)

    def draw(self, index: int, width: int) -> Line:
        row = self.rows[index]
        if isinstance(row, Heading):
            figures = joined(
                ([(cost_of(row.totals), "text")] if cost_of(row.totals) else [], lost_of(row.totals)), ", "
            )
            return rule(joined(([(row.name, "accent")], figures), "  "), width)
        columns = table(self._columns(width), width)
        cells: dict[str, Line] = {"cost": [(cost_of(row.totals), "text")]}
        if row.totals.lost_tokens:
            # Never bold, which is kept for what needs the user now.
            style = style_of(row.totals)
            cells["lost"] = [(price_of(row.totals), "bad" if style == "alarm" else style)]
        if row.member is not None:
            cells["session"] = [("└ ", "dim"), (row.listed.title_of(row.member), "text")]
            cells["context"] = [(tokens(row.member.latest.prompt), "dim")]
            return columns.row(cells)
        cells["project"] = [(ends_of(row.listed.source, columns.width("project")), "dim")]
        return columns.row(cells | self._session_cells(row.listed, columns.width("cache")))

    def _session_cells(self, listed: ListedSession, cache_width: int) -> dict[str, Line]:
        session, now = listed.session, self._status.clock()
        urgency = urgency_of(session, now)
        sign, style = STATE_SIGNS[urgency]
        title_style: TextStyle = "text" if urgency == "ended" else "strong"
        others = len(session.members) - 1
        is_recent = now - (session.last_time or 0) < _DAY
        has_alert = any(each.target.log == listed.log and each.target.number for each in self._status.alerts.current)
        return {
            "": [("✕", "alarm") if has_alert else (sign, style)],
            "session": [(listed.title, title_style), (f" +{others}" if others else "", "dim")],
            "agent": [(session.main.agent, "dim")],
            "state": [(session.state(now), style)],
            "last": [(local_time(session.last_time, "%H:%M" if is_recent else "%b %d"), "dim")],
            "context": [(tokens(session.latest.prompt), "text")],
            "cache": _cache_cell(session, now, urgency, cache_width),
        }


def _cache_cell(session: Session, now: float, urgency: Urgency, width: int) -> Line:
    """The longest wording that fits."""
    latest, left = session.latest, seconds_warm(session, now)
    if left is None:
        return [] if urgency == "ended" else [("no set lifetime", "dim")]
    if left <= 0:
        resume = money(latest.resume_usd) if latest.resume_usd else ""
        wordings = [f"cold: {resume} to resume", f"cold → {resume}"] if resume else ["cold"]
        return [(next((each for each in wordings if len(each) <= width), "cold"), "dim")]
    if urgency == "working" or not latest.at_risk_usd:
        return [("warm ", "dim"), (time_left(left), "good")]
    is_urgent = urgency == "going cold"
    figures: Line = [(time_left(left), "good"), (f" → {money(latest.at_risk_usd)}", "text")]
    line: Line = [("cold in ", "dim"), *figures]
    if length(line) > width:
        line = figures
    return [(text, "badge") for text, _ in line] if is_urgent else line
