"""What one conversation sent, reduced to what a replay needs. It keeps no request, chain or head."""

from typing import NamedTuple

from inspector.tracker.cache import CacheResult, size_of
from inspector.tracker.edits import Edit
from inspector.tracker.prompt import Request
from inspector.tracker.simulation.replay.blocks import Block, tokens_of
from inspector.tracker.simulation.replay.routine import RunningTotals
from inspector.tracker.simulation.replay.sizes import OwnEdit, PromptSizes
from inspector.tracker.simulation.replay.stand_ins import StandInHead, stand_in_head
from inspector.tracker.simulation.replay.steps import Sending, Sendings, Step
from inspector.tracker.verdicts import Verdict, agent_of

# The size of a head is an estimate, so a read this much larger may still be of the head alone.
_HEAD_ERROR = 1.2


class ToolResults(NamedTuple):
    """Those of a whole conversation."""

    number: int
    tokens: int
    largest: int


class Script:
    """Takes the verdicts of one conversation's answered requests, in order."""

    def __init__(self, first: Verdict, sizes: PromptSizes, sendings: Sendings) -> None:
        self.agent = agent_of(first.request)
        self.is_main = first.parent is None
        self.sizes = sizes
        self.steps: list[Step] = []
        self.sendings: list[Sending] = []
        """Each that its steps use."""
        self.edited_at: set[int] = set()
        """The serial numbers of the blocks at which the log's own edits begin."""
        self.last_edited = 0
        """The index of the last step that has such an edit."""
        self.peak_prompt = 0
        self.last_added = 0
        """How many requests the log had when this script last took one."""
        self.idle_before = first.idle or 0
        self.resumes = _shared_tokens(first)
        """What its first request shares with one that the script does not hold, which came that long before."""
        self.has_pauses = False
        """Of a length that a policy can act on."""
        self._all_sendings = sendings
        self._head_key = b""
        self._results: ToolResults | None = None
        self._totals: RunningTotals | None = None
        self.prefill_seconds = 0.0
        self.timed_tokens = 0
        """Those computed in `prefill_seconds`, where a local server reports it."""

    @property
    def seconds_per_token(self) -> float:
        """A local server's mean speed. That of one request is no guide, least of all the first."""
        return self.prefill_seconds / max(self.timed_tokens, 1)

    @property
    def results(self) -> ToolResults:
        if self._results is None:
            blocks = [block for step in self.steps for block in step.added]
            for edit in filter(None, (step.own_edit for step in self.steps)):
                blocks += [block for splice in edit.splices for block in splice.added]
            sizes = [block.tokens for block in blocks if block.segment.kind == "tool_result"]
            self._results = ToolResults(len(sizes), sum(sizes), max(sizes, default=0))
        return self._results

    @property
    def totals(self) -> RunningTotals:
        if self._totals is None or self._totals.steps is not self.steps:
            self._totals = RunningTotals(self.steps)
        return self._totals

    def forget_totals(self) -> None:
        self._totals = None

    def add(self, verdict: Verdict) -> None:
        self._add_step(verdict.served, *self.sizes.add(verdict), verdict.edits)

    def add_appends(self, run: list[CacheResult]) -> None:
        """Take the requests of an `Appends`. Most are sent just as the step before, and need no closer look."""
        steps, sizes = self.steps, self.sizes
        for served in run:
            last, time, growth = steps[-1], served.request.time or 0, served.prompt - sizes.prompt
            pause = time - (last.time or 0)
            if 0 < pause < last.sending.quiet_pause and (added := sizes.add_within_turn(served)):
                steps.append(Step(time, pause, last.sending, last.head, served.prompt, added, growth, True, True))
                if served.prompt > self.peak_prompt:
                    self.peak_prompt = served.prompt
            else:
                self._add_step(served, *sizes.add_append(served), edits=())
        self._results = self._totals = None

    def _add_step(
        self, served: CacheResult, added: list[Block], own_edit: OwnEdit | None, edits: tuple[Edit, ...]
    ) -> None:
        request, sizes = served.request, self.sizes
        prompt, growth = sizes.prompt, sum(map(tokens_of, added))
        sending = self._all_sendings.of(served)
        self._results = self._totals = None
        if prompt > self.peak_prompt:
            self.peak_prompt = prompt
        if request.usage is not None and request.usage.prefill_seconds is not None:
            self.prefill_seconds += request.usage.prefill_seconds
            self.timed_tokens += served.prompt - served.read
        if not self.steps:
            self._head_key = request.head.tip.key
            self.sendings = [sending]
            head = stand_in_head(served, sizes.head_tokens)
            self.steps.append(Step(request.time, 0, sending, head, prompt, added, growth, warm=served.read))
            return

        last = self.steps[-1]
        time, pause = _time_and_pause(request, last.time)
        head, warm = last.head, 0
        if sending is not last.sending and sending not in self.sendings:
            self.sendings.append(sending)
        if sending is not last.sending or request.head.tip.key != self._head_key or head[-1].end != sizes.head_tokens:
            head = self._head_of(served, edits, head)
        if own_edit is not None:
            self.edited_at.add(own_edit.first_changed)
            self.last_edited = len(self.steps)
        is_paused = pause >= sending.quiet_pause
        self.has_pauses |= is_paused
        if is_paused or own_edit is not None or head is not last.head or not sending.caches_to_the_end:
            is_changed = own_edit is not None or head is not last.head
            warm = self._found_warm(served, edits, is_paused, is_changed)
        appends = (
            own_edit is None
            and sending.caches_to_the_end
            and (sending is last.sending or sending.continues(last.sending))
            and request.warmed_at is None
            and bool(added)
            and not (request.markers_logged and sending.is_wide(added))
        )
        is_routine = appends and not is_paused
        # By position, since keywords would double the cost of making it.
        sent = time, pause, sending, head, prompt, added, growth
        self.steps.append(Step(*sent, appends, is_routine, own_edit, warm, request.warmed_at))

    def _head_of(self, served: CacheResult, edits: tuple[Edit, ...], before: StandInHead) -> StandInHead:
        """The same object as before, if a replay could not tell the two apart."""
        self._head_key = served.request.head.tip.key
        head = stand_in_head(served, self.sizes.head_tokens)
        if head[-1].key != before[-1].key and all(edit.at.part == "messages" for edit in edits):
            # A head that starts or stops being logged has not thereby changed.
            head = (*before[:-1], before[-1]._replace(end=head[-1].end))
        return before if head == before else head

    def _found_warm(self, served: CacheResult, edits: tuple[Edit, ...], is_paused: bool, is_changed: bool) -> int:
        head = self.sizes.head_tokens
        if is_paused and served.read <= head * _HEAD_ERROR:
            # Other conversations kept the head warm.
            return min(served.read, head)
        if is_changed:
            # No replay repeats a loss that the edit does not explain. Where the edit is hidden, nothing tells.
            return max(served.read, served.predicted) if edits else served.read
        is_head_only = served.route.rules.kind == "marker" and not self._all_sendings.of(served).markers
        return served.read if is_head_only else 0


def _shared_tokens(verdict: Verdict) -> int:
    previous = verdict.previous
    if previous is None or previous.route is not verdict.served.route or verdict.edits:
        return 0
    return min(size_of(previous), size_of(verdict.served))


def _time_and_pause(request: Request, before: float | None) -> tuple[float | None, float]:
    """Lines can come out of order, and the cache model takes time to go forward."""
    time = request.time
    if time is None or before is None:
        return time or before, 0
    if time <= before:
        return before, 0
    if request.warmed_at is not None:
        return time, max(time - max(before, request.warmed_at), 0)
    return time, time - before
