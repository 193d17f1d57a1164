"""What shows until there is a request: how to get a log."""

from collections.abc import Sequence
from os.path import lexists
from pathlib import Path
from shlex import quote

from inspector.tracker.text import counted
from inspector.tui.kit import Line, StaticLines, wrapped
from inspector.tui.panes.labels import home_relative

WIDEST = 76


class Welcome(StaticLines):
    def __init__(self, paths: Sequence[Path], agents_write_here: bool) -> None:
        super().__init__()
        self._paths, self._agents_write_here = paths, agents_write_here
        self._files: int | None = None

    def show(self, files: int | None) -> None:
        """How many logs were found, or None while they are being read."""
        self._files = files
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        column = min(width, WIDEST)
        lines: list[Line] = [[("Reading logs…".center(column), "dim")]] if self._files is None else self._guide(column)
        above: list[Line] = [[]] * max((self.size.height - len(lines)) // 3, 0)
        return [*above, *([(" " * ((width - column) // 2), "text"), *line] for line in lines)]

    def _guide(self, width: int) -> list[Line]:
        found = f" {counted(self._files, 'log')} found, with none yet." if self._files else ""
        lines = wrapped([("Waiting for the first request.", "strong"), (found, "dim")], width)
        first, out = "Start Claude Code, Codex, pi or oh-my-pi: its session opens here.", ""
        if not self._agents_write_here:
            first = "Copy a request log or an agent's transcript in: it opens by itself."
            folder = self._paths[0].parent if self._paths[0].suffix else self._paths[0]
            out = f" --out {quote(str(folder))}"
        for way, command in (
            (first, ""),
            ("Record any agent through a local proxy:", f"inspector record --upstream URL{out} -- COMMAND"),
            ("Or watch a sample session:", "inspector demo"),
        ):
            lines += [[], *wrapped([(way, "text")], width, ("→ ", "good"))]
            lines += wrapped([(command, "accent")], width, ("    ", "text")) if command else []
        lines += [[], [("Watching", "dim")]]
        for path in self._paths:
            missing = "  (does not exist yet)" * (not lexists(path))
            lines += wrapped([(home_relative(path), "text"), (missing, "dim")], width, ("  ", "text"))
        return lines
