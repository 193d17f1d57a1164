"""What the selected request did, in plain words, with the fix and the suspects."""

from inspector.tracker.text import tokens
from inspector.tracker.verdicts import Verdict
from inspector.tui.kit import Line, Span, StaticLines, spread, wrapped
from inspector.tui.panes.labels import diagnosis_of, sign_of

_MORE: Line = [("enter for more", "accent")]


def explained(verdict: Verdict, width: int) -> list[Line]:
    sign, ink = sign_of(verdict)
    if sign == " ":
        sign, ink = ("·", "dim") if verdict.loss else ("✓", "good")
    number = f"{sign} #{verdict.number} "
    indent = max(len(number), 6)
    sentence: Line = [(verdict.summary, "strong" if verdict.is_break else "text")]
    lines = wrapped(sentence, width, (number.ljust(indent), ink))
    for lead, note in _notes(verdict):
        lines += wrapped(note, width, (f"{lead[0]} ".rjust(indent), lead[1]))
    return lines


def quotes_provider(verdict: Verdict) -> bool:
    """Its diagnosis stands beside a cause of ours. A `reported` cause is that diagnosis already."""
    return verdict.cause not in (None, "reported")


def _notes(verdict: Verdict) -> list[tuple[Span, Line]]:
    notes: list[tuple[Span, Line]] = []
    if verdict.fix:
        notes.append((("→", "good"), [(verdict.fix, "good")]))
    if verdict.loss and verdict.loss.unexplained_tokens:
        beyond = tokens(verdict.loss.unexplained_tokens, exact=False)
        notes.append((("?", "warn"), [(f"The edit does not account for {beyond} of those tokens.", "dim")]))
    if verdict.suspects:
        notes.append((("?", "warn"), [("Suspects: ", "warn"), (f"{'; '.join(verdict.suspects)}.", "dim")]))
    if quotes_provider(verdict) and (diagnosis := verdict.request.diagnosis):
        notes.append((("»", "accent"), [("The provider says: ", "dim"), (f"{diagnosis_of(diagnosis)}.", "text")]))
    return notes


class Sentence(StaticLines):
    paper = "resting"
    verdict: Verdict | None = None

    def show(self, verdict: Verdict | None) -> None:
        self.verdict = verdict
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        lines = explained(self.verdict, width) if self.verdict else []
        if len(lines) > self.size.height > 0:
            lines[self.size.height - 1] = spread(lines[self.size.height - 1], _MORE, width)
        return lines
