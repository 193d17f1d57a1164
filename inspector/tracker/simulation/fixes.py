"""Changes to how the user's own code builds its requests, made to a script so that a replay can measure them."""

from collections import Counter
from collections.abc import Callable, Iterator
from copy import copy
from functools import cache
from typing import Literal, NamedTuple

from msgspec.structs import replace

from inspector.tracker.edits import unchanged_bytes
from inspector.tracker.prompt import Head
from inspector.tracker.simulation.replay import HeadPart, Script, Sending, StandInHead, Step
from inspector.tracker.verdicts import Verdict

FixId = Literal["changes_last", "stable_tools_first", "mark_history"]

# Moved text takes some words around it along, so that it still makes sense.
_CONTEXT_BYTES = 60
_NAMES_SHOWN = 3


class Fix(NamedTuple):
    """A script as it would have been with one change."""

    id: FixId
    script: Script
    uncached: int = 0
    """Tokens that each request now sends after everything that is cached."""
    tools: str = ""
    """Those that keep changing."""


class HeadChanges:
    """Notes where a conversation's tools or system prompt changed in place."""

    def __init__(self) -> None:
        self._steps: set[int] = set()
        self._changing_bytes: dict[str, int] = {}
        self._tools: Counter[str] = Counter()
        self._head: Head | None = None
        self._unshared = 0

    def add(self, verdict: Verdict, script: Script) -> None:
        """Take the verdict that the script took last."""
        if verdict.cause == "unshared" and verdict.change is not None and len(script.steps) == 1:
            self._unshared = verdict.lost_tokens
        edits = [edit for edit in verdict.edits if edit.kind in ("tools", "system")]
        if not edits or any(len(edit.changed_in_place()) != len(edit.added) or not edit.added for edit in edits):
            return
        if verdict.change is None or verdict.change.nature in ("key order", "whitespace"):
            # The cure is to send the same bytes, not to move them.
            return
        self._steps.add(len(script.steps) - 1)
        for old, new in (pair for edit in edits for pair in edit.changed_in_place()):
            segment = new.segment
            if (name := f"{segment.part} {segment.name or new.position}") not in self._changing_bytes:
                same = unchanged_bytes(old.segment, segment, script.memo)
                self._changing_bytes[name] = min(segment.size - same.start - same.end + _CONTEXT_BYTES, segment.size)
            if segment.part == "tools":
                self._tools[segment.name] += 1
                self._head = verdict.request.head

    def fixes(self, script: Script) -> Iterator[Fix]:
        if self._steps or self._unshared:
            moved = sum(self._changing_bytes.values()) or _CONTEXT_BYTES
            yield Fix("changes_last", self._held_still(script), round(moved * script.sizes.tokens_per_byte))
        if self._head is not None:
            stable = sum(tool.size for tool in self._head.segments("tools") if tool.name not in self._tools)
            names = [name for name, _ in self._tools.most_common()]
            shown = ", ".join(names[:_NAMES_SHOWN])
            if len(names) > _NAMES_SHOWN:
                shown += " and others"
            changed = _stable_tools_first(script, round(stable * script.sizes.tokens_per_byte))
            yield Fix("stable_tools_first", changed, tools=shown)

    def _held_still(self, script: Script) -> Script:
        first = script.steps[0]
        steps = [replace(first, warm=first.warm + self._unshared)]
        for index, step in enumerate(script.steps[1:], 1):
            if index in self._steps:
                step = replace(step, head=steps[-1].head, warm=0)
            elif step.head is script.steps[index - 1].head:
                step = replace(step, head=steps[-1].head)
            steps.append(step)
        return _with_steps(script, steps)


def marked_history(script: Script) -> Iterator[Fix]:
    """A marker on the last block, where the cache takes markers and the history has none."""

    @cache
    def marked(sending: Sending) -> Sending:
        if sending.markers or not sending.route.rules.promised:
            return sending
        lifetime = sending.route.lifetime
        return replace(sending, markers=((0, lifetime),), lifetime=lifetime, caches_to_the_end=True)

    if len(script.steps) > 1 and any(marked(sending) is not sending for sending in script.sendings):
        yield Fix("mark_history", _changed(script, lambda step: replace(step, sending=marked(step.sending))))


def _stable_tools_first(script: Script, stable_tokens: int) -> Script:
    lifetime = max(part.marker for part in script.steps[0].head)

    @cache
    def reordered(head: StandInHead) -> StandInHead:
        stable = HeadPart("tools", b"stable tools", stable_tokens, lifetime)
        return (stable, *(part for part in head if part.end > stable_tokens)) if head[-1].end > stable_tokens else head

    return _changed(script, lambda step: replace(step, head=reordered(step.head)))


def _changed(script: Script, change: Callable[[Step], Step]) -> Script:
    return _with_steps(script, list(map(change, script.steps)))


def _with_steps(script: Script, steps: list[Step]) -> Script:
    changed = copy(script)
    changed.steps = steps
    return changed
