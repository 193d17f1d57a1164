"""What lessons draw beside the real panes."""

from collections.abc import Callable, Sequence

from inspector.tracker.text import tokens
from inspector.tracker.verdicts import Bar, Verdict
from inspector.tracker.views import ChainRow, chain_rows
from inspector.tui.kit import Line, Span, StaticLines, TextStyle, blank, fitted, joined, wrapped
from inspector.tui.learn.text import WIDEST_TEXT, stressed
from inspector.tui.panes import BAR, bar, short
from inspector.tui.whatif import bar_with_figures

_HASHES_WIDTH = 44
_REQUEST_LABEL = 12
_REQUEST_FIGURE = 18


class PromptBar(StaticLines):
    """A request's bar, with its figures."""

    _shown: tuple[Verdict, int] | None = None

    def show(self, verdict: Verdict, scale: int) -> None:
        self._shown = verdict, scale
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        return bar_with_figures(*self._shown, width, stacked=self.size.height > 1) if self._shown else []


class Hashes(StaticLines):
    """Separate hashes beside chained keys, for the same request."""

    _verdict: Verdict | None = None

    def show(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        pairs: list[tuple[Line, Line]] = [([("   Separate hashes", "strong")], [("Chained keys", "strong")])]
        for row in chain_rows(self._verdict) if self._verdict else ():
            if row.was:
                name: Span = (f"{row.was.segment.preview[0]}  ", "strong")
                pairs.append(([name, *_compared(row, chained=False)], _compared(row, chained=True)))
        return [[*fitted(left, min(width // 2 + 3, _HASHES_WIDTH)), *right] for left, right in pairs]


def _compared(row: ChainRow, chained: bool) -> Line:
    was, now = (short(node.key if chained else node.segment.digest) if node else "" for node in (row.was, row.now))
    if not now:
        return [(was, "dim"), ("   deleted", "dim")]
    if was != now:
        return [(was, "dim"), (" ≠ ", "warn"), (now, "text"), (" miss", "warn")]
    finding: Span = (" hit", "good") if row.kind == "kept" else (" false hit", "alarm")
    return [(was, "dim"), (" = ", finding[1]), (now, "text"), finding]


class Illustration(StaticLines):
    """Whatever lines it was last given a way to draw."""

    _draw: Callable[[int], list[Line]] | None = None

    def show(self, draw: Callable[[int], list[Line]]) -> None:
        self._draw = draw
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        return self._draw(min(width, WIDEST_TEXT)) if self._draw else []


def token_strip(words: Sequence[str], is_cut: bool) -> list[Line]:
    """A sentence, whole or cut into its tokens."""
    if not is_cut:
        return [[], [("".join(words), "strong")]]
    styles: tuple[TextStyle, ...] = ("read_block", "new_block")
    pieces: Line = [(f"▏{word}", styles[index % 2]) for index, word in enumerate(words)]
    return [[], pieces, [], [(f"{len(words)} tokens, as one model might cut them. Each model has its own way.", "dim")]]


def work_by_request(verdicts: Sequence[Verdict], scale: int, with_cache: bool, width: int) -> list[Line]:
    """A bar for each request of a conversation, with the tokens that the model has to work through."""
    read, _, new = BAR
    legend: list[Line] = [[(f"{new[0]} worked through", "text")]]
    if with_cache:
        legend.append([(f"{read[0]} read from the cache", read[1])])
    lines = [[blank(_REQUEST_LABEL), *joined(legend, "   ")]]
    room = max(width - _REQUEST_LABEL - _REQUEST_FIGURE, 1)
    for verdict in verdicts:
        parts = verdict.bar if with_cache else Bar(0, 0, verdict.served.prompt)
        label: Line = [(f"request {verdict.number}", "dim")]
        figure: Line = [(f"  {tokens(parts.new, exact=False):>7} to work", "text")]
        lines.append([*fitted(label, _REQUEST_LABEL), *fitted(bar(parts, scale, room), room), *figure])
    return lines


def recap(points: Sequence[str], width: int) -> list[Line]:
    return [line for point in points for line in wrapped(stressed(point), width, ("· ", "accent"))]
