"""Damaged lines, unreadable files, and whatever else went wrong while watching."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.tracker.text import counted
from inspector.tui.kit import PageContent, PageScreen, wrapped
from inspector.tui.panes import home_relative
from inspector.watch import Damaged


def in_brief(damaged: Damaged, notices: Sequence[str]) -> str:
    files = sum(not problem.line for problem in damaged.problems)
    counts = {"damaged line": damaged.count - files, "unreadable file": files, "notice": len(notices)}
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


class ProblemsScreen(PageScreen):
    """Each problem with its file, line and reason."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("d", "dismiss", show=False)]

    def __init__(self, damaged: Damaged, notices: Sequence[str]) -> None:
        super().__init__(in_brief(damaged, notices) or "No damaged lines")
        self._damaged = damaged
        self._notices = notices

    def write(self, width: int) -> PageContent:
        problems = self._damaged.problems
        lines = [line for notice in self._notices for line in wrapped([(notice, "text")], width, ("! ", "warn"))]
        for path, number, reason in problems:
            place = f"{home_relative(path)}:{number}" if number else home_relative(path)
            lines += wrapped([(f"{place}  ", "text"), (reason, "warn")], width, ("! ", "warn"))
        closing = "These were skipped, and the rest was read." if problems else "Every line was read."
        if unlisted := self._damaged.count - len(problems):
            closing = f"And {unlisted:,} more. {closing}"
        return PageContent([*lines, [], *wrapped([(closing, "dim")], width)])
