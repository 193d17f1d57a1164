"""The Tools pane: how stable each tool, and the system prompt, has been."""

from inspector.tracker.edits import STRIP_LENGTH, ChangeRecord
from inspector.tracker.text import tokens
from inspector.tracker.verdicts import Verdict, tool_advice
from inspector.tui.kit import Column, Line, RowList, TextStyle, joined, length, rule, table, wrapped
from inspector.tui.panes.chain import DiffAsked
from inspector.tui.panes.labels import short

_SHORTEST_NAME = 9
_LONGEST_NAME = 40
_SHORTEST_STRIP = 6
_FINGERPRINT_DIGITS = 8


def _columns(name_width: int, changed_width: int) -> tuple[Column, ...]:
    return (
        Column("tool", _SHORTEST_NAME, stretch=max(min(name_width, _LONGEST_NAME) - _SHORTEST_NAME, 0)),
        Column("digest", 8, spare=1),
        Column("size", 6, right=True, spare=2),
        Column("changed", max(changed_width, 8)),
        Column("state", 8),
        Column("recent", _SHORTEST_STRIP, stretch=STRIP_LENGTH - _SHORTEST_STRIP),
    )


class ToolsPane(RowList):
    """The system prompt, the stable tools, the stable-first line, and the rest. Without tools it is one line."""

    def __init__(self) -> None:
        super().__init__()
        self.verdict: Verdict | None = None
        self._rows: list[ChangeRecord | Line] = []
        self._columns = _columns(0, 0)

    def show(self, verdict: Verdict | None) -> None:
        self.verdict = verdict
        self.can_focus = verdict is None or bool(verdict.tools.tools)
        self.reveal()

    def reveal(self) -> None:
        self._rows = self._layout(self.verdict, self.line_width) if self.verdict else []
        records = {index: row for index, row in enumerate(self._rows) if isinstance(row, ChangeRecord)}
        name_width = max((len(self._label(record)) for record in records.values()), default=0)
        changed_width = max((length(self._changed(record)) for record in records.values()), default=0)
        self._columns = _columns(name_width, changed_width)
        first_unstable = next((index for index, record in records.items() if not self._is_stable(record)), 0)
        self.top = first_unstable - self.page_height // 3
        self.place(first_unstable)

    @property
    def fingerprint(self) -> str:
        """Of the tools and the system prompt together, with how many forms they have had."""
        if self.verdict is None or self.verdict.fingerprint is None:
            return ""
        return f"{self.verdict.fingerprint[:_FINGERPRINT_DIGITS]} v{self.verdict.head_version}"

    @property
    def unstable(self) -> int:
        return sum(isinstance(row, ChangeRecord) and not self._is_stable(row) for row in self._rows)

    @property
    def record(self) -> ChangeRecord | None:
        """The one under the cursor."""
        row = self._rows[self.cursor] if self._rows else None
        return row if isinstance(row, ChangeRecord) else None

    @property
    def heading_height(self) -> int:
        return 1 if self.can_focus else 0

    @property
    def count(self) -> int:
        return len(self._rows)

    def selectable(self, index: int) -> bool:
        return isinstance(self._rows[index], ChangeRecord)

    def action_choose(self) -> None:
        if (record := self.record) is not None:
            self.post_message(DiffAsked(record.name, record.was or record.now, record.now))

    def heading(self, width: int) -> list[Line]:
        return [table(self._columns, width).heading()]

    def draw(self, index: int, width: int) -> Line:
        record = self._rows[index]
        if not isinstance(record, ChangeRecord):
            return record
        assert self.verdict is not None
        columns = table(self._columns, width)
        recent = record.strip(self.verdict.tools.request, columns.width("recent"))
        cells: dict[str, Line] = {
            "tool": [(self._label(record), "text" if self._is_stable(record) else "strong")],
            "digest": [(short(record.digest), "dim")],
            "size": [(f"{tokens(record.size)}B", "dim")],
            "changed": self._changed(record),
            "recent": [("●", "warn") if changed else ("·", "dim") for changed in recent],
            "state": self._state(record),
        }
        return columns.row(cells)

    def _layout(self, verdict: Verdict, width: int) -> list[ChangeRecord | Line]:
        if not verdict.tools.tools:
            return [self._without_tools(verdict)]
        advice = tool_advice(verdict)
        divides = bool(advice.stable and advice.unstable)
        style: TextStyle = "accent" if divides else "dim"
        line = rule([(advice.line, style)], width, "accent" if divides else "faint")
        notes = [line for note in advice.notes for line in wrapped([(note, "dim")], width)]
        return [*advice.stable, line, *advice.unstable, *notes]

    def _without_tools(self, verdict: Verdict) -> Line:
        parts: list[Line] = [[("none sent", "dim")]]
        if verdict.request.head.tools is None:
            parts = [[("not logged: ", "dim"), ("inspector record", "text"), (" shows them", "dim")]]
        system = verdict.system
        if system is not None and system.size and verdict.request.head.system is not None:
            parts.append([("system prompt ", "dim"), *self._state(system)])
        return joined(parts)

    def _is_stable(self, record: ChangeRecord) -> bool:
        return self.verdict is None or record.is_stable(self.verdict.tools.request, self.verdict.tools.window)

    def _state(self, record: ChangeRecord) -> Line:
        return [("stable", "good")] if self._is_stable(record) else [("unstable", "warn")]

    def _changed(self, record: ChangeRecord) -> Line:
        """How often, and how many requests ago."""
        ago = self.verdict.tools.requests_since_change(record) if self.verdict else None
        if ago is None:
            return [("never", "dim")]
        return [(f"{record.changes}× ", "warn"), (f"{ago} ago" if ago else "now", "text")]

    def _label(self, record: ChangeRecord) -> str:
        return "(system)" if self.verdict and record is self.verdict.system else record.name
