"""The lessons' app: predict, make the edit, see the result."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from inspector.tui.kit import BaseApp, KeyBar
from inspector.tui.learn.lessons import course, work_out
from inspector.tui.learn.panes import Card, Hashes, Heading, Meter, title
from inspector.tui.panes import ChainPane
from inspector.tui.whatif import ChainScreen, WhatIfScreen

_EDIT_KEYS = {step.key for lesson in course().lessons for step in lesson.steps}


class LessonScreen(ChainScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "go_on", "go on"),
        # What a presenter's remote sends.
        Binding("pagedown", "go_on", show=False, priority=True),
        *(Binding(str(choice), f"guess({choice})", show=False) for choice in range(1, 10)),
        *(Binding(key, f"edit('{key}')", show=False) for key in _EDIT_KEYS),
    ]

    def __init__(self, number: int) -> None:
        self._number, self._lesson = number, course().lessons[number - 1]
        tracker, verdicts = course().play(self._lesson)
        super().__init__(tracker)
        self.steps, self._index = work_out(self._lesson, tracker, verdicts), 0
        self.card, self._meter, self._hashes = Card(self.steps[0]), Meter(), Hashes()
        self.chain = self.details.chain if self._lesson.show_tools else ChainPane()
        self._hashes.display = self._lesson.compare_hashes

    def compose(self) -> ComposeResult:
        panes = self.details if self._lesson.show_tools else self.chain
        yield from (Heading(self._number), self.card, self._hashes, panes, self._meter, KeyBar())

    def on_mount(self) -> None:
        self._show()

    def action_guess(self, choice: int) -> None:
        if not self.card.onward and choice <= len(self.card.worked.step.choices):
            self.card.guess = choice
            self.card.refresh(layout=True)

    async def action_edit(self, key: str) -> None:
        if not self.card.onward and key == self.card.worked.step.key:
            await self.action_go_on()

    async def action_go_on(self) -> None:
        """One key does it all, for a speaker who skips the predictions."""
        card, is_last = self.card, self._index == len(self.steps) - 1
        if not card.onward:
            card.onward = f"the next lesson, “{course().lessons[self._number].title}”" if is_last else "the next step"
        elif is_last:
            await self.run_action("app.turn(1)")
            return
        else:
            self._index += 1
            card.worked, card.guess, card.onward = self.steps[self._index], 0, ""
        self._show()

    def _show(self) -> None:
        step, before, outcome = self.card.worked
        verdict = outcome.verdict if self.card.onward else before
        (self.details if self._lesson.show_tools else self.chain).show(
            verdict, None if self.card.onward else step.segment
        )
        self.chain.unfold()
        self.chain.arrive()
        self._meter.show(verdict, max(before.served.prompt, outcome.verdict.served.prompt))
        self._hashes.verdict = verdict
        self._hashes.refresh()
        self.card.refresh(layout=True)


class SandboxScreen(WhatIfScreen):
    def __init__(self, number: int) -> None:
        super().__init__(*course().play(course().lessons[number - 1]), title(number))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """There is no screen behind this one to go back to."""
        return action != "leave"


class LearnApp(BaseApp):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "turn(1)", "next lesson", key_display="→"),
        Binding("left", "turn(-1)", "previous", key_display="←"),
        Binding("0", "turn(0)", "reset"),
    ]

    def __init__(self, lesson: int = 1) -> None:
        super().__init__()
        self.lesson = lesson

    def on_mount(self) -> None:
        self.push_screen(self._lesson_screen())

    def _lesson_screen(self) -> Screen[None]:
        return (LessonScreen if course().lessons[self.lesson - 1].steps else SandboxScreen)(self.lesson)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action != "turn":
            return True
        numbers = range(1, len(course().lessons) + 1)
        return isinstance(self.screen, ChainScreen) and parameters[0] in [number - self.lesson for number in numbers]

    def action_turn(self, by: int) -> None:
        self.lesson += by
        self.switch_screen(self._lesson_screen())
