"""A stand-in for the screen."""

import os
import threading

from inspector.watch import Broke, Damaged, Degraded, Focused, Listed, Progressed, Simulated, Tracked


class Screen:
    """Keeps what a screen would keep of the events."""

    def __init__(self):
        self.events, self.verdicts, self.by_log = [], {}, None
        self.focus = self.progress = None
        self.problems, self.warnings, self.breaks, self.simulated = (), [], [], []
        self._changed = threading.Condition()

    def post(self, event):
        with self._changed:
            self.events.append(event)
            match event:
                case Tracked():
                    self.verdicts = {} if event.fresh else self.verdicts
                    self.verdicts |= {(each.conversation, each.number): each for each in event.verdicts}
                case Listed():
                    self.by_log = (self.by_log or {}) | event.changed
                case Focused():
                    self.focus = event.conversation
                case Broke():
                    self.breaks.append((os.path.split(event.log)[1], event.verdict.number))
                case Progressed():
                    self.progress = event
                case Simulated():
                    self.simulated.append(event)
                case Damaged():
                    self.problems = event.problems
                case Degraded():
                    self.warnings.append(event.message)
            self._changed.notify_all()

    def until(self, condition):
        with self._changed:
            assert self._changed.wait_for(condition, 20), (self.warnings, self.shown, self.counts)

    @property
    def listings(self):
        """Newest first."""
        return sorted((each for listed in (self.by_log or {}).values() for each in listed), key=lambda each: -each.time)

    @property
    def counts(self):
        return [each.summary.totals.requests for each in self.listings]

    @property
    def shown(self):
        """The file of the conversation in focus, and how many requests that has."""
        sources = [each.request.source for each in self.verdicts.values() if each.conversation == self.focus]
        return (os.path.split(sources[-1].path)[1], len(sources)) if sources else None

    def shows(self, name, count):
        self.until(lambda: self.shown == (name, count))

    def lists(self, *counts):
        self.until(lambda: self.by_log is not None and self.counts == [*counts])
