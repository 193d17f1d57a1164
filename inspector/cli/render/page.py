"""Lines of text for a terminal or a pipe. Colour only underlines what the words and shapes already say."""

import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from inspector.cli.shared import write

# Narrower, the tables fall apart; wider, lines are hard to read.
_NARROWEST = 50
_WIDEST = 100
_SHORTEST = 24
# The size of a screen, when the output does not go to one.
_PIPE_SIZE = 80, 40
_EIGHTHS = " ▏▎▍▌▋▊▉"


class Page:
    """The room on standard output."""

    def __init__(self) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False)
        width, height = self._console.size if sys.stdout.isatty() else _PIPE_SIZE
        self.width = min(max(width, _NARROWEST), _WIDEST)
        # A line is left for the shell's prompt.
        self.height = max(height, _SHORTEST) - 1

    def print(self, lines: Iterable[Text]) -> None:
        with self._console.capture() as captured:
            self._console.print(Text("\n").join(lines), soft_wrap=True)
        write(captured.get())

    def wrapped(self, text: Text, indent: int = 0) -> list[Text]:
        lines = list(text.wrap(self._console, self.width - indent))
        for line in lines:
            line.rstrip()
        return lines

    def hung(self, lead: Text, text: Text) -> list[Text]:
        """Text after a lead, with its further lines indented as far."""
        first, *rest = self.wrapped(text, len(lead))
        return [Text.assemble(lead, first), *(Text.assemble(" " * len(lead), line) for line in rest)]


def fitted(text: Text, width: int) -> Text:
    """Cut or padded to that width."""
    text = text.copy()
    text.truncate(width, overflow="ellipsis", pad=True)
    return text


def column_widths(rows: Iterable[Sequence[str]]) -> list[int]:
    """Each with two spaces before it."""
    return [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]


def figures(cells: Sequence[str], widths: Sequence[int]) -> str:
    return "".join(map(str.rjust, cells, widths))


def bar(share: float, width: int) -> str:
    """A share above one runs off the end."""
    if share > 1:
        return "█" * width + "▶"
    whole, eighths = divmod(round(share * width * 8), 8)
    return ("█" * whole + _EIGHTHS[eighths]).rstrip()
