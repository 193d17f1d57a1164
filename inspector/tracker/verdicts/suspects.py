"""What else differed at a break. None of it is known to have mattered, so each step is offered as a test."""

from collections.abc import Iterator
from itertools import groupby

from inspector.tracker.cache import CacheResult, first_thought
from inspector.tracker.prompt import IMAGES, Request
from inspector.tracker.text import duration
from inspector.tracker.triggers import Suspect
from inspector.tracker.verdicts.causes import Cause, sent_in_parallel
from inspector.tracker.verdicts.evidence import Evidence, changed_settings, markers_ignored
from inspector.tracker.verdicts.explanation import setting_name

# Ten calls and their results fill the 20 positions that a marker looks back over, where each block counts.
_WIDE_TURN_CALLS = 10

_BILLING = Suspect(
    "billing",
    "the billing block changed, and this host may treat it as text",
    "Try CLAUDE_CODE_ATTRIBUTION_HEADER=0, which leaves the billing block out.",
)
UNWRITTEN = Suspect(
    "unwritten",
    "markers were sent but nothing was written",
    "Check that the markers reach the provider: a gateway may drop them.",
)
MAY_NEED_MARKERS = Suspect(
    "markers",
    "the model is unknown, and may cache only up to a marker",
    "Try a marker on the system prompt and on the last block of each request.",
)
_HOST = Suspect(
    "host", "the serving host changed", "Try keeping the conversation on one serving host: each has its own cache."
)
_SESSION = Suspect(
    "session", "the session id changed", "Try one session id for the whole conversation: some hosts route by it."
)
_OVERLAP = Suspect(
    "overlap",
    "it may have started before the previous request's entry could be read",
    "Try letting one response begin before you send parallel requests with the same prefix.",
)
_SHAPE = Suspect(
    "shape",
    "a message changed between a string and a list of blocks",
    "Try sending each message in the shape in which it was first sent.",
)
_HELD_BACK = Suspect(
    "held_back",
    "this model holds back the end of the prompt after a short append",
    "Fewer, larger appends should lose less with this model.",
)
_REASONING = Suspect(
    "reasoning",
    "reasoning may have been dropped at the new user turn",
    "Try a model or a template that keeps earlier reasoning.",
)
_IMAGE = Suspect("image", "the prompt gained its first image, or lost its last")
_INTERRUPTED = Suspect("interrupted", "another call came in between")
_SHORTER_LIFETIME = Suspect("shorter_lifetime", "the lifetime is shorter than before")
# Once everything is lost, what could have lost a part adds nothing.
_BESIDE_THE_POINT: dict[Cause, tuple[str, ...]] = {
    "model": (_SHORTER_LIFETIME.name, _REASONING.name, _INTERRUPTED.name, _SHAPE.name),
    "expired": (_REASONING.name, _INTERRUPTED.name, _SHAPE.name),
}
# Only the author of an agent can take the steps for these.
IN_THE_AGENTS_CODE = (_SESSION.name, _OVERLAP.name, _SHAPE.name)


class Suspects:
    """Lists a break's suspects, without those that a hit in the same log had too."""

    def __init__(self) -> None:
        self._cleared: set[str] = set()
        self._longest_idle = 0.0

    def note_idle(self, seconds: float) -> None:
        """A hit came after a pause of that length."""
        self._longest_idle = max(self._longest_idle, seconds)

    def note_hit(self, served: CacheResult, previous: CacheResult, idle: float | None, interrupted: bool) -> None:
        """This runs for nearly every request, so it first rules out that anything differed."""
        now, before = served.request, previous.request
        self.note_idle(idle or 0)
        if now.thread is None and _SHAPE.name not in self._cleared and _shape_changed(before, now):
            self._cleared.add(_SHAPE.name)
        if (
            served.route is not previous.route
            or served.lifetime != previous.lifetime
            or now.session != before.session
            or (interrupted and _INTERRUPTED.name not in self._cleared)
            or (now.head.billing != before.head.billing and _BILLING.name not in self._cleared)
            or (served.tip.turn != previous.tip.turn and _drops_reasoning(served))
        ):
            self._cleared.update(suspect.name for suspect in _differences(served, previous, interrupted))

    def of(self, evidence: Evidence, cause: Cause) -> tuple[Suspect, ...]:
        """The likeliest first."""
        served, previous = evidence.served, evidence.previous
        found = [*_differences(served, previous, evidence.interrupted), *self._of_the_loss(evidence, cause)]
        left_out = _BESIDE_THE_POINT.get(cause, ())
        if cause == "settings":
            left_out = tuple(f"setting:{name}" for name in evidence.invalidating_settings)
        kept = [suspect for suspect in found if suspect.name not in self._cleared and suspect.name not in left_out]
        if cause in ("unexplained", "reported"):
            kept += evidence.conversation.progress.earlier.suspects(served)
        return tuple(kept)

    def _of_the_loss(self, evidence: Evidence, cause: Cause) -> Iterator[Suspect]:
        served, previous, rules = evidence.served, evidence.previous, evidence.served.route.rules
        if markers_ignored(served):
            yield UNWRITTEN
        reads_unmarked = evidence.conversation.has_read and not served.request.head.markers
        if cause == "unexplained" and may_need_markers(served) and evidence.read_only_the_head and not reads_unmarked:
            yield MAY_NEED_MARKERS
        if cause == "unexplained" and rules.kind != "local" and sent_in_parallel(evidence):
            yield _OVERLAP
        if cause != "edit" and _shape_changed(previous.request, served.request):
            yield _SHAPE
        if rules.held_back and served.read and served.prompt - previous.prompt < rules.held_back:
            yield _HELD_BACK
        idle, shortest = evidence.idle or 0, rules.lifetime
        if cause != "expired" and not rules.promised and shortest and idle > max(shortest, self._longest_idle):
            words = f"it was idle for {duration(idle)}, and this cache can go after {duration(shortest)}"
            yield Suspect("idle", words, "Try finishing, or compacting, before a pause.")
        if not evidence.edits and (calls := _parallel_calls(served)) >= _WIDE_TURN_CALLS:
            yield Suspect("wide_turn", f"a very wide turn of {calls} parallel tool calls")


def may_need_markers(served: CacheResult) -> bool:
    """A gateway's name for a model can hide one that needs them."""
    request = served.request
    is_unmarked = request.markers_logged and not request.history.markers and request.automatic_marker is None
    return served.route.rules.family == "other" and request.thread is None and is_unmarked


def _differences(served: CacheResult, previous: CacheResult, interrupted: bool) -> Iterator[Suspect]:
    """Those that a hit can have as well as a break."""
    now, before = served.request, previous.request
    if now.head.billing != before.head.billing and now.host not in ("", "api.anthropic.com"):
        yield _BILLING
    if now.provider and before.provider and now.provider != before.provider:
        yield _HOST
    if now.session != before.session and now.rebuilt_by == before.rebuilt_by:
        yield _SESSION
    for name in changed_settings(served, previous):
        words = setting_name(name)
        yield Suspect(f"setting:{name}", f"{words} also changed", f"Try keeping {words} the same for a whole session.")
    if _drops_reasoning(served) and served.tip.turn > previous.tip.turn and first_thought(previous.tip):
        yield _REASONING
    if (now.history.features ^ before.history.features) & IMAGES and served.route.rules.family == "claude":
        yield _IMAGE
    if interrupted:
        yield _INTERRUPTED
    if (served.lifetime or 0) < (previous.lifetime or 0):
        yield _SHORTER_LIFETIME


def _drops_reasoning(served: CacheResult) -> bool:
    rules = served.route.rules
    return served.route.strips or rules.drops_old_thinking or rules.kind == "local"


def _parallel_calls(served: CacheResult) -> int:
    turns = groupby((node.segment for node in served.tip.after(served.shared.depth)), key=lambda segment: segment.role)
    return max((sum(segment.kind == "tool_use" for segment in turn) for _, turn in turns), default=0)


def _shape_changed(before: Request, now: Request) -> bool:
    old, new = before.history, now.history
    while new.parent is not None and new.next_position > old.next_position:
        new = new.parent
    while old.parent is not None and new.parent is not None and old is not new:
        was, is_now = old.message, new.message
        if was.plain != is_now.plain and [s.digest for s in was.segments] == [s.digest for s in is_now.segments]:
            return True
        old, new = old.parent, new.parent
    return False
