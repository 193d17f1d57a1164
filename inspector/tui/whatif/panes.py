"""What the what-if screen draws around the chain: the edits so far, their keys, and what they come to."""

from collections.abc import Sequence
from math import inf

from textual.binding import Binding

from inspector.tracker.text import money, tokens
from inspector.tracker.verdicts import Bar, Verdict
from inspector.tracker.whatif import Outcome
from inspector.tui.kit import KeyedDrawing, Line, Span, StaticLines, TextStyle, joined, length, spread, wrapped
from inspector.tui.panes import BAR, bar

_PAYBACK_INKS: dict[float | None, TextStyle] = {None: "dim", 0: "good", inf: "warn"}
_LABEL = 11
_ROOMY = 7
# Room for this much is kept, so that the bar's scale holds still from one edit to the next.
_USUAL_LEGEND = 46
# The few tokens that frame a prompt would only distract.
_FRAMING_TOKENS = 8


def meter(verdict: Verdict, scale: int, width: int, stacked: bool) -> list[Line]:
    """A prompt's bar, which `scale` tokens fill, with its figures beside or below it."""
    counts = verdict.bar._replace(new=0) if verdict.bar.new <= _FRAMING_TOKENS else verdict.bar
    parts: list[Line] = [
        [(f"{stroke} ", ink), (f"{tokens(count, exact=False)} {name}", "text")]
        for (stroke, ink), name, count in zip(BAR, Bar._fields, counts, strict=True)
        if count
    ]
    if verdict.cost_usd is not None:
        parts.append([(f"costs {money(verdict.cost_usd, exact=False)}", "strong")])
    legend = joined(parts, "  ")
    room = width if stacked else width - max(length(legend), _USUAL_LEGEND) - 2
    drawn = bar(counts, scale, room) if room > len(BAR) and any(counts) else []
    return [drawn, legend] if stacked else [spread(drawn, legend, width)]


class Trail(StaticLines):
    """The top line: which request, and the edits so far."""

    def __init__(self, title: Line) -> None:
        super().__init__()
        self._title = title
        self.edits: list[str] = []

    def lines(self, width: int) -> list[Line]:
        if not self.edits:
            return [spread(self._title, [("a preview: no log is touched", "dim")], width)]
        shown = self.edits
        while shown[1:] and length(self._title) + len(" › ".join(["…", *shown])) + 2 > width:
            shown = shown[1:]
        steps: list[Line] = [[(edit, "warn")] for edit in ["…"] * (shown is not self.edits) + shown]
        return [[*self._title, ("  ", "text"), *joined(steps, " › ")]]


class EditKeys(KeyedDrawing):
    """Every edit's key, which would not all fit in the key bar."""

    def __init__(self, edits: Sequence[Binding]) -> None:
        super().__init__()
        self._edits = edits

    def lines(self, width: int) -> list[Line]:
        hints: list[Line] = [[(edit.key, "accent"), (f" {edit.description}", "text")] for edit in self._edits]
        half = len(hints) // 2
        return [joined(row, "  ") for row in ([hints] if self.size.height < 2 else [hints[:half], hints[half:]])]


class Ledger(StaticLines):
    """The edited request's sentence and bar, then its cost now, later and in the end."""

    _outcome: Outcome | None = None
    _scale = 0
    _edited = False
    _notice = ""

    def show(self, outcome: Outcome, edited: bool) -> None:
        self._outcome, self._edited, self._notice = outcome, edited, ""
        self._scale = outcome.verdict.served.prompt + outcome.saving_tokens
        self.refresh()

    def tell(self, notice: str) -> None:
        """In place of the sentence, until the next outcome."""
        self._notice = notice
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        if self._outcome is None:
            return [[("Replaying the log up to this request…", "dim")]]
        verdict, height = self._outcome.verdict, self.size.height
        drawn, account = meter(verdict, self._scale, width, height >= _ROOMY), self._account(self._outcome, width)
        sentence = [*wrapped([self._sentence(verdict)], width, self._sign(verdict)), []]
        return [*drawn, *[[]] * (height > _ROOMY), *sentence[: max(height - len(drawn) - len(account), 1)], *account]

    def _sign(self, verdict: Verdict) -> Span:
        return ("! ", "warn") if self._notice else ("✕ ", "alarm") if verdict.loss else ("✓ ", "good")

    def _sentence(self, verdict: Verdict) -> Span:
        if self._notice:
            return self._notice, "warn"
        if verdict.explanation is not None:
            return f"{verdict.explanation.what}.", "strong"
        return verdict.summary if self._edited else "Sent again as it is, this request loses nothing.", "text"

    def _account(self, outcome: Outcome, width: int) -> list[Line]:
        if not self._edited:
            hint = "Put the cursor on a segment, or mark a range with v, and press one of the keys below."
            return wrapped([(hint, "dim")], width, ("  ", "dim"))
        pays = _PAYBACK_INKS.get(outcome.payback, "strong")
        rows: dict[str, Line] = {
            "now": [(outcome.now, "bad" if outcome.verdict.loss else "text")],
            "later": [(f"each request {outcome.later}", "text")],
            "pays back": [(outcome.when, pays)],
        }
        return [line for name, row in rows.items() for line in wrapped(row, width, (f"  {name:{_LABEL}}", "dim"))]
