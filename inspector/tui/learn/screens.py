"""A screen for each kind of lesson. All go the same way: predict, press the key, see the result."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widget import Widget

from inspector.tracker.simulation import Policy, Simulator, policy_table
from inspector.tracker.whatif import conversation_figures, policy_figures
from inspector.tui.kit import KeyBar
from inspector.tui.learn.drawings import Hashes, Illustration, PromptBar, recap, token_strip, work_by_request
from inspector.tui.learn.lessons import LessonKind, course
from inspector.tui.learn.steps import edit_steps, log_steps
from inspector.tui.learn.text import Heading, StepText, title
from inspector.tui.pages import DiffScreen, HelpedScreen
from inspector.tui.panes import Details, DiffAsked
from inspector.tui.policies import PolicyChart, PolicyPane
from inspector.tui.whatif import WhatIfScreen

_STEP_KEYS = {step.key for lesson in course().lessons for step in lesson.steps}
_GO_ON = Binding("space", "go_on", "go on", tooltip="Show the result, or go to the next step")


class LessonScreen(HelpedScreen):
    """A subclass works out its steps in `prepare`, lays out `panes`, and draws a step in `draw`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        _GO_ON,
        # What a presenter's remote sends.
        Binding("pagedown", "go_on", show=False, priority=True),
        *(Binding(str(choice), f"guess({choice})", show=False) for choice in range(1, 10)),
        *(Binding(key, f"press('{key}')", show=False) for key in _STEP_KEYS),
        Binding("slash", "find", show=False),
    ]
    LEGENDS: ClassVar[Sequence[str]] = ("Words", "Chain", "Cache")

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number
        self.lesson = course().lessons[number - 1]
        self.index = 0
        self._figures = self.prepare()
        self.step_text = StepText(self.lesson.steps[0], self._figures[0])

    def prepare(self) -> Sequence[Mapping[str, str]]:
        """The figures that each step's text may quote."""
        raise NotImplementedError

    def panes(self) -> Iterable[Widget]:
        raise NotImplementedError

    def draw(self, is_done: bool) -> None:
        """The step at `index`, before its key is pressed or after."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from (Heading(self.number), self.step_text, *self.panes(), KeyBar())

    def on_mount(self) -> None:
        self.draw(is_done=False)

    def action_guess(self, choice: int) -> None:
        if not self.step_text.comes_next and choice <= len(self.step_text.step.choices):
            self.step_text.guess = choice
            self.step_text.refresh(layout=True)

    async def action_press(self, key: str) -> None:
        if not self.step_text.comes_next and key == self.step_text.step.key:
            await self.action_go_on()

    async def action_go_on(self) -> None:
        """One key does it all, for a speaker who skips the predictions."""
        text = self.step_text
        is_last = self.index == len(self.lesson.steps) - 1
        if not text.comes_next:
            text.comes_next = (
                f"the next lesson, “{course().lessons[self.number].title}”" if is_last else "the next step"
            )
        elif is_last:
            await self.run_action("app.turn(1)")
            return
        else:
            self.index += 1
            text.ask(self.lesson.steps[self.index], self._figures[self.index])
        self.draw(is_done=bool(text.comes_next))
        text.refresh(layout=True)


class RequestLesson(LessonScreen):
    """One request in the Chain and Cache panes: an edited one, or one of a sample log."""

    BINDINGS: ClassVar[list[BindingType]] = [
        _GO_ON,
        Binding("tab,shift+tab", "turn_pane", "panes", key_display="tab", tooltip="Turn to the next pane"),
    ]

    def prepare(self) -> Sequence[Mapping[str, str]]:
        self._memo, self.worked = log_steps(self.lesson) if self.lesson.kind == "log" else edit_steps(self.lesson)
        self.details = Details("tab", self.lesson.show_tools)
        self.details.turn_to(self.details.cache if self.lesson.front == "cache" else self.details.chain)
        self._hashes = Hashes()
        self._hashes.display = self.lesson.compare_hashes
        self._bar = PromptBar()
        return [worked.figures for worked in self.worked]

    def panes(self) -> Iterable[Widget]:
        return self._hashes, self.details, self._bar

    def draw(self, is_done: bool) -> None:
        worked = self.worked[self.index]
        verdict = worked.after if is_done else worked.before
        earlier = worked.earlier if verdict.previous else []
        self.details.show(verdict, earlier, None if is_done else self.step_text.step.segment)
        if self.lesson.kind == "edits":
            self.details.chain.unfold()
            self.details.chain.reveal()
        self._bar.show(verdict, max(worked.before.served.prompt, worked.after.served.prompt))
        self._hashes.show(verdict)

    def action_turn_pane(self) -> None:
        self.details.turn()

    def on_diff_asked(self, message: DiffAsked) -> None:
        self.app.push_screen(DiffScreen(message.title, message.was, message.now, self._memo))


class TokensLesson(LessonScreen):
    """Its first step cuts a sentence into tokens. The others show a conversation's work, at last with a cache."""

    def prepare(self) -> Sequence[Mapping[str, str]]:
        _, self._verdicts = course().play(self.lesson)
        self._illustration = Illustration()
        return [conversation_figures(self._verdicts)] * len(self.lesson.steps)

    def panes(self) -> Iterable[Widget]:
        return [self._illustration]

    def draw(self, is_done: bool) -> None:
        if self.index == 0:
            self._illustration.show(lambda width: token_strip(self.lesson.words, is_cut=is_done))
            return
        is_last = self.index == len(self.lesson.steps) - 1
        shown = self._verdicts if is_done or is_last else self._verdicts[:1]
        scale = self._verdicts[-1].served.prompt
        self._illustration.show(partial(work_by_request, shown, scale, is_last and is_done))


class PolicyLesson(LessonScreen):
    """Each step adds a policy to the table, and charts it."""

    AUTO_FOCUS = ""
    LEGENDS = ("Policies",)

    def prepare(self) -> Sequence[Mapping[str, str]]:
        tracker, verdicts = course().play(self.lesson)
        self._conversation = verdicts[0].conversation
        self._simulator = Simulator(tracker, verdicts)
        self._policies = [Policy.parse(step.policy) for step in self.lesson.steps]
        self.pane = PolicyPane()
        self.pane.can_focus = False
        self._chart = PolicyChart()
        return [policy_figures(policy_table(self._simulator.results([policy]))) for policy in self._policies]

    def panes(self) -> Iterable[Widget]:
        return self.pane, self._chart

    def draw(self, is_done: bool) -> None:
        tried = self._policies[: self.index + 1 if is_done else self.index]
        table = policy_table(self._simulator.results(tried))
        row = next((row for row in table.rows if is_done and row.policy == tried[-1]), table.logged)
        self.pane.show(table)
        self.pane.select(row)
        curves = (self._simulator.curve(policy, self._conversation) for policy in (Policy(), row.policy))
        self._chart.show("", row.name, *curves)


class RecapLesson(LessonScreen):
    """The points of all lessons, under a last question."""

    def prepare(self) -> Sequence[Mapping[str, str]]:
        self._illustration = Illustration()
        return [{} for _ in self.lesson.steps]

    def panes(self) -> Iterable[Widget]:
        return [self._illustration]

    def draw(self, is_done: bool) -> None:
        self._illustration.show(partial(recap, self.lesson.words))


class SandboxScreen(WhatIfScreen):
    """The what-if screen on a scene."""

    def __init__(self, number: int) -> None:
        super().__init__(*course().play(course().lessons[number - 1]), title(number))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """There is no screen behind this one to go back to."""
        return action != "leave"


_SCREENS: dict[LessonKind, type[LessonScreen | SandboxScreen]] = {
    "tokens": TokensLesson,
    "edits": RequestLesson,
    "policies": PolicyLesson,
    "log": RequestLesson,
    "recap": RecapLesson,
    "sandbox": SandboxScreen,
}


def lesson_screen(number: int) -> Screen[None]:
    return _SCREENS[course().lessons[number - 1].kind](number)
