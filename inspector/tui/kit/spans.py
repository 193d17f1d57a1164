"""Lines of inked text. Nothing is parsed as markup, and every span passes through `visible` before it is measured."""

from collections.abc import Iterable, Mapping
from typing import cast

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from inspector.tracker.text import visible
from inspector.tui.kit.themes import TextStyle

Span = tuple[str, TextStyle]
Line = list[Span]

_CONSOLE = Console()


def plain(line: Line) -> str:
    return "".join(text for text, _ in line)


def length(line: Line) -> int:
    return cell_len(visible(plain(line)))


def clipped(line: Line, width: int) -> Line:
    """At most `width` cells, ending in an ellipsis where something was cut."""
    line = [(visible(text), ink) for text, ink in line if text]
    if cell_len(plain(line)) <= width:
        return line
    kept: Line = []
    for text, ink in line if width > 0 else ():
        if (size := cell_len(text)) >= width:
            return [*kept, (set_cell_size(text, width - 1) + "…", ink)]
        kept.append((text, ink))
        width -= size
    return kept


def fitted(line: Line, width: int, right: bool = False) -> Line:
    """Exactly `width` cells."""
    line = clipped(line, width)
    if not (room := max(width - cell_len(plain(line)), 0)):
        return line
    padding: Span = (" " * room, "text")
    return [padding, *line] if right else [*line, padding]


def spread(left: Line, right: Line, width: int) -> Line:
    """One line at each end. The left one gives way."""
    return [*fitted(left, width - length(right) - 1), (" ", "text"), *right]


def joined(parts: Iterable[Line], separator: str = " · ") -> Line:
    line: Line = []
    for part in filter(None, parts):
        line += [(separator, "dim"), *part] if line else part
    return line


def rule(label: Line, width: int, ink: TextStyle = "faint", stroke: str = "─") -> Line:
    line = clipped([(f"{stroke * 2} ", ink), *label], width)
    rest = width - length(line) - 1
    return [*line, (f" {stroke * rest}", ink)] if rest > 0 else line


def wrapped(line: Line, width: int, lead: Span = ("", "text")) -> list[Line]:
    """A paragraph that hangs from its `lead`."""
    indent = cell_len(lead[0])
    blank: Span = " " * indent, "text"
    text = Text.assemble(*((visible(text), ink) for text, ink in line))
    return [
        [blank if number else lead, *((part.plain[start:end], cast(TextStyle, ink)) for start, end, ink in part.spans)]
        for number, part in enumerate(text.wrap(_CONSOLE, max(width - indent, 2)))
    ]


def strip(line: Line, width: int, styles: Mapping[TextStyle, Style]) -> Strip:
    # Textual's cost follows the number of segments, so blanks and runs of one ink are merged.
    runs: Line = []
    for text, ink in fitted(line, width):
        if runs and (runs[-1][1] == ink or (ink == "text" and text.isspace() and runs[-1][1] not in _SHADED)):
            runs[-1] = runs[-1][0] + text, runs[-1][1]
        else:
            runs.append((text, ink))
    return Strip([Segment(text, styles[ink]) for text, ink in runs], width)


_SHADED = ("removed", "added")
