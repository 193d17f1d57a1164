"""A log that is tracked in this process, a slice at a time, because it is open or growing."""

import time
from collections.abc import Iterator, Mapping

from inspector.logs import Log
from inspector.logs.base import Problem
from inspector.scan import Files, LogResult, why_failed
from inspector.tracker.cache import RuleBook
from inspector.tracker.reports import Summariser
from inspector.tracker.verdicts import Verdict
from inspector.watch.focus import Focus


class FollowedLog:
    def __init__(self, files: Files, rules: RuleBook, window: int, known: Mapping[str, int] | None = None) -> None:
        """`known` counts the requests of each conversation that are no news. None means all that are there now."""
        self.files, self._known = files, known
        self.log = Log(files, rules, window)
        self.verdicts: list[Verdict] = []
        self.focus = Focus({file.path for file in files if file.header.subagent})
        self.changed_at = time.monotonic()
        self.active_at = 0.0
        """When its main conversation last gained a request before our eyes."""
        self.was_read = self.is_outdated = False
        self._summariser = Summariser(self.log.tracker)
        self._reading: Iterator[Verdict] | None = None
        self._has_news, self._gained = True, False
        self._failure: list[Problem] = []

    @property
    def name(self) -> str:
        return self.files[0].path

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    @property
    def is_behind(self) -> bool:
        return (self._has_news or self._reading is not None) and not self.is_outdated

    def stir(self) -> None:
        self._has_news, self.changed_at = True, time.monotonic()

    def extend(self, files: Files) -> bool:
        """Take in new files, unless one has to be read before those that already were."""
        known = set(self.files)
        added = [file for file in files if file not in known]
        in_order = all(file.header.subagent or file.header.order >= self._last_main_order() for file in added)
        if not in_order or len(files) - len(added) != len(known):
            return False
        self.files = files
        for file in added:
            self.log.add(file)
            if file.header.subagent:
                self.focus.subagent_files.add(file.path)
        self.stir()
        return True

    def read(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        try:
            if self._reading is None:
                self._has_news, self.is_outdated = False, self.log.outdated()
                if self.is_outdated or self._failure:
                    return
                self._reading = self.log.read()
            for verdict in self._reading:
                self._take(verdict)
                if time.monotonic() > deadline:
                    return
        except Exception as error:  # One log never stops the others.
            self._failure = [Problem(self.name, 0, why_failed(error))]
        if self._gained:
            self.active_at = time.monotonic()
        self._reading, self._gained, self._known, self.was_read = None, False, {}, True

    def outcome(self) -> LogResult:
        problems, count = self._failure + self.log.problems, len(self._failure) + self.log.problem_count
        return LogResult(problems=problems, problem_count=count, summaries=self._summariser.summaries())

    def _take(self, verdict: Verdict) -> None:
        self.verdicts.append(verdict)
        self._summariser.add(verdict)
        if self.focus.add(verdict) and self._known is not None:
            self._gained |= verdict.number > self._known.get(verdict.conversation, 0)

    def _last_main_order(self) -> tuple[float, ...]:
        return max((file.header.order for file in self.files if not file.header.subagent), default=())
