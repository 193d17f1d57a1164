"""Decide whether a loss is a break, and name its cause without ever inventing one."""

from itertools import groupby
from typing import Literal

from msgspec import Struct

from inspector.tracker.cache import CacheResult, Spans, first_thought, lost_beyond, unreached
from inspector.tracker.edits import Edit
from inspector.tracker.prompt import Request

Cause = Literal[
    "model",
    "unmarked",
    "too_short",
    "expired",
    "edit",
    "settings",
    "lookback",
    "reported",
    "unexplained",
    "unshared",
    "inferred",
    "provider",
]

NEGLIGIBLE = 130
NEGLIGIBLE_AUTOMATIC = 1024
_WIDE_TURN = 20
_NO_VERDICT = ("unavailable", "previous_message_not_found", "None")
_NOT_SETTINGS = ("keep_thinking", "cache_lifetime")
# Where a log has no time of the first byte, a response is taken to need at least this many seconds to begin.
_FIRST_BYTE = 1

BILLING = "the billing block changed, and this host may treat it as text"
SHAPE = "a message changed between a string and a list of blocks"
UNWRITTEN = "markers were sent but nothing was written"
SESSION = "the session id changed"
HOST = "the serving host changed"
OVERLAP = "it may have started before the previous request's entry could be read"
HELD_BACK = "this model holds back the end of the prompt after a short append"
REASONING = "reasoning may have been dropped at the new user turn"


class Evidence(Struct, frozen=True):
    """What is known about a request that lost something."""

    served: CacheResult
    previous: CacheResult
    edits: tuple[Edit, ...]
    spans: Spans
    lost: int
    idle: float | None
    turn_start: int
    """The prompt size with which the previous request's turn began."""
    interrupted: bool
    """Another conversation's request came in between."""

    @property
    def predicted_loss(self) -> int:
        return self.lost if self.served.as_predicted else lost_beyond(self.served.predicted, self.spans)

    @property
    def changed_settings(self) -> list[str]:
        old, new = self.previous.route.settings, self.served.route.settings
        return sorted(name for name in {*old, *new} if old.get(name) != new.get(name) and name not in _NOT_SETTINGS)


def never_cached(served: CacheResult) -> Literal["unmarked", "too_short"] | None:
    """Why this request could not be cached whatever came before it."""
    rules = served.route.rules
    if served.read or served.write:
        return None
    if rules.kind == "marker" and not served.markers:
        return "unmarked"
    cacheable = served.token_map.at(served.markers[-1][0].offset) if served.markers else served.prompt
    return "too_short" if cacheable < rules.minimum else None


def is_healthy(served: CacheResult, previous: CacheResult, lost: int) -> bool:
    kind, usage = served.route.rules.kind, previous.request.usage
    if lost <= NEGLIGIBLE or kind == "local":
        return lost <= NEGLIGIBLE
    if usage is not None and usage.summed:
        # That prompt's size is only an estimate.
        return lost <= max(NEGLIGIBLE_AUTOMATIC, served.read / 2)
    if kind == "marker" and (usage is None or usage.read is None or usage.write is not None):
        if _markers_ignored(served) and _markers_ignored(previous):
            return False
        return served.read >= previous.read + previous.write - NEGLIGIBLE
    return lost <= NEGLIGIBLE_AUTOMATIC


def _markers_ignored(served: CacheResult) -> bool:
    """Whether markers on enough text were sent, and usage says that nothing was read or written."""
    request = served.request
    if served.read or request.usage is None or request.usage.write != 0:
        return False
    return request.markers_logged and not served.route.implicit and bool(served.markers) and not never_cached(served)


def cause_of(evidence: Evidence) -> Cause | None:
    """The first cause that applies. A loss that is only predicted, and has none, is no break."""
    served, previous = evidence.served, evidence.previous
    if served.route.scope != previous.route.scope:
        return "model"
    if reason := never_cached(served):
        return reason
    if marked_only_throwaways(evidence):
        return "unmarked"
    if not served.read and never_cached(previous) == "too_short":
        return "too_short"
    if _expired(evidence):
        return "expired"
    predicted = 2 * evidence.predicted_loss >= evidence.lost
    if (evidence.edits and predicted) or served.request.recorded_edit == "rewrite":
        return "edit"
    if predicted and invalidating_settings(evidence):
        return "settings"
    if served.request.markers_logged and unreached(served, previous) > served.read + NEGLIGIBLE:
        return "lookback"
    usage, diagnosis = served.request.usage, served.request.diagnosis
    if usage is None or usage.read is None:
        return None
    return "reported" if diagnosis and diagnosis.reason not in _NO_VERDICT else "unexplained"


def marked_only_throwaways(evidence: Evidence) -> bool:
    """Whether every marker on the previous request's messages sat on closing text that never came back."""
    served, previous = evidence.served, evidence.previous
    marked = [node for node, _ in previous.markers if node.segment.part == "messages"]
    if not marked or not evidence.edits or not previous.request.markers_logged or previous.route.implicit:
        return False
    gone = {node.key for edit in evidence.edits if edit.kind != "compaction" for node in edit.removed}
    return (
        all(node.key in gone for node in marked)
        and served.shared.segment.part == "messages"
        and served.shared.depth >= marked[0].depth - 2
        and served.tip.depth > previous.tip.depth
        and served.read <= served.token_map.at(served.request.head.tip.offset) * 1.2 + NEGLIGIBLE
    )


def _expired(evidence: Evidence) -> bool:
    served, lifetime = evidence.served, evidence.previous.lifetime
    if evidence.idle is None or lifetime is None or evidence.idle <= lifetime:
        return False
    alive_from = evidence.turn_start or served.prompt
    if evidence.edits:
        alive_from = min(alive_from, served.token_map.at(served.shared.offset))
    return not served.read or served.read < alive_from - NEGLIGIBLE


def invalidating_settings(evidence: Evidence) -> list[str]:
    """The changed settings that the cache depends on, if the read stopped where they say it must."""
    served = evidence.served
    rules, head = served.route.rules, served.token_map.at(served.request.head.tip.offset)
    if served.read > max(served.predicted, head * 1.5) + NEGLIGIBLE_AUTOMATIC:
        return []
    relevant = (*rules.tool_settings, *rules.system_settings, *rules.message_settings)
    return [name for name in evidence.changed_settings if name in relevant]


def suspects_of(evidence: Evidence, cause: Cause) -> tuple[str, ...]:
    """What else differed. None of it is known to have mattered."""
    served, previous = evidence.served, evidence.previous
    now, before, rules = served.request, previous.request, served.route.rules
    named = invalidating_settings(evidence) if cause == "settings" else []
    settings = [name for name in evidence.changed_settings if name not in named]
    thinking_goes = served.route.strips or rules.drops_old_thinking or rules.kind == "local"
    new = [node.segment for node in served.tip.after(served.shared.depth)]
    turns = groupby(new, key=lambda segment: segment.role)
    calls = max((sum(segment.kind == "tool_use" for segment in turn) for _, turn in turns), default=0)
    early = evidence.idle is not None and evidence.idle < (before.first_byte or _FIRST_BYTE)
    # A request that quotes a reply has waited for it.
    parallel = early and all(segment.role != "assistant" for segment in new)
    found = {
        BILLING: now.head.billing != before.head.billing and now.host not in ("", "api.anthropic.com"),
        SHAPE: _shape_changed(before, now),
        UNWRITTEN: _markers_ignored(served),
        SESSION: now.session != before.session,
        HOST: now.provider and before.provider and now.provider != before.provider,
        OVERLAP: parallel and cause == "unexplained" and rules.kind != "local",
        HELD_BACK: rules.held_back and served.read and served.prompt - previous.prompt < rules.held_back,
        "another call came in between": evidence.interrupted,
        "the lifetime is shorter than before": (served.lifetime or 0) < (previous.lifetime or 0) and cause != "model",
        f"{', '.join(settings)} also changed": settings,
        REASONING: thinking_goes and served.tip.turn > previous.tip.turn and first_thought(previous.tip),
        f"a very wide turn of {calls} parallel tool calls": not evidence.edits and 2 * calls >= _WIDE_TURN,
    }
    return tuple(suspect for suspect, applies in found.items() if applies)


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
