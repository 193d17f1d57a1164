"""What the watcher tells the screen. Events are frozen, and are posted from the watcher's thread.

A conversation is named by its log and its id together, since two logs may use the same id.
"""

from collections.abc import Callable, Mapping

from msgspec import Struct

from inspector.logs.base import Problem
from inspector.tracker.cache import RuleBook
from inspector.tracker.prompt import DigestMemo, Segment
from inspector.tracker.reports import Summary
from inspector.tracker.simulation import Results
from inspector.tracker.verdicts import Tracker, Verdict


class Listing(Struct, frozen=True):
    """One conversation of one log."""

    summary: Summary
    title: str
    """Logged text, not yet made visible."""
    log: str
    time: float
    """Of its latest request or, in a log without times, of the log's last change."""


class Listed(Struct, frozen=True):
    """The logs whose conversations have changed, in no order."""

    changed: Mapping[str, tuple[Listing, ...]]
    """Each entry replaces all earlier listings of its log. A log that is gone has none."""
    found: int
    """How many logs there are, with those that hold no request yet."""


class TrackerSetup(Struct, frozen=True):
    """What it takes to judge a log's requests again, away from the tracker that follows it."""

    rules: RuleBook
    window: int
    load_text: Callable[[Segment], str | None]
    """Any thread may call it."""

    def new_tracker(self) -> Tracker:
        return Tracker(window=self.window, rules=self.rules, memo=DigestMemo(self.load_text))


class Tracked(Struct, frozen=True):
    """Verdicts of the opened log, of all its conversations, in order.

    One with the conversation and number of an earlier one replaces it.
    """

    log: str
    verdicts: tuple[Verdict, ...]
    setup: TrackerSetup
    fresh: bool
    """Forget all earlier verdicts: another log was opened, or this one was read anew or is gone."""


class Focused(Struct, frozen=True):
    """This conversation of the opened log is the one to show: it was asked for, or it is the most recently active."""

    log: str
    conversation: str


class Broke(Struct, frozen=True):
    """A break that has just happened, in any log. Those of old logs are never posted."""

    log: str
    verdict: Verdict


class Progressed(Struct, frozen=True):
    """Bytes of the reading in hand. It is over when `done` reaches `total`."""

    done: int
    total: int


class Damaged(Struct, frozen=True):
    """All problems so far; `count` may exceed those listed."""

    problems: tuple[Problem, ...]
    count: int


class Degraded(Struct, frozen=True):
    """Something that the user should know, such as that file events are exhausted and polling took over."""

    message: str


class Simulating(Struct, frozen=True):
    """Bytes replayed so far for `Watcher.simulate`."""

    policies: tuple[str, ...]
    done: int
    total: int


class Simulated(Struct, frozen=True):
    """The answer to `Watcher.simulate`, over every log."""

    policies: tuple[str, ...]
    result: Results


Event = Listed | Tracked | Focused | Broke | Progressed | Damaged | Degraded | Simulating | Simulated
Post = Callable[[Event], None]
