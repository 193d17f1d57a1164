"""The Tools pane: how stable each tool, and the system prompt, has been."""

from textual.content import Content

from inspector.tracker.edits import STRIP_LENGTH, ChangeRecord
from inspector.tracker.text import counted, tokens
from inspector.tracker.verdicts import Verdict, agent_of
from inspector.tui.kit import Column, Line, RowList, joined, length, rule, table, wrapped
from inspector.tui.panes.chain import DiffAsked
from inspector.tui.panes.labels import short

LONGEST_NAME = 40


def _columns(name_width: int, changed_width: int) -> tuple[Column, ...]:
    return (
        Column("tool", 9, stretch=max(min(name_width, LONGEST_NAME) - 9, 0)),
        Column("digest", 8, spare=1),
        Column("size", 6, right=True, spare=2),
        Column("changed", max(changed_width, 8)),
        Column("state", 8),
        Column("recent", 6, stretch=STRIP_LENGTH - 6),
    )


class ToolsPane(RowList):
    """The system prompt, the stable tools, the stable-first line, and the rest."""

    caption = Content("Tools")

    def __init__(self) -> None:
        super().__init__()
        self.verdict: Verdict | None = None
        self._rows: list[ChangeRecord | Line] = []
        self._columns = _columns(0, 0)

    def show(self, verdict: Verdict | None) -> None:
        self.verdict = verdict
        self.can_focus = verdict is None or bool(verdict.tools.tools)
        self.arrive()

    def arrive(self) -> None:
        self._rows = self._layout(self.verdict, self.line_width) if self.verdict else []
        tracks = {index: row for index, row in enumerate(self._rows) if isinstance(row, ChangeRecord)}
        longest = max((len(self._label(track)) for track in tracks.values()), default=0)
        self._columns = _columns(longest, max((length(self._changed(track)) for track in tracks.values()), default=0))
        unstable = next((index for index, track in tracks.items() if not self._is_stable(track)), 0)
        self.top = unstable - self.page // 3
        self.place(unstable)

    def _layout(self, verdict: Verdict, width: int) -> list[ChangeRecord | Line]:
        report = verdict.tools
        if not report.tools:
            return [self._in_a_line(verdict)]
        by_name = {tool.name: tool for tool in report.tools}
        names, stable = report.stable_first()
        tracks, unstable = [by_name[name] for name in names], names[stable:]
        above, below = tracks[:stable], tracks[stable:]
        if (system := verdict.system) is not None and system.size:
            above, below = ([system, *above], below) if self._is_stable(system) else (above, [*below, system])
        can_reorder = not agent_of(verdict.request)
        line = rule([("nothing is stable" if below else "all stable", "dim")], width)
        if above and below:
            marker = can_reorder and stable and verdict.served.route.rules.kind == "marker"
            line = rule([("stable up to here" + ": marker goes here" * bool(marker), "accent")], width, "accent")
        rows: list[ChangeRecord | Line] = [*above, line, *below]
        notes = [f"The name {name} is sent more than once." for name in report.duplicates]
        if behind := report.stable_behind:
            ahead = f"{unstable[0]} is sent ahead of {counted(behind, 'stable tool')}"
            notes.append(f"{ahead}. Send it after them." if can_reorder else f"{ahead}.")
        if verdict.request.head.system is None:
            notes.append("The system prompt is not logged: `inspector record` shows it.")
        return rows + [line for note in notes for line in wrapped([(note, "dim")], width)]

    def _in_a_line(self, verdict: Verdict) -> Line:
        head, system = verdict.request.head, verdict.system
        parts: list[Line] = [[("none sent", "dim")]]
        if head.tools is None:
            parts = [[("not logged: ", "dim"), ("inspector record", "text"), (" shows them", "dim")]]
        if system is not None and system.size:
            parts.append([("system prompt ", "dim"), *self._state(system), (f" {short(system.digest)}", "dim")])
        return [("Tools  ", "strong"), *joined(parts)]

    def _is_stable(self, track: ChangeRecord) -> bool:
        return self.verdict is None or track.is_stable(self.verdict.tools.request, self.verdict.tools.window)

    def _state(self, track: ChangeRecord) -> Line:
        return [("stable", "good")] if self._is_stable(track) else [("unstable", "warn")]

    def _changed(self, track: ChangeRecord) -> Line:
        """How often, and how many requests ago."""
        if self.verdict is None or (ago := self.verdict.tools.requests_since_change(track)) is None:
            return [("never", "dim")]
        return [(f"{track.changes}× ", "warn"), (f"{ago} ago" if ago else "now", "text")]

    def _label(self, track: ChangeRecord) -> str:
        return "(system)" if self.verdict and track is self.verdict.system else track.name

    @property
    def unstable(self) -> int:
        return sum(isinstance(row, ChangeRecord) and not self._is_stable(row) for row in self._rows)

    @property
    def track(self) -> ChangeRecord | None:
        """The one under the cursor."""
        row = self._rows[self.cursor] if self._rows else None
        return row if isinstance(row, ChangeRecord) else None

    @property
    def heading_height(self) -> int:
        return self.can_focus

    @property
    def count(self) -> int:
        return len(self._rows)

    def selectable(self, index: int) -> bool:
        return isinstance(self._rows[index], ChangeRecord)

    def action_choose(self) -> None:
        if (track := self.track) is not None:
            self.post_message(DiffAsked(track.name, track.was or track.now, track.now))

    def heading(self, width: int) -> list[Line]:
        return [table(self._columns, width).heading()]

    def draw(self, index: int, width: int) -> Line:
        track = self._rows[index]
        if not isinstance(track, ChangeRecord):
            return track
        assert self.verdict is not None
        columns, request = table(self._columns, width), self.verdict.tools.request
        recent = track.strip(request, columns.width("recent"))
        cells: dict[str, Line] = {
            "tool": [(self._label(track), "text" if self._is_stable(track) else "strong")],
            "digest": [(short(track.digest), "dim")],
            "size": [(f"{tokens(track.size)}B", "dim")],
            "changed": self._changed(track),
            "recent": [("●", "warn") if changed else ("·", "dim") for changed in recent],
            "state": self._state(track),
        }
        return columns.row(cells)
