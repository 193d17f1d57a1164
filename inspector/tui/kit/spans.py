"""Lines of styled text. Nothing is parsed as markup, and every span passes through `visible` before it is measured."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import cast, get_args

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.segment import Segment
from rich.text import Text
from textual.strip import Strip

from inspector.tracker.text import visible
from inspector.tui.kit.themes import Background, ShadedStyle, TextStyle, styles_of

Span = tuple[str, TextStyle]
Line = list[Span]

_CONSOLE = Console()
_SHADED = get_args(ShadedStyle)


def blank(cells: int) -> Span:
    return " " * cells, "text"


def plain(line: Line) -> str:
    return "".join(text for text, _ in line)


def length(line: Line) -> int:
    return cell_len(visible(plain(line)))


def clipped(line: Line, width: int) -> Line:
    """At most `width` cells, ending in an ellipsis where something was cut."""
    if width <= 0:
        return []
    line = [(visible(text), style) for text, style in line if text]
    if cell_len(plain(line)) <= width:
        return line
    kept: Line = []
    for text, style in line:
        size = cell_len(text)
        if size >= width:
            return [*kept, (set_cell_size(text, width - 1) + "…", style)]
        kept.append((text, style))
        width -= size
    return kept


def fitted(line: Line, width: int, right: bool = False) -> Line:
    """Exactly `width` cells."""
    line = clipped(line, width)
    room = width - cell_len(plain(line))
    if room <= 0:
        return line
    return [blank(room), *line] if right else [*line, blank(room)]


def spread(left: Line, right: Line, width: int) -> Line:
    """One line at each end. The left one gives way."""
    return [*fitted(left, width - length(right) - 1), blank(1), *right]


def joined(parts: Iterable[Line], separator: str = " · ") -> Line:
    """The parts that are not empty."""
    line: Line = []
    for part in filter(None, parts):
        line += [(separator, "dim"), *part] if line else part
    return line


def as_many_as_fit(parts: Iterable[Line], width: int, separator: str = " · ") -> Line:
    """The parts in order, up to the first that would not fit whole."""
    line: Line = []
    for part in parts:
        longer = joined((line, part), separator)
        if line and length(longer) > width:
            break
        line = longer
    return line


def rule(label: Line, width: int, style: TextStyle = "faint", stroke: str = "─") -> Line:
    """A horizontal line with a label near its start."""
    line = clipped([(f"{stroke * 2} ", style), *label], width)
    rest = width - length(line) - 1
    return [*line, (f" {stroke * rest}", style)] if rest > 0 else line


def wrapped(line: Line, width: int, lead: Span = ("", "text")) -> list[Line]:
    """A paragraph whose first line opens with `lead`, and whose other lines are indented as far."""
    indent = cell_len(lead[0])
    text = Text.assemble(*((visible(text), style) for text, style in line))
    lines: list[Line] = []
    for part in text.wrap(_CONSOLE, max(width - indent, 2)):
        spans = [(part.plain[start:end], cast(TextStyle, style)) for start, end, style in part.spans]
        lines.append([blank(indent) if lines else lead, *spans])
    return lines


def paragraphs_within(paragraphs: Sequence[tuple[Span, Line]], width: int, height: int) -> list[Line]:
    """Each after its lead. After the first, one that would leave no line for a later one is cut to a line."""
    lines: list[Line] = []
    for index, (lead, words) in enumerate(paragraphs):
        later = len(paragraphs) - index - 1
        whole = wrapped(words, width, lead)
        is_cut = index > 0 and len(lines) + len(whole) + later > height
        lines += [clipped([lead, *words], width)] if is_cut else whole
    return lines


def strip(line: Line, width: int, theme_name: str, background: Background) -> Strip:
    return _strip(tuple(line), width, theme_name, background)


# A key changes few lines of a pane, and the whole pane is drawn again.
@lru_cache(512)
def _strip(line: tuple[Span, ...], width: int, theme_name: str, background: Background) -> Strip:
    styles = styles_of(theme_name, background)
    # Textual's cost follows the number of segments, so blanks and runs of one style are merged.
    runs: Line = []
    for text, style in fitted(list(line), width):
        if runs and _continues(runs[-1][1], text, style):
            runs[-1] = runs[-1][0] + text, runs[-1][1]
        else:
            runs.append((text, style))
    return Strip([Segment(text, styles[style]) for text, style in runs], width)


def _continues(before: TextStyle, text: str, style: TextStyle) -> bool:
    return style == before or (style == "text" and text.isspace() and before not in _SHADED)
