"""What the what-if screen draws around the chain: the edits so far, their keys, and what they come to."""

from collections.abc import Sequence
from math import inf

from textual.binding import Binding

from inspector.tracker.text import money, tokens
from inspector.tracker.verdicts import Bar, Verdict
from inspector.tracker.whatif import Outcome
from inspector.tui.kit import ClickableKeys, Line, Span, StaticLines, TextStyle, blank, joined, length, spread, wrapped
from inspector.tui.panes import BAR, bar

_PAYBACK_STYLES: dict[float | None, TextStyle] = {None: "dim", 0: "good", inf: "warn"}
_LABEL_WIDTH = 11
# From this height, the bar has its figures on a line of their own.
_ROOMY = 9
# Room for this much is kept, so that the bar's scale holds still from one edit to the next.
_USUAL_LEGEND = 46
# The few tokens that frame a prompt would only distract.
_FRAMING_TOKENS = 8


def bar_with_figures(verdict: Verdict, scale: int, width: int, stacked: bool) -> list[Line]:
    """A prompt's bar, which `scale` tokens fill, with its figures beside or below it."""
    counts = verdict.bar._replace(new=0) if verdict.bar.new <= _FRAMING_TOKENS else verdict.bar
    parts: list[Line] = [
        [(f"{stroke} ", style), (f"{tokens(count, exact=False)} {name}", "text")]
        for (stroke, style), name, count in zip(BAR, Bar._fields, counts, strict=True)
        if count
    ]
    if verdict.cost_usd is not None:
        parts.append([(f"costs {money(verdict.cost_usd, exact=False)}", "strong")])
    legend = joined(parts, "  ")
    room = width if stacked else width - max(length(legend), _USUAL_LEGEND) - 2
    drawn = bar(counts, scale, room) if room > len(BAR) and any(counts) else []
    return [drawn, legend] if stacked else [spread(drawn, legend, width)]


def outcome_facts(outcome: Outcome) -> dict[str, str]:
    """What an edit costs now, later and in the end."""
    later = f"each request {outcome.later}"
    return {"now": outcome.now, "why more": outcome.verdict.why_larger, "later": later, "pays back": outcome.when}


class EditList(StaticLines):
    """The top line: which request, and the edits so far."""

    def __init__(self, title: Line) -> None:
        super().__init__()
        self._title = title
        self.edits: list[str] = []

    def lines(self, width: int) -> list[Line]:
        if not self.edits:
            return [spread(self._title, [("a preview: no log is touched", "dim")], width)]
        shown = self.edits
        while len(shown) > 1 and length(self._title) + len(" › ".join(["…", *shown])) + 2 > width:
            shown = shown[1:]
        if shown is not self.edits:
            shown = ["…", *shown]
        steps: list[Line] = [[(edit, "warn")] for edit in shown]
        return [[*self._title, blank(2), *joined(steps, " › ")]]


class EditKeys(ClickableKeys):
    """Every edit's key, which would not all fit in the key bar."""

    def __init__(self, edits: Sequence[Binding]) -> None:
        super().__init__()
        self._edits = edits

    def lines(self, width: int) -> list[Line]:
        hints: list[Line] = [[(edit.key, "accent"), (f" {edit.description}", "text")] for edit in self._edits]
        half = len(hints) // 2
        rows = [hints] if self.size.height < 2 else [hints[:half], hints[half:]]
        return [joined(row, "  ") for row in rows]


class OutcomePane(StaticLines):
    """The edited request's sentence and bar, then its cost now, later and in the end."""

    _outcome: Outcome | None = None
    _is_edited = False
    _notice = ""

    def show(self, outcome: Outcome, is_edited: bool) -> None:
        self._outcome = outcome
        self._is_edited = is_edited
        self.tell("")

    def tell(self, notice: str) -> None:
        """In place of the sentence, until the next outcome."""
        self._notice = notice
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        outcome, height = self._outcome, self.size.height
        if outcome is None:
            return [[("Replaying the log up to this request…", "dim")]]
        unedited_prompt = outcome.verdict.served.prompt + outcome.saving_tokens
        drawn = bar_with_figures(outcome.verdict, unedited_prompt, width, stacked=height >= _ROOMY)
        facts = self._facts(outcome, width)
        sign, sentence = self._sentence(outcome.verdict)
        room = max(height - len(drawn) - len(facts), 1)
        return [*drawn, *[*wrapped([sentence], width, sign), []][:room], *facts]

    def _sentence(self, verdict: Verdict) -> tuple[Span, Span]:
        if self._notice:
            return ("! ", "warn"), (self._notice, "warn")
        sign: Span = ("✕ ", "alarm") if verdict.loss else ("✓ ", "good")
        if verdict.explanation is not None:
            return sign, (f"{verdict.explanation.what}.", "strong")
        return sign, (
            verdict.summary if self._is_edited else "Sent again as it is, this request loses nothing.",
            "text",
        )

    def _facts(self, outcome: Outcome, width: int) -> list[Line]:
        if not self._is_edited:
            hint = "Put the cursor on a segment, or mark a range with v, and press one of the keys below."
            return wrapped([(hint, "dim")], width, blank(2))
        styles: list[TextStyle] = [
            "bad" if outcome.verdict.loss else "text",
            "dim",
            "text",
            _PAYBACK_STYLES.get(outcome.payback, "strong"),
        ]
        lines = []
        for (name, fact), style in zip(outcome_facts(outcome).items(), styles, strict=True):
            if fact:
                lines += wrapped([(fact, style)], width, (f"  {name:{_LABEL_WIDTH}}", "dim"))
        return lines
