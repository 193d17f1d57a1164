"""Read lessons.toml, and have the tracker work out each step."""

from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from inspector.tracker.verdicts import Tracker, Verdict
from inspector.tracker.whatif import Outcome, Piece, WhatIf, figures, play


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    key: str
    action: str
    result: str
    edits: tuple[tuple[str | int, ...], ...] = ()
    """Each is the name of a `WhatIf` method, and its arguments."""
    follows: Literal["undone", "kept", "sent"] = "undone"
    """What becomes of the edits of the step before."""
    question: str = ""
    choices: tuple[str, ...] = ()
    answer: int = 0
    """From 1."""

    @property
    def segment(self) -> int | None:
        """The one that its edit is made on."""
        targets = (edit[1] for edit in self.edits if edit[0] != "wait" and edit[1:])
        return next((target for target in targets if isinstance(target, int)), None)


class Lesson(Struct, frozen=True, forbid_unknown_fields=True):
    """One without steps is a sandbox."""

    title: str
    scene: str
    steps: tuple[Step, ...] = ()
    cold: bool = False
    """It opens on a request that found the cache empty."""
    compare_hashes: bool = False
    show_tools: bool = False


class Course(Struct, frozen=True, forbid_unknown_fields=True):
    scenes: dict[str, tuple[Piece, ...]]
    lessons: tuple[Lesson, ...]

    def play(self, lesson: Lesson) -> tuple[Tracker, list[Verdict]]:
        return play(self.scenes[lesson.scene], at_once=lesson.cold)


class WorkedStep(NamedTuple):
    step: Step
    before: Verdict
    outcome: Outcome

    def filled(self, text: str) -> str:
        return text.format_map(figures(self.before, self.outcome))


@cache
def course() -> Course:
    return msgspec.toml.decode(files(__package__).joinpath("lessons.toml").read_bytes(), type=Course)


def work_out(lesson: Lesson, tracker: Tracker, verdicts: list[Verdict]) -> list[WorkedStep]:
    preview = WhatIf(tracker, verdicts)
    worked: list[WorkedStep] = []
    for step in lesson.steps:
        if step.follows == "sent":
            preview.send()
        while step.follows == "undone" and preview.edits:
            preview.undo()
        before = verdicts[-1] if lesson.cold and not worked else preview.outcome.verdict
        for name, *arguments in step.edits:
            getattr(preview, str(name))(*arguments)
        worked.append(WorkedStep(step, before, preview.outcome))
    return worked
