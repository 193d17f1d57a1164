"""Write sample logs scene by scene, on a clock of their own that skips the waits."""

from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import orjson

from inspector.logs import Log, streams_in
from inspector.samples import samples_folder
from inspector.tracker.verdicts import Verdict
from inspector.tui.demo.story import Scene, story

# A pause is shown at this many times its speed, so that the countdown is seen to run out.
_PAUSE_SPEED = 60
# The other sessions in the overview, by the seconds before it at which each sent its last request.
_OTHERS = {"unstable-tool": 5, "healthy": 200, "expiry": 2 * 3600, "history-edits": 26 * 3600}


class _Sample(NamedTuple):
    lines: list[bytes]
    verdicts: list[Verdict]

    @classmethod
    def read(cls, name: str) -> "_Sample":
        path = samples_folder() / f"{name}.jsonl"
        return cls(path.read_bytes().splitlines(), list(Log(streams_in(str(path))).read(final=True)))

    def time(self, index: int) -> float:
        return self.verdicts[index].request.time or 0

    def shifted(self, seconds: float) -> list[bytes]:
        """Its times move as a whole, so that every gap, and with it every verdict, stays as it is."""
        records = [orjson.loads(line) for line in self.lines]
        for index, record in enumerate(records):
            record["timestamp"] = datetime.fromtimestamp(self.time(index) + seconds, UTC)
        return [orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records]


class Playback:
    """Plays the demo into `folder`, as if it began at `start`."""

    def __init__(self, folder: Path, start: float) -> None:
        self._folder = folder
        self._sample = _Sample.read("demo")
        self._shift = int(start) - self._sample.time(0)
        self._lines = self._sample.shifted(self._shift)
        self.path = folder / "demo.jsonl"
        self.scenes = story(self._sample.verdicts)
        self.index = 0
        self._written = 0
        self._waited = 0.0
        self.go_to(0)

    @property
    def scene(self) -> Scene:
        return self.scenes[self.index]

    @property
    def is_over(self) -> bool:
        return self.index == len(self.scenes) - 1

    def now(self) -> float:
        speed = _PAUSE_SPEED if self.scene.is_pause else 1
        return self._sample.time(self.scene.lines - 1) + self._shift + self._waited * speed

    def advance(self, seconds: float) -> None:
        self._waited += seconds
        if self._waited > self.scene.seconds and not self.is_over:
            self.go_to(self.index + 1)

    def go_to(self, index: int) -> None:
        self.index = max(min(index, len(self.scenes) - 1), 0)
        self._waited = 0
        wanted = self.scene.lines
        with self.path.open("ab") as file:
            if wanted < self._written:
                file.truncate(sum(map(len, self._lines[:wanted])))
            file.writelines(self._lines[self._written : wanted])
        self._written = wanted
        self._write_others()

    def _write_others(self) -> None:
        are_wanted = any(scene.view == "overview" for scene in self.scenes[: self.index + 1])
        for name, seconds_ago in _OTHERS.items():
            path = self._folder / f"{name}.jsonl"
            if not are_wanted:
                path.unlink(missing_ok=True)
            elif not path.exists():
                sample = _Sample.read(name)
                path.write_bytes(b"".join(sample.shifted(self.now() - seconds_ago - sample.time(-1))))
