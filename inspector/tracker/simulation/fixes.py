"""Changes to how the user's own code builds its requests, made to a script so that a replay can measure them."""

from collections.abc import Iterator
from copy import copy
from typing import Literal, NamedTuple

from msgspec.structs import replace

from inspector.tracker.edits import unchanged_bytes
from inspector.tracker.prompt import Head
from inspector.tracker.simulation.replay import Script, Sending, Step
from inspector.tracker.verdicts import Verdict

FixId = Literal["changes_last", "stable_tools_first", "mark_history"]

# Moved text takes some words around it along, so that it still makes sense.
_CONTEXT_BYTES = 60
_SHORT_CHANGES = ("clock", "date", "id", "counter")
# For these, the cure is to send the same bytes, not to move them.
_CURED_IN_PLACE = ("key order", "whitespace", "order", "file name", "tool order", "tool added", "tool removed")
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
        self._changing_bytes: dict[str | int, int] = {}
        self._tools: dict[str, int] = {}
        self._head: Head | None = None
        self._system_changed = False
        self._unshared = 0

    def add(self, verdict: Verdict, script: Script) -> None:
        """Take the verdict that the script took last."""
        self._system_changed |= any(edit.kind == "system" for edit in verdict.edits)
        change = verdict.change
        if change is None or change.nature in _CURED_IN_PLACE:
            return
        if verdict.cause == "unshared" and len(script.steps) == 1:
            self._unshared = verdict.lost_tokens
        edits = [edit for edit in verdict.edits if edit.kind in ("tools", "system")]
        pairs = [pair for edit in edits for pair in edit.changed_in_place()]
        if not pairs or 2 * len(pairs) != sum(len(edit.added) + len(edit.removed) for edit in edits):
            return
        self._steps.add(len(script.steps) - 1)
        for old, new in pairs:
            segment = new.segment
            place = segment.name or new.position
            if place not in self._changing_bytes:
                is_short = change.nature in _SHORT_CHANGES and len(pairs) == 1
                changing = (
                    0 if is_short else segment.size - sum(unchanged_bytes(old.segment, segment, script.sizes.memo))
                )
                self._changing_bytes[place] = min(changing + _CONTEXT_BYTES, segment.size)
            if segment.part == "tools":
                self._tools[segment.name] = self._tools.get(segment.name, 0) + 1
                self._head = verdict.request.head

    def fixes(self, script: Script) -> Iterator[Fix]:
        if self._steps or self._unshared:
            moved = sum(self._changing_bytes.values()) or _CONTEXT_BYTES
            yield Fix("changes_last", self._held_still(script), round(moved * script.sizes.tokens_per_byte))
        if self._head is not None:
            stable = sum(tool.size for tool in self._head.segments("tools") if tool.name not in self._tools)
            if script.steps[-1].sending.route.rules.system_first and not self._system_changed:
                # The server's template puts it before the tools.
                stable += sum(block.size for block in self._head.segments("system"))
            names = sorted(self._tools, key=lambda name: -self._tools[name])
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
    marked = {each: _marked(each) for each in script.sendings if each.route.rules.promised and not each.markers}
    if marked and len(script.steps) > 1:
        steps = [replace(step, sending=marked.get(step.sending, step.sending)) for step in script.steps]
        yield Fix("mark_history", _with_steps(script, steps))


def _marked(sending: Sending) -> Sending:
    lifetime = sending.route.lifetime
    lifetimes = sending.lifetimes | {lifetime}
    return replace(sending, markers=((0, lifetime),), lifetime=lifetime, lifetimes=lifetimes, caches_to_the_end=True)


def _stable_tools_first(script: Script, stable_tokens: int) -> Script:
    """Whatever else changes, each request then finds the stable tools in the cache."""

    def with_warm_tools(step: Step) -> Step:
        is_cached = stable_tokens >= step.sending.route.rules.minimum and step.pause <= step.sending.lifetime
        return replace(step, warm=max(step.warm, stable_tokens)) if is_cached and step is not script.steps[0] else step

    return _with_steps(script, list(map(with_warm_tools, script.steps)))


def _with_steps(script: Script, steps: list[Step]) -> Script:
    changed = copy(script)
    changed.steps = steps
    return changed
