"""What the selected request did, in plain words, with the fix and the suspects."""

from inspector.tracker.simulation import LedgerEntry
from inspector.tracker.text import tokens
from inspector.tracker.verdicts import Verdict
from inspector.tui.kit import Line, Span, StaticLines, spread, wrapped
from inspector.tui.panes.labels import diagnosis_of, sign_of

_MORE: Line = [("enter for more", "accent")]
_LEAST_INDENT = 6


def explained(verdict: Verdict, entry: LedgerEntry | None, width: int, outlook: str = "") -> list[Line]:
    has_paid_back = entry is not None and entry.paid_back
    sign, style = sign_of(verdict, has_paid_back)
    if sign == " ":
        sign, style = ("✓", "good") if verdict.is_healthy else ("·", "dim")
    number = f"{sign} #{verdict.number} "
    indent = max(len(number), _LEAST_INDENT)
    sentence: Line = [(verdict.summary, "strong" if verdict.is_break and not has_paid_back else "text")]
    lines = wrapped(sentence, width, (number.ljust(indent), style))
    notes = notes_on(verdict, entry)
    if outlook:
        notes.append((("◷", "accent"), [(outlook, "dim")]))
    for (lead, lead_style), note in notes:
        lines += wrapped(note, width, (f"{lead} ".rjust(indent), lead_style))
    return lines


def quotes_provider(verdict: Verdict) -> bool:
    """Its diagnosis stands beside a cause of ours. A `reported` cause is that diagnosis already."""
    return verdict.cause not in (None, "reported")


def notes_on(verdict: Verdict, entry: LedgerEntry | None) -> list[tuple[Span, Line]]:
    """What follows the sentence, each with its sign. An edit that has paid back needs no fix."""
    notes: list[tuple[Span, Line]] = []
    if entry is not None:
        notes.append((("=", "accent"), [(entry.sentence, "good" if entry.paid_back else "text")]))
    if verdict.fix and not (entry and entry.paid_back):
        notes.append((("→", "good"), [(verdict.fix, "good")]))
    if verdict.why_larger:
        notes.append((("·", "dim"), [(verdict.why_larger, "dim")]))
    if verdict.loss and verdict.loss.unexplained_tokens:
        beyond = tokens(verdict.loss.unexplained_tokens, exact=False)
        notes.append((("?", "warn"), [(f"The edit does not account for {beyond} of those tokens.", "dim")]))
    if verdict.suspects:
        notes.append((("?", "warn"), [("Suspects: ", "warn"), (f"{'; '.join(verdict.suspects)}.", "dim")]))
    if quotes_provider(verdict) and (diagnosis := verdict.request.diagnosis):
        notes.append((("»", "accent"), [("The provider says: ", "dim"), (f"{diagnosis_of(diagnosis)}.", "text")]))
    if (growth := verdict.growth) is not None:
        grown = tokens(growth.tokens, verdict.request.usage is not None)
        words = f"The prompt grew by {grown} tokens, mostly {growth.source}. Each later request carries them."
        notes.append((("▲", "accent"), [(words, "text")]))
    return notes


class Sentence(StaticLines):
    """The selected request in words."""

    shade = "resting"
    verdict: Verdict | None = None
    _entry: LedgerEntry | None = None
    _outlook = ""

    def show(self, verdict: Verdict | None, entry: LedgerEntry | None, outlook: str) -> None:
        """`outlook` is what can be said of the requests still to come."""
        if (verdict, entry, outlook) != (self.verdict, self._entry, self._outlook):
            self.verdict = verdict
            self._entry = entry
            self._outlook = outlook
            self.refresh()

    def lines(self, width: int) -> list[Line]:
        lines = explained(self.verdict, self._entry, width, self._outlook) if self.verdict else []
        if len(lines) > self.size.height > 0:
            lines[self.size.height - 1] = spread(lines[self.size.height - 1], _MORE, width)
        return lines
