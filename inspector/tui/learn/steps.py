"""Have the tracker work out what each step of a lesson shows."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.logs import Log, streams_in
from inspector.samples import samples_folder
from inspector.tracker.cache import CacheResult
from inspector.tracker.prompt import DigestMemo
from inspector.tracker.verdicts import Verdict
from inspector.tracker.whatif import Outcome, WhatIf, edit_figures, request_figures
from inspector.tui.learn.lessons import Lesson, course


class WorkedStep(NamedTuple):
    """A request before a step's key is pressed and after, with the figures that its text may quote."""

    before: Verdict
    after: Verdict
    earlier: Sequence[CacheResult]
    figures: dict[str, str]
    outcome: Outcome | None = None


def edit_steps(lesson: Lesson) -> tuple[DigestMemo, list[WorkedStep]]:
    tracker, verdicts = course().play(lesson)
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
        outcome = preview.outcome
        worked.append(WorkedStep(before, outcome.verdict, preview.earlier, edit_figures(before, outcome), outcome))
    return tracker.memo, worked


def log_steps(lesson: Lesson) -> tuple[DigestMemo, list[WorkedStep]]:
    """Each shows a request of the sample's first conversation."""
    log = Log(streams_in(str(samples_folder() / f"{lesson.scene}.jsonl")))
    verdicts = list(log.read(final=True))
    verdicts = [verdict for verdict in verdicts if verdict.conversation == verdicts[0].conversation]
    worked = []
    for step in lesson.steps:
        *earlier, verdict = verdicts[: step.request]
        worked.append(WorkedStep(verdict, verdict, [each.served for each in earlier], request_figures(verdict)))
    return log.tracker.memo, worked
