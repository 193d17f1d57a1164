"""The rules of `triggers.toml`, and how one is matched."""

import re
from functools import cache, lru_cache
from typing import Literal

from msgspec import Struct, convert

from inspector.tracker.packaged import packaged_toml
from inspector.tracker.prompt import EventName
from inspector.tracker.triggers.signs import Signs


class Trigger(Struct, frozen=True):
    """What a break most likely came from, in words."""

    name: str
    cause: Literal["inferred", "provider"]
    title: str
    """The same for every occurrence."""
    what: str
    fix: str


class Suspect(Struct, frozen=True):
    """Something else that differed at a break. It is not known to have mattered."""

    name: str
    words: str
    step: str = ""
    """A test that the user can try."""


class Rule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The conditions of a trigger or a suspect. One that is left out always holds."""

    name: str
    agent: str = ""
    model: str = ""
    """A regular expression for the start of its name."""
    since: str = ""
    until: str = ""
    """The agent's first and last release."""
    event: EventName | None = None
    diagnosis: str = ""
    """What the provider calls it. The rule does not apply where the provider reports another change."""
    signs: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    """Properties of `Signs` that must all be true, and all be false."""

    def applies(self, signs: Signs) -> bool:
        return (
            (self.event is None or self.event in signs.events)
            and self.agent in ("", signs.agent)
            and (not self.diagnosis or signs.reported_change in ("", self.diagnosis))
            and re.match(self.model, signs.model) is not None
            and self._covers(release_of(signs.version))
            and all(getattr(signs, name) for name in self.signs)
            and not any(getattr(signs, name) for name in self.absent)
        )

    def _covers(self, release: tuple[int, ...]) -> bool:
        if not release:
            return not (self.since or self.until)
        return release_of(self.since) <= release and (not self.until or release <= release_of(self.until))

    def _filled(self, words: str, signs: Signs) -> str:
        return words.format(detail=signs.events[self.event] if self.event else "")


class TriggerRule(Rule, frozen=True, kw_only=True):
    """When a trigger is named, and in which words."""

    cause: Literal["inferred", "provider"] = "inferred"
    title: str
    what: str
    fix: str

    def trigger(self, signs: Signs) -> Trigger:
        return Trigger(self.name, self.cause, self.title, self._filled(self.what, signs), self._filled(self.fix, signs))


class SuspectRule(Rule, frozen=True, kw_only=True):
    """When a suspect is named, and in which words."""

    words: str
    step: str = ""

    def suspect(self, signs: Signs) -> Suspect:
        return Suspect(self.name, self._filled(self.words, signs), self.step)


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """All the rules, in the order in which they are tried."""

    triggers: tuple[TriggerRule, ...]
    suspects: tuple[SuspectRule, ...]


@cache
def table() -> Table:
    return convert(packaged_toml(__package__, "triggers.toml"), Table)


@lru_cache(256)
def release_of(version: str) -> tuple[int, ...]:
    """The numbers of a version such as 0.144.0-alpha.4; none if it is spelled otherwise."""
    found = re.match(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", version)
    return tuple(map(int, found.groups())) if found else ()
