"""The verdicts of the log that is on the screen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inspector.tracker.simulation import Ledger
from inspector.tracker.verdicts import Tracker, Verdict
from inspector.tui.panes.timeline import Timeline


class OpenedLog:
    """The verdicts of the log on the screen, with a tracker of the screen's own that loads their text."""

    def __init__(self, name: str, tracker: Tracker) -> None:
        self.name = name
        self.tracker = tracker
        self.ledger = Ledger()
        self.timelines: defaultdict[str, Timeline] = defaultdict(lambda: Timeline(ledger=self.ledger))
        self.verdicts: list[Verdict] = []

    def add(self, verdicts: Iterable[Verdict]) -> None:
        for verdict in verdicts:
            self.verdicts.append(verdict)
            self.ledger.add(verdict)
            self.timelines[verdict.conversation].add(verdict)

    def up_to(self, last: Verdict) -> list[Verdict]:
        """In the order in which they took effect. Earlier ones that were only pending are left out."""
        earlier = self.verdicts[: self.verdicts.index(last)]
        return [*(verdict for verdict in earlier if not verdict.request.pending), last]


class OpenedSession(NamedTuple):
    """The session on the screen, for the screens that open over it."""

    log: OpenedLog
    conversation: str
    """The one that is shown."""
    members: Sequence[str]
    title: str

    def verdicts(self) -> list[Verdict]:
        """Those of all its conversations so far, in the order in which they took effect."""
        members = set(self.members)
        return [each for each in self.log.verdicts if each.conversation in members and not each.request.pending]
