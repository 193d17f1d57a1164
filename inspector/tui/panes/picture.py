"""The Cache pane: the prompt as blocks to scale, with the markers' reach and the stored entries beneath it."""

from collections.abc import Sequence
from itertools import chain

from inspector.tracker.cache import CacheResult
from inspector.tracker.verdicts import Verdict
from inspector.tracker.views import Block, CachePicture, ChainRow, EntryState, StoredEntry, cache_picture
from inspector.tui.kit import Cells, Line, Span, StaticLines, TextStyle, blank

_LABEL_WIDTH = 8
# A block has an edge and at least one more cell.
_NARROWEST_BLOCK = 2
# A name cut shorter than this says nothing.
_SHORTEST_NAME = 4
# Entries in one state get lines of their own only if their ends are this share of the width apart.
_DISTINCT_SHARE = 0.12
_BLOCK_NAMES = {"tool_use": "call", "tool_result": "result"}
ENTRY_SIGNS: dict[EntryState, tuple[str, Span]] = {
    "read": ("read", ("●", "good")),
    "alive": ("alive", ("●", "dim")),
    "expired": ("expired", ("○", "bad")),
    "differs": ("differs", ("✕", "warn")),
    "out of reach": ("too far", ("●", "warn")),
    "missed": ("missed", ("●", "bad")),
    "other cache": ("apart", ("○", "warn")),
}
"""Each state's label, and the sign at the end of its entry."""


class CachePane(StaticLines):
    """Draws as many entries as its height allows, each on a line of its own."""

    _shown: tuple[Verdict, Sequence[ChainRow], Sequence[CacheResult]] | None = None

    def show(self, verdict: Verdict | None, rows: Sequence[ChainRow], earlier: Sequence[CacheResult]) -> None:
        self._shown = (verdict, rows, earlier) if verdict else None
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        return picture_lines(*self._shown, width, self.size.height) if self._shown else []


def picture_lines(
    verdict: Verdict, rows: Sequence[ChainRow], earlier: Sequence[CacheResult], width: int, height: int
) -> list[Line]:
    if verdict.request.failed:
        return [[("A failed request reads and writes nothing.", "dim")]]
    columns = max(width - _LABEL_WIDTH - 1, _NARROWEST_BLOCK)
    picture = cache_picture(verdict, rows, earlier, columns // _NARROWEST_BLOCK)
    return _Drawing(picture, columns, has_loss=verdict.loss is not None).lines(height)


class _Drawing:
    def __init__(self, picture: CachePicture, columns: int, has_loss: bool) -> None:
        self._picture = picture
        self._columns = columns
        self._has_loss = has_loss
        self._boundary = self._column(picture.boundary)
        self._divergence = None if picture.divergence is None else self._column(picture.divergence)
        if self._divergence == self._boundary and (picture.divergence or 0) > picture.boundary:
            # Less than a cell apart, but their order is what the picture is for.
            self._divergence += 1

    def lines(self, height: int) -> list[Line]:
        lines = [self._flags().line(), _labelled(("prompt", "text"), self._blocks())]
        if self._picture.markers:
            lines.append(_labelled(("markers", "dim"), self._markers()))
        entries = self._picture.entries
        if not entries:
            return [*lines, [("stored".ljust(_LABEL_WIDTH), "dim"), ("nothing yet", "dim")]]
        room = max(height - len(lines), 1)
        own = entries if len(entries) <= room else self._distinct(entries)[:room]
        # Once each state has a line, the last one gathers the entries that get none of their own.
        gathers = len(own) < len(entries) and room > len({entry.state for entry in entries} - {"alive"})
        if gathers:
            own = own[: room - 1]
        for entry in sorted(own, key=lambda entry: entry.tokens):
            label = ENTRY_SIGNS[entry.state][0]
            lines.append(_labelled((label, self._sign(entry)[1]), self._entry(entry)))
        if gathers:
            lines.append(_labelled(("others", "dim"), self._ends([entry for entry in entries if entry not in own])))
        return lines

    def _distinct(self, entries: Sequence[StoredEntry]) -> list[StoredEntry]:
        """Without those that would look like one before them."""
        least_gap = self._picture.scale * _DISTINCT_SHARE
        kept: list[StoredEntry] = []
        for entry in entries:
            if all(each.state != entry.state or abs(each.tokens - entry.tokens) > least_gap for each in kept):
                kept.append(entry)
        return kept

    def _column(self, tokens: int) -> int:
        return round(tokens * self._columns / self._picture.scale)

    def _last_cell(self, tokens: int) -> int:
        return max(self._column(tokens) - 1, 0)

    def _row(self) -> Cells:
        """With the boundary and the divergence running through it."""
        row = Cells(self._columns + 1)
        if self._divergence is not None:
            row.write(self._divergence, "▏", "warn")
        row.write(self._boundary, "▏", "accent")
        return row

    def _flags(self) -> Cells:
        """Each word stands beside its line, on the side away from the other if there is room."""
        row = Cells(_LABEL_WIDTH + self._columns + 1)
        flags: list[tuple[int, str, TextStyle]] = [(_LABEL_WIDTH + self._boundary, "boundary", "accent")]
        if self._divergence is not None:
            flags.append((_LABEL_WIDTH + self._divergence, "divergence", "warn"))
        flags.sort()
        for column, _, style in flags:
            row.write(column, "▏", style)
        for index, (column, word, style) in enumerate(flags):
            before, after = column - len(word), column + 1
            # A word that has no room beside its line goes beyond the other word.
            starts = [after, before] if index else [before, after]
            spaced = (start for start in range(before, -1, -1) if row.is_free(start, start + len(word) + 1))
            for start in chain(starts, spaced):
                if row.is_free(start, start + len(word)):
                    row.write(start, word, style)
                    break
        return row

    def _blocks(self) -> Cells:
        row = Cells(self._columns + 1)
        for block in self._picture.blocks:
            start, end = self._column(block.start), self._column(block.end)
            name = _name_of(block) if end - start > _SHORTEST_NAME else ""
            unread: TextStyle = "lost_block" if block.sent_before and self._has_loss else "new_block"
            for column, character in zip(range(start, end), f"▏{name}".ljust(end - start), strict=False):
                row.write(column, character, "read_block" if column < self._boundary else unread)
        return row

    def _markers(self) -> Cells:
        row = self._row()
        for start, marker in self._picture.markers:
            first = self._last_cell(start)
            row.write(first, "┄" * (self._last_cell(marker) - first), "dim")
        for _, marker in self._picture.markers:
            row.write(self._last_cell(marker), "◆", "accent")
        return row

    def _sign(self, entry: StoredEntry) -> Span:
        """An entry that is shorter than what was read is no loss, whatever became of it."""
        sign, style = ENTRY_SIGNS[entry.state][1]
        return sign, "dim" if entry.tokens < self._picture.boundary else style

    def _entry(self, entry: StoredEntry) -> Cells:
        row = self._row()
        sign, style = self._sign(entry)
        end = self._last_cell(entry.tokens)
        stroke = {"read": "━", "expired": "┄"}.get(entry.state, "─")
        row.write(0, stroke * end + sign, style)
        if entry.state == "differs":
            # It matches up to the divergence, which does not help: an entry is read whole or not at all.
            row.write(0, "─" * min(self._divergence or 0, end), "dim")
        return row

    def _ends(self, entries: Sequence[StoredEntry]) -> Cells:
        row = self._row()
        for entry in entries:
            row.write(self._last_cell(entry.tokens), *self._sign(entry))
        return row


def _labelled(label: Span, row: Cells) -> Line:
    return [label, blank(_LABEL_WIDTH - len(label[0])), *row.line()]


def _name_of(block: Block) -> str:
    """Only words of our own, so that each character is one cell wide."""
    segment = block.first
    if segment is None:
        return "not logged"
    if segment.part != "messages":
        return "tool" if segment.part == "tools" and block.segments == 1 else segment.part
    if block.segments > 1:
        return "messages"
    return _BLOCK_NAMES.get(segment.kind, "reply" if segment.role == "assistant" else "user")
