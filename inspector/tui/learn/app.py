"""The lessons' app."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.tui.kit import BaseApp
from inspector.tui.learn.lessons import course
from inspector.tui.learn.screens import LessonScreen, SandboxScreen, lesson_screen


class LearnApp(BaseApp):
    """Shows one lesson at a time. They are numbered from 1."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "turn(1)", "next lesson", key_display="→", tooltip="Go to the next lesson"),
        Binding("left", "turn(-1)", "previous", key_display="←", tooltip="Go to the previous lesson"),
        Binding("0", "turn(0)", "reset", tooltip="Start this lesson again"),
    ]

    def __init__(self, lesson: int = 1) -> None:
        super().__init__()
        self.lesson = lesson

    def on_mount(self) -> None:
        self.push_screen(lesson_screen(self.lesson))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action != "turn":
            return True
        possible = [number - self.lesson for number in range(1, len(course().lessons) + 1)]
        return isinstance(self.screen, LessonScreen | SandboxScreen) and parameters[0] in possible

    def action_turn(self, by: int) -> None:
        self.lesson += by
        self.switch_screen(lesson_screen(self.lesson))
