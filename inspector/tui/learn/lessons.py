"""The lessons, as lessons.toml describes them."""

from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec
from msgspec import Struct

from inspector.tracker.verdicts import Tracker, Verdict
from inspector.tracker.whatif import Piece, play

LessonKind = Literal["tokens", "edits", "policies", "log", "recap", "sandbox"]


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    """A text, a prediction, a key to press, and the result."""

    text: str
    key: str
    action: str
    result: str
    question: str = ""
    choices: tuple[str, ...] = ()
    answer: int = 0
    """From 1."""
    edits: tuple[tuple[str | int, ...], ...] = ()
    """Each is the name of a `WhatIf` method, and its arguments."""
    follows: Literal["undone", "kept", "sent"] = "undone"
    """What becomes of the edits of the step before."""
    policy: str = ""
    """The one that a lesson on policies replays."""
    request: int = 0
    """The number of the one that a lesson on a log shows."""

    @property
    def segment(self) -> int | None:
        """The one that its edit is made on."""
        targets = (edit[1] for edit in self.edits if edit[0] != "wait" and edit[1:])
        return next((target for target in targets if isinstance(target, int)), None)


class Lesson(Struct, frozen=True, forbid_unknown_fields=True):
    """A few steps on one scene. Its kind decides what is drawn under their text."""

    title: str
    kind: LessonKind = "edits"
    scene: str = ""
    """A scene's name or, for a lesson on a log, a sample's."""
    steps: tuple[Step, ...] = ()
    rounds: int = 0
    """How many more times the scene's last call and result are sent."""
    front: Literal["chain", "cache"] = "chain"
    """The pane that shows where there is room for only one."""
    cold: bool = False
    """It opens on a request that found the cache empty."""
    compare_hashes: bool = False
    show_tools: bool = False
    words: tuple[str, ...] = ()
    """The tokens of a sentence, or the points of a recap."""


class Course(Struct, frozen=True, forbid_unknown_fields=True):
    """All of the file."""

    scenes: dict[str, tuple[Piece, ...]]
    lessons: tuple[Lesson, ...]

    def play(self, lesson: Lesson) -> tuple[Tracker, list[Verdict]]:
        pieces = self.scenes[lesson.scene]
        return play(pieces + pieces[-2:] * lesson.rounds, at_once=lesson.cold)


@cache
def course() -> Course:
    return msgspec.toml.decode(files(__package__).joinpath("lessons.toml").read_bytes(), type=Course)
