"""Write a sample log line by line, on a clock of its own that skips the waits."""

from datetime import UTC, datetime
from pathlib import Path

import orjson

import inspector
from inspector.logs import Log, identify

PLAIN_SECONDS = 1.8
READING_SECONDS = 5.5
"""After an edit or a break, whose sentence has to be read."""
IDLE_SPEED = 60
IDLE_SECONDS = 7
"""For a wait that outlasts the cache: at `IDLE_SPEED`, enough to see the countdown run out."""


def samples_folder() -> Path:
    """Inside the package when it comes from a wheel, and beside it in a checkout."""
    packaged = Path(inspector.__file__).with_name("sample_sessions")
    return packaged if packaged.is_dir() else packaged.parent.with_name("sample_sessions")


class Playback:
    """The log's times are shifted as a whole, so that every gap, and with it every verdict, stays as it is."""

    def __init__(self, sample: Path, target: Path, start: float) -> None:
        self._lines, self._target = sample.read_bytes().splitlines(), target
        self._verdicts = list(Log([identify(str(sample))]).read(final=True))
        times = [verdict.request.time or 0 for verdict in self._verdicts]
        self._times = [int(start) + time - times[0] for time in times]
        self.total, self.played = len(self._lines), 0
        self._waited = 0.0
        self.step()

    @property
    def is_over(self) -> bool:
        return self.played == self.total

    @property
    def is_idling(self) -> bool:
        return not self.is_over and self._verdicts[self.played].cause == "expired" and self._waited > self._dwell

    @property
    def _dwell(self) -> float:
        latest = self._verdicts[self.played - 1]
        return READING_SECONDS if latest.is_edit or latest.is_break else PLAIN_SECONDS

    def now(self) -> float:
        hurried = (self._waited - self._dwell) * IDLE_SPEED * self.is_idling
        return self._times[self.played - 1] + self._waited + hurried

    def advance(self, seconds: float) -> None:
        self._waited += seconds
        if self._waited > self._dwell + IDLE_SECONDS * self.is_idling:
            self.step()

    def step(self) -> None:
        if self.is_over:
            return
        record = orjson.loads(self._lines[self.played])
        record["timestamp"] = datetime.fromtimestamp(self._times[self.played], UTC)
        with self._target.open("ab") as file:
            file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
        self.played, self._waited = self.played + 1, 0.0
