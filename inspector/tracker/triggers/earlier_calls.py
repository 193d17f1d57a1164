"""What the rules need to remember of one conversation."""

from typing import Any, Literal

from inspector.tracker.cache import CacheResult
from inspector.tracker.triggers.signs import Landmarks, Signs, opens_turn
from inspector.tracker.triggers.table import Suspect, Trigger, table

# How many entries before the latest a lagging cache has been seen to serve.
_OLDER_ENTRIES = 3
# An empty set takes over 200 bytes, so all conversations share one.
_NONE: frozenset[Any] = frozenset()


class EarlierCalls:
    """A conversation's answered calls, as far as they help to explain a break in the next. A shallow copy is enough."""

    __slots__ = (
        "_cleared_suspects",
        "_first_prompt",
        "_first_prompt_since_compaction",
        "_floor_reads",
        "_older_entries",
        "_previous",
        "_turn_start",
    )

    def __init__(self) -> None:
        self._previous: CacheResult | None = None
        self._turn_start: CacheResult | None = None
        self._first_prompt = 0
        self._first_prompt_since_compaction = 0
        self._older_entries: tuple[int, ...] = ()
        self._floor_reads: frozenset[int] = _NONE
        self._cleared_suspects: frozenset[str] = _NONE

    def add(self, served: CacheResult, compacted: bool, hit: bool) -> None:
        """Note an answered request once it has been judged. A `hit` followed another request and had no break."""
        previous = self._previous
        if hit and (served.request.events or (served.long_write and previous and not previous.long_write)):
            self._cleared_suspects |= {suspect.name for suspect in self.suspects(served)}
        if previous is None:
            self._first_prompt = served.prompt
        else:
            self._older_entries = (previous.read + previous.write, *self._older_entries[: _OLDER_ENTRIES - 1])
        if previous is None or compacted:
            self._first_prompt_since_compaction = served.prompt
        if previous is None or compacted or opens_turn(served.tip, previous.tip):
            self._turn_start = served
        if 0 < served.read < self._first_prompt:
            self._floor_reads |= {served.read}
        self._previous = served

    def add_appends(self, run: list[CacheResult]) -> None:
        """As `add`, for hits without events that each read what the one before had left."""
        for served in reversed(run):
            if opens_turn(served.tip, served.shared):
                self._turn_start = served
                break
        left = [served.read for served in reversed(run[-_OLDER_ENTRIES:])]
        self._older_entries = (*left, *self._older_entries)[:_OLDER_ENTRIES]
        if run[0].read < self._first_prompt:
            self._floor_reads |= {served.read for served in run if served.read < self._first_prompt}
        self._previous = run[-1]

    def trigger(self, served: CacheResult, edited: bool) -> Trigger | None:
        """The first rule that explains this request's break. `edited` says that the hashes show an edit."""
        if (signs := self._signs(served, edited)) is None:
            return None
        return next((rule.trigger(signs) for rule in table().triggers if rule.applies(signs)), None)

    def suspects(self, served: CacheResult) -> tuple[Suspect, ...]:
        """Without those that a hit of this conversation had too."""
        if (signs := self._signs(served, edited=False)) is None:
            return ()
        rules = (rule for rule in table().suspects if rule.name not in self._cleared_suspects)
        return tuple(rule.suspect(signs) for rule in rules if rule.applies(signs))

    def intact_part(self, served: CacheResult) -> Literal["head", "tools"] | None:
        """What the read alone shows to be unchanged.

        A small read does not put the change in the system prompt, since a change in the messages falls back that far.
        """
        if self._previous is not None and served.read >= self._first_prompt:
            return "head"
        return "tools" if served.read in self._floor_reads else None

    def _signs(self, served: CacheResult, edited: bool) -> Signs | None:
        if self._previous is None or self._turn_start is None:
            return None
        landmarks = Landmarks(
            first_prompt=self._first_prompt,
            first_prompt_since_compaction=self._first_prompt_since_compaction,
            turn_start=self._turn_start,
            older_entries=self._older_entries,
        )
        return Signs(served, self._previous, landmarks, edited)
