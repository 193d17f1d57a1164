"""Damaged lines, unreadable files, and whatever else went wrong while watching."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType

from inspector.tracker.text import counted
from inspector.tui.kit import PageContent, PageScreen, wrapped
from inspector.tui.panes import home_relative

if TYPE_CHECKING:
    from inspector.watch import Damaged


def in_brief(damaged: Damaged | None, notices: Sequence[str]) -> str:
    problems, count = (damaged.problems, damaged.count) if damaged else ((), 0)
    files = sum(not problem.line for problem in problems)
    counts = {"damaged line": count - files, "unreadable file": files, "notice": len(notices)}
    return ", ".join(counted(number, noun) for noun, number in counts.items() if number)


class ProblemsScreen(PageScreen):
    """Each problem with its file, line and reason."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("d", "dismiss", show=False)]

    def __init__(self, damaged: Damaged | None, notices: Sequence[str]) -> None:
        super().__init__(in_brief(damaged, notices) or "No damaged lines")
        self._problems, self._count = (damaged.problems, damaged.count) if damaged else ((), 0)
        self._notices = notices

    def write(self, width: int) -> PageContent:
        problems = self._problems
        lines = [line for notice in self._notices for line in wrapped([(notice, "text")], width, ("! ", "warn"))]
        for path, number, reason in problems:
            place = f"{home_relative(path)}:{number}" if number else home_relative(path)
            lines += wrapped([(f"{place}  ", "text"), (reason, "warn")], width, ("! ", "warn"))
        closing = "These were skipped, and the rest was read." if problems else "Every line was read."
        if unlisted := self._count - len(problems):
            closing = f"And {unlisted:,} more. {closing}"
        return PageContent([*lines, [], *wrapped([(closing, "dim")], width)])
