"""Markdown that also reads well as it is. Logged text in it stays text."""

import re
from collections.abc import Iterable, Sequence

from inspector.tracker.text import visible

# An underscore inside a word and a single tilde mark nothing up, and names and estimates are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&@#]|~(?=~)|(?<![^\W_])_|_(?![^\W_])|(?<=:)/(?=/)|(?<=www)\.")
_NARROWEST_COLUMN = 3


def markdown_escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible(text))


def markdown_code(text: str) -> str:
    """A code span, in which no name can be taken for markup. It is not for a table's cell."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{visible(text)}{padding}{fence}"


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> str:
    """The cells are Markdown already. The first `left` columns are aligned left, and the rest, for figures, right."""
    lines = [headings, *rows]
    widths = [max(_NARROWEST_COLUMN, *map(len, column)) for column in zip(*lines, strict=True)]

    def line(cells: Sequence[str], fill: str = " ") -> str:
        aligned = (
            cell.ljust(width, fill) if column < left else cell.rjust(width, fill)
            for column, (cell, width) in enumerate(zip(cells, widths, strict=True))
        )
        return f"| {' | '.join(aligned)} |"

    return "\n".join([line(headings), line([":"] * len(widths), "-"), *map(line, lines[1:])])
