"""Rebuild each call's context from `parentUuid` links, one record at a time."""

from collections.abc import Callable
from functools import partial
from itertools import dropwhile, takewhile

from inspector.logs.agents.claude_code.context import Lane, Step
from inspector.logs.agents.claude_code.records import Notice, Preserved, Row
from inspector.tracker.prompt import History, Message, Segment, Usage

# These belong to the turn in progress, but can hang from an older record and so imitate a rewind.
_TRAILING = frozenset({"progress", "api_error", "stop_hook_summary", "turn_duration"})
# What may stay uncached at the end of a prompt that was cached whole.
_UNCACHED_TAIL = 130


class RecordTree:
    """The records of all the files of a log. A `uuid` names the same record in each of them."""

    def __init__(self) -> None:
        self.steps: dict[str | None, Step] = {}
        """By uuid."""
        self._messages: dict[str | None, Message] = {}
        self._replies: dict[tuple[str, str], Step] = {}
        self._lanes: dict[tuple[str, bool], Lane] = {}
        self._latest: dict[Lane, Step] = {}
        self._last_call: dict[Lane, tuple[Step, Usage]] = {}
        self._inherited: dict[str, str | None] = {}
        self._held: dict[str | None, str | None] = {}
        self._waiting: dict[str | None, list[Callable[[], None]]] = {}
        self._ready: list[Callable[[], None]] = []
        self._preserved: dict[str | None, list[str | None]] = {}
        self._spliced: dict[str | None, dict[str | None, Step]] = {}
        """Where preserved records stand after their compaction, by its anchor."""
        self._moved: dict[str, dict[str | None, Step]] = {}
        """The same by file, since a fork from before the compaction has them in their old place."""

    def lane(self, row: Row, path: str) -> Lane:
        """The lane that a file is in, for a record that no parent places."""
        sidechain = bool(row.isSidechain or row.agentId)
        found = self._lanes.get((path, sidechain)) or (not row.uuid and self._lanes.get((path, True)))
        return found or self._new_lane(row, path)

    def latest(self, lane: Lane) -> Step:
        return self._latest.get(lane) or Step(lane, History(), [], [])

    def inherit(self, path: str, uuid: str | None) -> None:
        """Have a file's next root continue this record."""
        self._inherited[path] = uuid

    def copied(self, row: Row, path: str) -> None:
        """Note a record that was read before. In another file, it shows that file to be a fork."""
        source = self.steps[row.uuid].lane
        if source.path != path:
            self.lane(row, path).origin = source
            if row.uuid in self._spliced:
                self._moved.setdefault(path, {}).update(self._spliced[row.uuid])

    def passed(self, row: Row, path: str) -> None:
        """Place a record that is not sent."""
        parent = self.steps.get(row.parentUuid)
        if (parent is None or parent.lane.path != path or self._moved) and not (parent := self._parent(row, path)):
            return self._hold(row, path, partial(self.passed, row, path))
        if (row.subtype or row.type) in _TRAILING:
            parent = self._latest.get(parent.lane, parent)
        self.steps[row.uuid] = parent
        return self._release(row.uuid) if self._waiting else None

    def heard(self, row: Row, path: str, message: Message, time: float | None) -> None:
        """Place a prompt, a tool result or an attachment."""
        step = self.steps.get(row.parentUuid)
        if (step is None or step.lane.path != path or self._moved) and not (step := self._parent(row, path)):
            return self._hold(row, path, partial(self.heard, row, path, message, time))
        lane, segments = step.lane, message.segments
        if row.isCompactSummary and step.edit != "compaction":
            # Early releases wrote no boundary.
            step = Step(lane, History(), [], [], edit="compaction")
        if not (step.collecting and (segments[0].kind == "tool_result" or row.isMeta or row.message is None)):
            step = step.branch()
            self._lanes[path, lane.sidechain] = lane
            lane.first_prompt = lane.first_prompt or next((each for each in segments if each.is_prompt), None)
        step.heard += segments
        step.features |= message.features
        if time is not None:
            step.time = time
        self._messages[row.uuid] = message
        self._latest[lane] = self.steps[row.uuid] = step
        if self._preserved:
            self._splice(row.uuid, path)
        return self._release(row.uuid) if self._waiting else None

    def reply(self, row: Row, path: str, call: str, usage: Usage | None) -> Step:
        """The step of the call that an assistant line belongs to. Its `before` is the call's context."""
        if (step := self._replies.get((path, call))) is not None:
            return step
        parent = self.steps.get(row.parentUuid)
        if parent is None or parent.lane.path != path or self._moved:
            parent = self._parent(row, path) or self._assume_parent(row, path)
        last = self._last_call.get(parent.lane) or self._last_call.get(parent.lane.supersedes or parent.lane)
        if last is not None and last[0].before is not parent.before and usage and not parent.edit:
            parent = self._relinked(parent, usage, *last)
        lane = parent.lane
        if parent.replaced < len(lane.replacements):
            due = {call: result for each in lane.replacements[parent.replaced :] for call, result in each.items()}
            parent = parent.with_results(due)
        step = Step(lane, parent.history(), [], [], parent.time, parent.edit, len(lane.replacements))
        self._replies[path, call] = self._latest[lane] = step
        if usage:
            self._last_call[lane] = step, usage
        return step

    def said(self, row: Row, step: Step, message: Message) -> None:
        """Add one line to its reply."""
        if row.uuid is not None:
            self.steps[row.uuid] = step
        if segments := message.segments:
            step.said += segments
            step.collecting = step.collecting or segments[-1].kind == "tool_use"
            self._messages[row.uuid] = message
        if self._waiting:
            self._release(row.uuid)

    def compacted(self, row: Row, path: str, notice: Notice) -> None:
        old = self.steps.get(notice.logicalParentUuid or row.parentUuid)
        lane = self.lane(row, path) if old is None else self._in_file(old, row, path).lane
        self._latest[lane] = self.steps[row.uuid] = Step(lane, History(), [], [], edit="compaction")
        metadata = notice.compactMetadata
        if kept := metadata and (metadata.preservedMessages or metadata.preservedSegment):
            self._preserved[kept.anchorUuid] = [*kept.uuids] if kept.uuids else self._span(kept, lane)
            self._splice(row.uuid, path)
        self._release(row.uuid)

    def microcompacted(self, row: Row, path: str, results: dict[str, Segment]) -> None:
        step = (self._parent(row, path) or self._assume_parent(row, path)).with_results(results)
        step.edit = step.edit or "rewrite"
        self._latest[step.lane] = self.steps[row.uuid] = step
        self._release(row.uuid)

    def _new_lane(self, row: Row, path: str) -> Lane:
        sidechain = bool(row.isSidechain or row.agentId)
        old = self._lanes.get((path, sidechain))
        lane = Lane(path, row.uuid or "", row.agentId, sidechain, row.cwd or "", old.replacements if old else [])
        if old and not sidechain:
            lane.supersedes = old if old.thread else old.supersedes
        self._lanes[path, sidechain] = lane
        return lane

    def _parent(self, row: Row, path: str) -> Step | None:
        """The step that a record continues; None if its parent has not been read."""
        if row.parentUuid is None:
            lane = self.lane(row, path) if row.isCompactSummary else self._new_lane(row, path)
            if (inherited := self._inherited.pop(path, None)) not in self.steps:
                return Step(lane, History(), [], [])
            row.parentUuid = inherited
        step = self._moved.get(path, {}).get(row.parentUuid) or self.steps.get(row.parentUuid)
        return step and self._in_file(step, row, path)

    def _in_file(self, step: Step, row: Row, path: str) -> Step:
        """A step of another file, as the start of this file's lane."""
        if step.lane.path == path:
            return step
        own = step.branch()
        own.lane, own.replaced = self.lane(row, path), 0
        own.lane.origin = step.lane
        if (parent := self._messages.get(row.parentUuid)) and parent.segments[0].role == "assistant":
            # The other file goes on with results that this one never saw.
            own.heard = []
        return own

    def _hold(self, row: Row, path: str, place: Callable[[], None]) -> None:
        """A parent can be written after its child."""
        self.lane(row, path)
        if row.uuid not in self._held:
            self._held[row.uuid] = row.parentUuid
            self._waiting.setdefault(row.parentUuid, []).append(place)

    def _release(self, uuid: str | None) -> None:
        self._held.pop(uuid, None)
        if uuid in self._waiting:
            idle = not self._ready
            self._ready += self._waiting.pop(uuid)
            # Each placement releases the next, so a long chain is worked off here and not by recursion.
            if idle:
                for place in self._ready:
                    place()
                self._ready.clear()

    def _assume_parent(self, row: Row, path: str) -> Step:
        """A call cannot wait for a record that may never come, so the preceding one stands in for it."""
        missing = row.parentUuid
        while missing in self._held:
            missing = self._held.pop(missing)
        self.steps[missing] = self.latest(self.lane(row, path))
        self._release(missing)
        return self._in_file(self.steps.get(row.parentUuid) or self.steps[missing], row, path)

    def _relinked(self, parent: Step, usage: Usage, last: Step, last_usage: Usage) -> Step:
        """Links that skip the last call are wrong if the server read that call's whole prompt, to the token."""
        cached = (last_usage.read or 0) + (last_usage.write or 0)
        if usage.read != cached or last_usage.prompt - cached > _UNCACHED_TAIL or not last.said:
            return parent
        step, replied = last.branch(), last.said[0].origin
        step.heard += [each for each in parent.heard if each.origin and replied and each.origin > replied]
        step.time = parent.time
        return step

    def _span(self, kept: Preserved, lane: Lane) -> list[str | None]:
        if kept.headUuid not in self.steps:
            return []
        from_tail = dropwhile(lambda uuid: uuid != kept.tailUuid, reversed(self.steps))
        uuids = [*takewhile(lambda uuid: uuid != kept.headUuid, from_tail), kept.headUuid]
        return [uuid for uuid in reversed(uuids) if self.steps[uuid].lane.sidechain == lane.sidechain]

    def _splice(self, anchor: str | None, path: str) -> None:
        """Put the records that a compaction preserved after their anchor. They are on no later record's path."""
        step, moved = self.steps[anchor], {}
        for uuid in self._preserved.pop(anchor, ()):
            if uuid in self.steps:
                moved[uuid] = step = step.then(self._messages[uuid]) if uuid in self._messages else step
        if moved:
            self._latest[step.lane] = self.steps[anchor] = step
            self._spliced[anchor] = moved
            self._moved.setdefault(path, {}).update(moved)
