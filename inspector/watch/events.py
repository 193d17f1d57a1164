"""What the watcher tells the screen. Events are frozen, and are posted from the watcher's thread."""

from collections.abc import Callable

from msgspec import Struct

from inspector.logs.base import Problem
from inspector.tracker.reports import Summary
from inspector.tracker.verdicts import Tracker, Verdict


class Listing(Struct, frozen=True):
    """One row of the conversation list."""

    summary: Summary
    title: str
    """Logged text, not yet made visible. It may be empty until it has been fetched from the log."""
    path: str


class Listed(Struct, frozen=True):
    """The whole list, newest first, each subagent right after its parent."""

    listings: tuple[Listing, ...]
    files: int
    """Logs found, also those that hold no request yet."""


class Tracked(Struct, frozen=True):
    """Verdicts of the opened log, of all its conversations, in order.

    One with the conversation and number of an earlier one replaces it.
    """

    verdicts: tuple[Verdict, ...]
    tracker: Tracker
    """For `tracker.memo.text` and `WhatIf`, which any thread may use."""
    fresh: bool
    """Forget all earlier verdicts: another log was opened, or this one was read anew or is gone."""


class Focused(Struct, frozen=True):
    """This conversation of the opened log is the one to show: it was asked for, or it is the most recently active."""

    conversation: str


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


Event = Listed | Tracked | Focused | Progressed | Damaged | Degraded
Post = Callable[[Event], None]
