"""What a lesson draws beside the real panes."""

from textual.geometry import Size

from inspector.tracker.reports import ChainRow, chain_rows
from inspector.tracker.verdicts import Verdict
from inspector.tui.kit import KeyedDrawing, Line, Span, StaticLines, TextStyle, fitted, joined, length, spread, wrapped
from inspector.tui.learn.lessons import WorkedStep, course
from inspector.tui.panes import short
from inspector.tui.whatif import meter

# Longer lines are hard to read.
_MEASURE = 96


def title(number: int) -> Line:
    return [("learn", "accent"), (f"  {number}. {course().lessons[number - 1].title}", "strong")]


class Heading(StaticLines):
    def __init__(self, number: int) -> None:
        super().__init__()
        self._number = number

    def lines(self, width: int) -> list[Line]:
        count = len(course().lessons)
        dots: Line = [("● " * self._number, "accent"), ("○ " * (count - self._number), "dim")]
        return [spread(title(self._number), dots, width)]


class Card(KeyedDrawing):
    """A step's text and question or, once the edit is made, its result."""

    def __init__(self, worked: WorkedStep) -> None:
        super().__init__()
        self.worked, self.onward = worked, ""
        """`onward` says what comes next, and is empty until the edit is made."""
        self.guess = 0

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return sum(map(len, self._blocks(width)))

    def _blocks(self, width: int) -> list[list[Line]]:
        return (self._result if self.onward else self._question)(min(width, _MEASURE))

    def lines(self, width: int) -> list[Line]:
        blocks = self._blocks(width)
        spare = self.size.height - sum(map(len, blocks))
        return [line for index, block in enumerate(blocks) for line in [*[[]] * (0 < index <= spare), *block]]

    def _question(self, width: int) -> list[list[Line]]:
        step = self.worked.step
        blocks = [wrapped(self._prose(step.text), width)]
        if step.question:
            blocks.append([*wrapped(self._prose(step.question, "strong"), width), *self._laid_out(width)])
        waiting = step.question and not self.guess
        lead = "Predict with a number, then press " if waiting else "Press "
        ink: TextStyle = "dim" if waiting else "text"
        return [*blocks, wrapped([(lead, ink), (step.key, "accent"), (f" to {step.action}.", ink)], width)]

    def _laid_out(self, width: int) -> list[Line]:
        choices: list[Line] = [
            [("▸", "strong"), (str(number), "accent"), (f" {choice}", "strong")]
            if number == self.guess
            else [(" ", "text"), (str(number), "accent"), (f" {choice}", "text")]
            for number, choice in enumerate(self.worked.step.choices, 1)
        ]
        row = joined(choices, "   ")
        return [row] if length(row) <= width else choices

    def _result(self, width: int) -> list[list[Line]]:
        step, blocks = self.worked.step, []
        if step.question:
            answer = f"{step.choices[step.answer - 1]}."
            if not self.guess:
                verdict: Line = [("→ ", "good"), (answer, "strong")]
            elif self.guess == step.answer:
                verdict = [("✓ Right: ", "good"), (answer, "strong")]
            else:
                verdict = [("✕ ", "alarm"), ("The answer is: ", "bad"), (answer, "strong")]
            blocks.append(wrapped(verdict, width))
        onward: Line = [("Press ", "dim"), ("space", "accent"), (f" for {self.onward}.", "dim")]
        return [*blocks, wrapped(self._prose(step.result), width), wrapped(onward, width)]

    def _prose(self, text: str, ink: TextStyle = "text") -> Line:
        """What stands between asterisks is stressed."""
        stretches = self.worked.filled(text).split("*")
        return [(words, "strong" if index % 2 else ink) for index, words in enumerate(stretches)]


class Meter(StaticLines):
    _shown: tuple[Verdict, int] | None = None

    def show(self, verdict: Verdict, scale: int) -> None:
        self._shown = verdict, scale
        self.refresh()

    def lines(self, width: int) -> list[Line]:
        return meter(*self._shown, width, stacked=self.size.height > 1) if self._shown else []


class Hashes(StaticLines):
    """Separate hashes beside chained keys, for the same request."""

    verdict: Verdict | None = None

    def lines(self, width: int) -> list[Line]:
        rows = [row for row in chain_rows(self.verdict) if row.was] if self.verdict else []
        pairs: list[tuple[Line, Line]] = [([("   Separate hashes", "strong")], [("Chained keys", "strong")])]
        for row in rows:
            name: Line = [(f"{row.was.segment.preview[0]}  ", "strong")] if row.was else []
            pairs.append(([*name, *_compared(row, chained=False)], _compared(row, chained=True)))
        return [[*fitted(left, min(width // 2 + 3, 44)), *right] for left, right in pairs]


def _compared(row: ChainRow, chained: bool) -> Line:
    was, now = (short(node.key if chained else node.segment.digest) if node else "" for node in (row.was, row.now))
    if not now:
        return [(was, "dim"), ("   deleted", "dim")]
    finding: Span = (
        (" miss", "warn") if was != now else (" hit", "good") if row.kind == "kept" else (" false hit", "alarm")
    )
    return [(was, "dim"), (" = " if was == now else " ≠ ", finding[1]), (now, "text"), finding]
