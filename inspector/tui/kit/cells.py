"""A line that is drawn cell by cell, for pictures and charts."""

from itertools import groupby

from inspector.tui.kit.spans import Line, Span
from inspector.tui.kit.themes import TextStyle

_EMPTY: Span = (" ", "text")


class Cells:
    """A row of a fixed width. Each character must be one cell wide, and what falls outside is dropped."""

    def __init__(self, width: int) -> None:
        self._cells = [_EMPTY] * max(width, 0)

    def write(self, start: int, text: str, style: TextStyle) -> None:
        for column, character in enumerate(text, start):
            if 0 <= column < len(self._cells):
                self._cells[column] = character, style

    def at(self, column: int) -> Span:
        return self._cells[column]

    def is_free(self, start: int, end: int) -> bool:
        return start >= 0 and end <= len(self._cells) and all(cell is _EMPTY for cell in self._cells[start:end])

    def line(self) -> Line:
        runs = groupby(self._cells, key=lambda cell: cell[1])
        return [("".join(character for character, _ in run), style) for style, run in runs]
