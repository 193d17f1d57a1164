"""The keys, and what each sign means."""

from itertools import zip_longest
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.tui.kit import Line, PageContent, PageScreen, Span, fitted, rule, wrapped
from inspector.tui.panes import BAR

KEYS = {
    "↑ ↓  j k": "move; also the wheel, PgUp, PgDn, g and G",
    "← →  h l": "previous or next pane; also tab",
    "n N": "next or previous break or edit",
    "b": "the worst break",
    "enter": "the diff, or all about a request; opens a fold or a conversation; also a double click",
    "s": "summary: hit rate, causes and advice",
    "w": "what if: try an edit on this request",
    "f": "follow the newest request again",
    "c": "the conversations",
    "t": "turn between Chain and Tools",
    "/": "find in this pane",
    "d": "damaged lines",
    "T": "dark or light",
    "ctrl+p": "the command palette",
    "q": "quit, or go back",
}
WORDS = {
    "key": "a hash of a segment and all before it, so one edit gives all that follows a new key",
    "divergence": "the first segment whose key differs from the previous request's",
    "boundary": "the end of what the cache served; often earlier, as entries exist only where they were written",
    "lost": "sent before, and yet not served",
}
SIGNS: dict[str, list[tuple[Span, str]]] = {
    "Requests": [
        (("✕", "alarm"), "a break: it lost enough to matter"),
        (("Δ", "warn"), "an edit that lost next to nothing"),
        (("!", "warn"), "a failed request"),
        (("…", "dim"), "sent, and not yet answered"),
        *zip(BAR, ("tokens read from the cache", "tokens lost", "new tokens"), strict=True),
        (("╴ ╋", "bad"), "breaks, on the scrollbar"),
        (("~", "text"), "an estimate; money is at API prices"),
    ],
    "Chain": [
        (("┃", "good"), "served by the cache"),
        (("=", "good"), "the same key as before"),
        (("≠", "warn"), "another key"),
        (("+ − Δ", "warn"), "added, deleted, changed in place"),
        (("◆", "accent"), "a marker"),
        (("▸", "accent"), "a fold"),
        (("?", "dim"), "a part that the log does not hold"),
    ],
    "Tools": [
        (("●", "warn"), "changed in that request, newest on the right"),
        (("2×", "warn"), "how often, then how many requests ago"),
    ],
    "Diff": [(("[-was-]", "removed"), "removed text"), (("{+now+}", "added"), "added text")],
    "Beside the sentence": [
        (("→", "good"), "the fix"),
        (("?", "warn"), "a suspect, not known to have mattered"),
        (("»", "accent"), "the provider's own diagnosis"),
    ],
}
TWO_COLUMNS = 104


class HelpScreen(PageScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark", "dismiss", show=False)]

    def __init__(self) -> None:
        super().__init__("Help")

    def write(self, width: int) -> PageContent:
        column = (width - 4) // 2 if width >= TWO_COLUMNS else width
        left = _section("Keys", [((key, "accent"), does) for key, does in KEYS.items()], column, 10)
        left += _section("Words", [((word, "strong"), means) for word, means in WORDS.items()], column, 10)
        right = [line for title, signs in SIGNS.items() for line in _section(title, signs, column, 7)]
        if column == width:
            return PageContent(left + right)
        return PageContent([[*fitted(a or [], column + 4), *(b or [])] for a, b in zip_longest(left, right)])


def _section(title: str, entries: list[tuple[Span, str]], width: int, indent: int) -> list[Line]:
    lines = [rule([(title, "strong")], width)]
    for (sign, ink), meaning in entries:
        first, *rest = wrapped([(meaning, "text")], width, (" " * (indent + 2), "text"))
        lines += [[*fitted([(sign, ink)], indent, right=True), ("  ", "text"), *first[1:]], *rest]
    return [*lines, []]
