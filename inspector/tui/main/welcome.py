"""What shows until there is a request: how to get a log."""

from collections.abc import Sequence
from os.path import lexists
from pathlib import Path
from shlex import quote

from inspector.tracker.text import counted
from inspector.tui.kit import Line, StaticLines, blank, wrapped
from inspector.tui.panes import home_relative

WIDEST = 76


class Welcome(StaticLines):
    """The ways to get a log, and the folders that are watched."""

    def __init__(self, agents_write_here: bool) -> None:
        super().__init__()
        self.paths: Sequence[Path] = ()
        self._agents_write_here = agents_write_here
        self._files: int | None = None

    def show(self, files: int | None) -> None:
        """How many logs were found, or None while they are being read."""
        if files != self._files:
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
        first = "Start Claude Code, Codex, OpenCode, Gemini CLI or another agent: its session opens here."
        out = ""
        if not self._agents_write_here:
            first = "Copy a request log or an agent's transcript in: it opens by itself."
            folder = self.paths[0].parent if self.paths[0].suffix else self.paths[0]
            out = f" --out {quote(str(folder))}"
        for way, command in (
            (first, ""),
            ("Record any agent through a local proxy:", f"inspector record{out} -- COMMAND"),
            ("Or watch a sample session:", "inspector demo"),
        ):
            lines += [[], *wrapped([(way, "text")], width, ("→ ", "good"))]
            lines += wrapped([(command, "accent")], width, ("    ", "text")) if command else []
        return [*lines, [], [("Watching", "dim")], *self._folders(width)]

    def _folders(self, width: int) -> list[Line]:
        """Most of the agents' folders are of agents that are not installed, so those are only counted."""
        lines = []
        missing = [path for path in self.paths if not lexists(path)]
        for path in self.paths:
            if path not in missing or not self._agents_write_here:
                note = "  (does not exist yet)" if path in missing else ""
                lines += wrapped([(home_relative(path), "text"), (note, "dim")], width, blank(2))
        if missing and self._agents_write_here:
            words = f"{counted(len(missing), 'folder')} where agents keep their logs, none of which exists yet"
            lines += wrapped([(f"and {words}" if lines else words, "dim")], width, blank(2))
        return lines
