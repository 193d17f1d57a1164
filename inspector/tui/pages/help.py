"""A screen's keys, from its bindings, and the legend of its panes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.tui.kit import BaseScreen, Line, PageContent, PageScreen, blank, fitted, rule, wrapped
from inspector.tui.pages.legend import LEGEND, Entries

# Two columns from this width, as each is then wide enough for most entries.
_TWO_COLUMNS = 104
_COLUMN_GAP = 4
_SIGN_WIDTH = 10


class HelpScreen(PageScreen):
    """Sections of signs and their meanings, in one column or two."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark", "dismiss", show=False)]

    def __init__(self, sections: dict[str, Entries]) -> None:
        super().__init__("Help")
        self._sections = sections

    def write(self, width: int) -> PageContent:
        column = (width - _COLUMN_GAP) // 2 if width >= _TWO_COLUMNS else width
        sections = [_section(title, entries, column) for title, entries in self._sections.items()]
        if column == width:
            return PageContent([line for section in sections for line in section])
        left: list[Line] = []
        right: list[Line] = []
        for section in sections:
            min(left, right, key=len).extend(section)
        pairs = zip_longest(left, right)
        return PageContent([[*fitted(first or [], column + _COLUMN_GAP), *(second or [])] for first, second in pairs])


class HelpedScreen(BaseScreen):
    """`?` lists each binding that has a tooltip, and the `LEGENDS` that the screen names."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark", "help", "help", tooltip="Show this help")]
    LEGENDS: ClassVar[Sequence[str]] = ()

    def action_help(self) -> None:
        keys: Entries = [(("↑ ↓ j k", "accent"), "Move; also the wheel, PgUp, PgDn, g and G")]
        declared = Binding.make_bindings([*self.BINDINGS, *(each.binding for each in self.active_bindings.values())])
        by_tooltip: dict[str, Binding] = {}
        for binding in declared:
            if binding.tooltip and binding.key != "ctrl+q":
                by_tooltip.setdefault(binding.tooltip, binding)
        for tooltip, binding in by_tooltip.items():
            keys.append(((self.app.get_key_display(replace(binding, key_display=None)), "accent"), tooltip))
        self.app.push_screen(HelpScreen({"Keys": keys, **{name: LEGEND[name] for name in self.LEGENDS}}))


def _section(title: str, entries: Entries, width: int) -> list[Line]:
    lines = [rule([(title, "strong")], width)]
    for sign, meaning in entries:
        first, *rest = wrapped([(meaning, "text")], width, blank(_SIGN_WIDTH + 2))
        lines += [[*fitted([sign], _SIGN_WIDTH, right=True), blank(2), *first[1:]], *rest]
    return [*lines, []]
