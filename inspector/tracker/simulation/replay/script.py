"""What one conversation sent, reduced to what a replay needs. It keeps no request, chain or head."""

from collections.abc import Collection
from math import inf
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.cache import CacheResult, Route
from inspector.tracker.prompt import NOT_LOGGED, DigestMemo, History, Message, Request
from inspector.tracker.simulation.replay.blocks import Block, tokens_of
from inspector.tracker.simulation.replay.sizes import OwnEdit, PromptSizes
from inspector.tracker.simulation.replay.stand_ins import StandInHead, stand_in_head
from inspector.tracker.verdicts import Verdict, agent_of

KEEPALIVE_LEAD = 30
"""A keep-alive call is made this many seconds before the cache would expire."""
# The size of a head is an estimate, so a read this much larger may still be of the head alone.
_HEAD_ERROR = 1.2


class Sending(Struct, frozen=True, eq=False):
    """Where and how requests are sent. A run of requests that agree in this shares one."""

    route: Route
    template: Request
    """A request with no content that takes the same route."""
    markers: tuple[tuple[int, int], ...]
    """On the messages, with their lifetimes. A place above zero counts blocks from the start, others from the end."""
    lifetime: float
    """How long the entry at the end lasts."""
    lifetimes: frozenset[int]
    """Of all its markers."""
    caches_to_the_end: bool
    quiet_pause: float
    """No policy acts on a pause shorter than this."""

    def marked_lengths(self, length: int) -> list[tuple[int, int]]:
        """How many blocks each marker closes in a history of that length, and its lifetime."""
        ends = ((min(place, length) if place > 0 else length + place, seconds) for place, seconds in self.markers)
        return [(end, seconds) for end, seconds in ends if end > 0]

    def offers(self, lifetime: int | None) -> bool:
        """Whether a marker can ask for that lifetime."""
        rules = self.route.rules
        return bool(lifetime) and rules.promised and lifetime in (rules.lifetime, rules.long_lifetime)

    def is_wide(self, added: list[Block]) -> bool:
        """Whether the last marker may not reach back over these blocks, to the entry before them."""
        return bool(self.markers) and len(added) >= self.route.rules.lookback


class Step(Struct, frozen=True, gc=False):
    """One answered request."""

    time: float | None
    pause: float
    """Since the cache was last used for this conversation."""
    sending: Sending
    head: StandInHead
    prompt: int
    added: list[Block]
    growth: int
    """The tokens of `added`."""
    appends: bool
    """It extends the entry that the request before it left, if that is alive and nothing shrank."""
    is_routine: bool
    """It appends, nothing shrank, and no policy acts on its pause."""
    own_edit: OwnEdit | None = None
    warm: int = 0
    """What it read from entries that a replay cannot know of, such as those of other conversations."""
    warmed_at: float | None = None


class ToolResults(NamedTuple):
    """Those of a whole conversation."""

    number: int
    tokens: int
    largest: int


class Script:
    """Takes the verdicts of one conversation's answered requests, in order."""

    def __init__(self, memo: DigestMemo, verdict: Verdict) -> None:
        self.memo = memo
        self.agent = agent_of(verdict.request)
        self.is_main = verdict.parent is None
        self.steps: list[Step] = []
        self.edited_at: set[int] = set()
        """The serial numbers of the blocks at which the log's own edits begin."""
        self.peak_prompt = 0
        self.longest_pause = 0.0
        """Of those that a policy can act on."""
        self.sizes = PromptSizes(memo)
        self._sendings: dict[tuple[object, ...], Sending] = {}
        self._head_state: tuple[object, ...] = ()
        self._results: ToolResults | None = None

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
    def sendings(self) -> Collection[Sending]:
        return self._sendings.values()

    def add(self, verdict: Verdict) -> None:
        served, sizes = verdict.served, self.sizes
        request, last = served.request, self.steps[-1] if self.steps else None
        added, own_edit = sizes.add(verdict)
        self._results = None
        prompt = sizes.prompt
        if prompt > self.peak_prompt:
            self.peak_prompt = prompt
        if own_edit is not None:
            self.edited_at.add(own_edit.first_changed)
        sending, growth = self._sending(served), sum(map(tokens_of, added))
        head_state = (
            request.head.tip.key,
            sizes.head_tokens,
            len(served.markers) - len(sending.markers),
            served.lifetime,
        )
        head_changed, self._head_state = head_state != self._head_state, head_state
        if last is None:
            head = stand_in_head(served, sizes.head_tokens)
            whole = sending.caches_to_the_end
            self.steps.append(
                Step(request.time, 0, sending, head, prompt, added, growth, whole, False, warm=served.read)
            )
            return

        time, pause = last.time, 0.0
        if request.time is not None:
            # Lines can come out of order, and the cache model takes time to go forward.
            time = request.time if time is None or request.time > time else time
            if last.time is not None:
                pause = (
                    time - last.time if request.warmed_at is None else max(time - max(last.time, request.warmed_at), 0)
                )
        head, warm = self._changed_head(verdict, last.head) if head_changed else (last.head, 0)
        is_paused = pause >= sending.quiet_pause
        if is_paused:
            self.longest_pause = max(pause, self.longest_pause)
        if is_paused and served.read <= sizes.head_tokens * _HEAD_ERROR:
            # Other conversations kept the head warm.
            warm = min(served.read, sizes.head_tokens)
        elif own_edit is not None or not (sending.markers or sending.caches_to_the_end):
            # It may have gone back to an older branch, or have read what is stored apart from its markers.
            warm = served.read
        appends = (
            sending.caches_to_the_end
            and (sending is last.sending or _continues(sending, last.sending))
            and (own_edit is None or not own_edit.splices)
            and request.warmed_at is None
            and bool(added)
            and not (request.markers_logged and sending.is_wide(added))
        )
        is_routine = appends and own_edit is None and not is_paused
        self.steps.append(
            Step(
                time,
                pause,
                sending,
                head,
                prompt,
                added,
                growth,
                appends,
                is_routine,
                own_edit,
                warm,
                request.warmed_at,
            )
        )

    def _changed_head(self, verdict: Verdict, before: StandInHead) -> tuple[StandInHead, int]:
        """The head, and what the model found warm in it or after it."""
        served = verdict.served
        head = stand_in_head(served, self.sizes.head_tokens)
        if any(edit.at.part != "messages" for edit in verdict.edits):
            return head, served.predicted
        if head[-1].key != before[-1].key:
            # A head that starts or stops being logged has not thereby changed.
            head = (*before[:-1], before[-1]._replace(end=head[-1].end))
        return before if head == before else head, 0

    def _sending(self, served: CacheResult) -> Sending:
        request, tip, lifetime = served.request, served.tip, served.lifetime or 0
        if request.markers_logged or not served.markers:
            start = request.head.tip.depth
            markers = tuple([
                (node.depth - start if 2 * node.depth < start + tip.depth else node.depth - tip.depth, seconds)
                for node, seconds in served.markers
                if node.depth > start
            ])  # fmt: skip
        else:
            markers = ((0, lifetime),)
        key = served.route, markers, lifetime, request.markers_logged
        sending = self._sendings.get(key)
        if sending is None:
            sending = self._sendings[key] = _sending_of(served, markers)
        return sending


def _sending_of(served: CacheResult, markers: tuple[tuple[int, int], ...]) -> Sending:
    rules = served.route.rules
    is_marked = bool(markers) and markers[-1][0] == 0
    lifetime = (served.lifetime if rules.kind == "marker" else rules.usual_lifetime or rules.lifetime) or inf
    # A policy may give the markers the provider's shortest lifetime.
    shortest = min(lifetime, rules.lifetime or inf) if rules.kind == "marker" else lifetime
    return Sending(
        route=served.route,
        template=_template(served.request),
        markers=markers,
        lifetime=lifetime,
        lifetimes=frozenset(
            seconds if served.request.markers_logged else int(lifetime) for _, seconds in served.markers
        ),
        caches_to_the_end=is_marked or rules.kind != "marker",
        quiet_pause=shortest - KEEPALIVE_LEAD,
    )


def _continues(sending: Sending, before: Sending) -> bool:
    """Whether they differ only in markers before the last, which an append does not need."""
    return sending.route is before.route and sending.lifetime == before.lifetime and before.caches_to_the_end


def _template(request: Request) -> Request:
    return replace(
        request,
        head=NOT_LOGGED,
        history=History().add(Message((), features=request.history.features)),
        usage=None,
        automatic_marker=None,
        first_byte=0,
        reply="",
        events=(),
    )
