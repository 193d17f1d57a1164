"""A lesson's heading, and the text of its step."""

from collections.abc import Mapping

from textual.geometry import Size

from inspector.tui.kit import ClickableKeys, Line, StaticLines, TextStyle, joined, length, spread, wrapped
from inspector.tui.learn.lessons import Step, course

# Longer lines are hard to read.
WIDEST_TEXT = 96


def title(number: int) -> Line:
    return [("learn", "accent"), (f"  {number}. {course().lessons[number - 1].title}", "strong")]


def stressed(text: str, style: TextStyle = "text") -> Line:
    """What stands between asterisks is strong."""
    return [(words, "strong" if index % 2 else style) for index, words in enumerate(text.split("*"))]


class Heading(StaticLines):
    """The lesson's title, and a dot for each lesson."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self._number = number

    def lines(self, width: int) -> list[Line]:
        to_come = len(course().lessons) - self._number
        dots: Line = [("●" * self._number, "accent"), ("○" * to_come, "dim")]
        return [spread(title(self._number), dots, width)]


class StepText(ClickableKeys):
    """A step's text and question or, once its key is pressed, its result."""

    def __init__(self, step: Step, figures: Mapping[str, str]) -> None:
        super().__init__()
        self.ask(step, figures)

    def ask(self, step: Step, figures: Mapping[str, str]) -> None:
        self.step = step
        self._figures = figures
        self.guess = 0
        self.comes_next = ""
        """Empty until the step's key is pressed."""

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return sum(map(len, self._blocks(width)))

    def lines(self, width: int) -> list[Line]:
        """Blocks are set apart by blank lines, as far as there is room."""
        blocks = self._blocks(width)
        spare = self.size.height - sum(map(len, blocks))
        lines: list[Line] = []
        for index, block in enumerate(blocks):
            if 0 < index <= spare:
                lines.append([])
            lines += block
        return lines

    def _blocks(self, width: int) -> list[list[Line]]:
        width = min(width, WIDEST_TEXT)
        return self._result(width) if self.comes_next else self._question(width)

    def _question(self, width: int) -> list[list[Line]]:
        step = self.step
        blocks = [wrapped(self._prose(step.text), width)]
        if step.question:
            blocks.append([*wrapped(self._prose(step.question, "strong"), width), *self._choices(width)])
        is_waiting = step.question and not self.guess
        lead = "Predict with a number, then press " if is_waiting else "Press "
        style: TextStyle = "dim" if is_waiting else "text"
        return [*blocks, wrapped([(lead, style), (step.key, "accent"), (f" to {step.action}.", style)], width)]

    def _choices(self, width: int) -> list[Line]:
        choices: list[Line] = []
        for number, choice in enumerate(self.step.choices, 1):
            is_guess = number == self.guess
            style: TextStyle = "strong" if is_guess else "text"
            choices.append([("▸" if is_guess else " ", style), (str(number), "accent"), (f" {choice}", style)])
        row = joined(choices, "   ")
        return [row] if length(row) <= width else choices

    def _result(self, width: int) -> list[list[Line]]:
        onward: Line = [("Press ", "dim"), ("space", "accent"), (f" for {self.comes_next}.", "dim")]
        blocks = [wrapped(self._prose(self.step.result), width), wrapped(onward, width)]
        return [wrapped(self._answer(), width), *blocks] if self.step.question else blocks

    def _answer(self) -> Line:
        answer: Line = [(f"{self.step.choices[self.step.answer - 1]}.", "strong")]
        if not self.guess:
            return [("→ ", "good"), *answer]
        if self.guess == self.step.answer:
            return [("✓ Right: ", "good"), *answer]
        return [("✕ ", "alarm"), ("The answer is: ", "bad"), *answer]

    def _prose(self, text: str, style: TextStyle = "text") -> Line:
        return stressed(text.format_map(self._figures), style)
