"""The Chain pane: each segment with its key before and now."""

from dataclasses import dataclass

from textual.message import Message

from inspector.tracker.prompt import Node, Segment
from inspector.tracker.text import tokens
from inspector.tracker.verdicts import Verdict
from inspector.tracker.views import ChainRow, folded
from inspector.tui.kit import Background, Column, Line, RowList, Span, TextStyle, fitted, length, rule, table
from inspector.tui.panes.labels import key_of, name_of, preview_of

COLUMNS = (
    Column("segment", 22, stretch=999),
    Column("tokens", 7, right=True, spare=1),
    Column("keys", 23),
)
_SIGNS: dict[str, Span] = {
    "changed": ("Δ", "warn"),
    "inserted": ("+", "warn"),
    "appended": ("+", "dim"),
    "deleted": ("−", "bad"),
}
_REKEYED = ChainRow("rekeyed", label="same content, new key ↓  ")
SHORTEST_PREVIEW = 8
_ROWS_ABOVE = 3


@dataclass
class DiffAsked(Message):
    """The user wants to see these two forms of a segment."""

    title: str
    was: Segment | None
    now: Segment | None


class ChainPane(RowList):
    """A request's segments, with long runs folded as far as the pane's height needs."""

    def __init__(self) -> None:
        super().__init__()
        self.verdict: Verdict | None = None
        self.rows: list[ChainRow] = []
        self._unfolded: list[ChainRow] = []
        self._opened: set[int] = set()
        self._is_unfolded = False
        self._mark: tuple[int, int] | None = None
        self._wanted: int | None = None

    def show(self, verdict: Verdict | None, rows: list[ChainRow], segment: int | None = None) -> None:
        """Open at the divergence, at the tail after an append, or at the segment with this index."""
        self.verdict = verdict
        self._unfolded = rows
        self._opened = set()
        self._is_unfolded = False
        self._mark = None
        self._wanted = segment
        self.reveal()

    def reveal(self) -> None:
        self._fold()
        lines = {row.kind: index for index, row in enumerate(self.rows) if row.kind in ("boundary", "divergence")}
        target = lines.get("divergence")
        if self._wanted is not None:
            target = next((i for i, row in enumerate(self.rows) if row.now and row.now.depth > self._wanted), None)
        elif target is None and self.verdict and self.verdict.is_break:
            target = lines.get("boundary")
        self.place(self.count if target is None else target)
        top = self.cursor - max(self.page_height // 3, min(_ROWS_ABOVE, self.page_height - 1))
        first_line = min(lines.values(), default=self.cursor)
        if self.cursor - first_line + 2 < self.page_height:
            # Both lines show, with the cursor.
            top = min(first_line - 1, top)
        self.scroll_rows(top)

    def _fold(self) -> None:
        rows = self._unfolded
        if not self._is_unfolded:
            # One row is kept free for the note on new keys.
            rows = folded(rows, self._opened, 0 if self._opened else self.page_height - 1)
        self.rows = _with_rekeyed_note(rows)

    @property
    def segment_index(self) -> int | None:
        """Of the segment under the cursor, from 0, tools first; a fold's first. None on a deleted one."""
        span = self._span(self.cursor)
        return span and span[0]

    @property
    def selection(self) -> tuple[int, int] | None:
        """The first and last index from the mark to the cursor; with no mark, those of the row under the cursor."""
        ends = [*(self._mark or ()), *(self._span(self.cursor) or ())]
        return (min(ends), max(ends)) if ends else None

    @property
    def has_mark(self) -> bool:
        return self._mark is not None

    def toggle_mark(self) -> None:
        self._mark = None if self._mark else self._span(self.cursor)
        self.refresh()

    def unfold(self) -> None:
        here = self.rows[self.cursor] if self.rows else None
        self._is_unfolded = True
        self._fold()
        if here is not None:
            self.place(self._row_of(here.now, here.was))

    def _row_of(self, now: Node | None, was: Node | None) -> int:
        return next(index for index, row in enumerate(self.rows) if row.now is now and row.was is was)

    def _span(self, index: int) -> tuple[int, int] | None:
        if index >= self.count or (row := self.rows[index]).now is None:
            return None
        return row.now.depth - (row.folded or 1), row.now.depth - 1

    @property
    def count(self) -> int:
        return len(self.rows)

    def selectable(self, index: int) -> bool:
        return bool(self.rows[index].now or self.rows[index].was)

    def row_background(self, index: int) -> Background:
        span, selection = self._span(index), self._mark and self.selection
        if index != self.cursor and span and selection and selection[0] <= span[0] <= selection[1]:
            return "marked"
        return super().row_background(index)

    def searchable(self, index: int) -> str:
        row = self.rows[index]
        node = row.now or row.was
        about = f"{node.place} {name_of(node.segment)} {node.segment.preview}" if node else ""
        return f"{row.label} {about} {key_of(row.was)} {key_of(row.now)}"

    def action_choose(self) -> None:
        if not self.rows or (node := (row := self.rows[self.cursor]).now or row.was) is None:
            return
        if row.folded:
            self._opened.add(row.fold)
            self._fold()
            self.move(self._row_of(row.now, row.was))
        else:
            title = f"{node.place}  {name_of(node.segment)}"
            was, now = (each.segment if each else None for each in (row.was, row.now))
            self.post_message(DiffAsked(title, was, now))

    def heading(self, width: int) -> list[Line]:
        titles: dict[str, Line] = {"segment": [("  segment", "dim")], "keys": [("key before   key now", "dim")]}
        return [table(COLUMNS, width).heading(titles)]

    def _boundary_at(self, index: int) -> str | None:
        """Its label, on its own row or, with an arrow, on the edge beyond which it has scrolled."""
        if self.rows[index].kind == "boundary":
            return self.rows[index].label
        last = self.top + self.page_height - 1
        if index not in (self.top, last) or index == self.cursor or self.rows[index].kind == "divergence":
            return None
        beyond, arrow = (self.rows[:index], "↑") if index == self.top else (self.rows[index + 1 :], "↓")
        return next((f"{arrow} {row.label}" for row in beyond if row.kind == "boundary"), None)

    def draw(self, index: int, width: int) -> Line:
        row = self.rows[index]
        if (boundary := self._boundary_at(index)) is not None:
            return rule([(boundary, "accent")], width, "accent", "━")
        if row.kind == "divergence":
            return rule([(row.label, "warn")], width, "warn", "╌")
        if row is _REKEYED:
            return fitted([(row.label, "warn")], width, right=True)
        columns = table(COLUMNS, width)
        digits = max(len(str(self.verdict.served.tip.position if self.verdict else 0)), 2) + 1
        size: Line = [(tokens(row.tokens, exact=False) if row.tokens else "", "dim")]
        return columns.row(
            {"segment": _label(row, digits, columns.width("segment")), "tokens": size, "keys": _keys(row)}
        )


def _with_rekeyed_note(rows: list[ChainRow]) -> list[ChainRow]:
    """The note goes above the first row that has the same content under a new key."""
    first = next((index for index, row in enumerate(rows) if row.kind == "rekeyed"), None)
    return rows if first is None else [*rows[:first], _REKEYED, *rows[first:]]


def _label(row: ChainRow, digits: int, width: int) -> Line:
    sign = _SIGNS.get(row.kind, (" ", "text"))
    line: Line = [("┃" if row.served else " ", "good"), sign]
    node = row.now or row.was
    if node is None:
        label = row.label if digits + 3 + len(row.label) <= width else "not logged"
        return [*line, (f"{'?':>{digits}} {label}", "dim")]
    style: TextStyle = "text" if sign[1] == "dim" else sign[1]
    if row.folded:
        line += [(f"{'▸':>{digits}} ", "accent"), (row.label, style)]
    else:
        line += [(f"{_number(node):>{digits}} ", "dim"), (name_of(node.segment), style)]
    preview = "" if row.folded or node.segment.part == "tools" else preview_of(node.segment)
    room = width - length(line) - 2
    return [*line, (f"  {preview}", "dim")] if preview and room >= SHORTEST_PREVIEW else line


def _number(node: Node) -> str:
    """A message's index, on its first block. Tools and system blocks go by their names."""
    opens_message = node.parent.segment.part != "messages" or node.parent.position != node.position
    return str(node.position) if node.segment.part == "messages" and opens_message else ""


def _keys(row: ChainRow) -> Line:
    is_same = row.kind == "kept"
    relation: Span = ("   ", "text")
    if row.was and row.now:
        relation = (" = ", "good") if is_same else (" ≠ ", "warn")
    before: Span = (f"  {key_of(row.was):8}", "bad" if row.kind == "deleted" else "dim")
    now: Span = (f"{key_of(row.now):8}", "dim" if is_same else "text")
    return [before, relation, now, (" ◆" if row.marked else "", "accent")]
