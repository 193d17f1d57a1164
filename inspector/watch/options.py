"""What is watched, and how."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from inspector.tracker.cache import RuleBook


class Options(NamedTuple):
    """What a `Watcher` was made with."""

    paths: Sequence[Path]
    rules: RuleBook
    window: int
    project: Path | None
    clock: Callable[[], float]
