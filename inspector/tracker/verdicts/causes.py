"""Decide whether a loss is a break, and name its cause without ever inventing one."""

from typing import Literal

from inspector.tracker.cache import (
    NEGLIGIBLE,
    NEGLIGIBLE_AUTOMATIC,
    never_marked,
    sends_markers,
    too_short,
    unreached,
    usual_lifetime,
)
from inspector.tracker.conversations import started_together
from inspector.tracker.triggers import Trigger
from inspector.tracker.verdicts.evidence import Evidence, markers_ignored

Cause = Literal[
    "model",
    "unmarked",
    "too_short",
    "expired",
    "unshared",
    "edit",
    "settings",
    "lookback",
    "reported",
    "inferred",
    "provider",
    "unexplained",
]

_NO_VERDICT = ("unavailable", "previous_message_not_found", "None")


def is_healthy(evidence: Evidence) -> bool:
    served, previous, lost = evidence.served, evidence.previous, evidence.lost
    rules, usage = served.route.rules, previous.request.usage
    if never_marked(served) or too_short(served):
        return False
    if lost <= NEGLIGIBLE or rules.kind == "local":
        return lost <= NEGLIGIBLE
    if usage is not None and usage.summed:
        # That prompt's size is only an estimate.
        return lost <= max(NEGLIGIBLE_AUTOMATIC, served.read / 2)
    if evidence.displaced > NEGLIGIBLE:
        return False
    writes_unknown = usage is not None and usage.read is not None and usage.write is None
    if rules.kind != "marker" or writes_unknown:
        return lost <= evidence.rounding
    if (markers_ignored(served) and markers_ignored(previous)) or evidence.unmarked_history > NEGLIGIBLE_AUTOMATIC:
        return False
    return served.read >= previous.read + previous.write - NEGLIGIBLE or lost <= (rules.rounding or 0)


def cause_of(evidence: Evidence) -> tuple[Cause | None, Trigger | None]:
    """The first cause that applies. A loss that is only predicted, and has none, is no break."""
    request = evidence.served.request
    cause = _stated_cause(evidence)
    is_reported = request.usage is not None and request.usage.read is not None
    if cause not in (None, "expired") or not is_reported:
        return cause, None
    trigger = evidence.conversation.progress.earlier.trigger(evidence.served, edited=bool(evidence.edits))
    if cause == "expired":
        # Where no lifetime is promised, a read that stops just where reasoning is dropped shows the cache alive.
        dropped = trigger is not None and trigger.name == "reasoning_dropped" and evidence.served.read
        if evidence.served.route.rules.promised or not dropped or evidence.read_only_the_head:
            return cause, None
    if request.diagnosis and request.diagnosis.reason not in _NO_VERDICT:
        return "reported", trigger if trigger and trigger.cause == "inferred" else None
    return trigger.cause if trigger else "unexplained", trigger


def _stated_cause(evidence: Evidence) -> Cause | None:
    """One that follows from the requests and the provider's rules."""
    served, previous = evidence.served, evidence.previous
    if served.route.scope != previous.route.scope:
        return "model"
    if never_marked(served) and not (served.route.rules.kind != "marker" and evidence.conversation.has_read):
        return "unmarked"
    if too_short(served) or (not served.read and too_short(previous)):
        return "too_short"
    if evidence.marked_only_throwaways or _unknown_model_caches_nothing(evidence):
        return "unmarked"
    if _expired(evidence):
        return "expired"
    if evidence.unmarked_history > NEGLIGIBLE_AUTOMATIC:
        return "unmarked"
    if sent_in_parallel(evidence) and previous.request.first_byte and previous.read <= served.read + NEGLIGIBLE:
        return "unshared"
    is_predicted = 2 * evidence.predicted_loss >= evidence.lost
    if served.request.recorded_edit == "rewrite" or (evidence.edits and (is_predicted or _edit_and_rounding(evidence))):
        return "edit"
    if is_predicted and evidence.invalidating_settings:
        return "settings"
    if served.request.markers_logged and unreached(served, previous) > served.read + NEGLIGIBLE:
        return "lookback"
    return None


def _unknown_model_caches_nothing(evidence: Evidence) -> bool:
    served, usage = evidence.served, evidence.served.request.usage
    if served.route.rules.family not in ("other", "marked") or not served.request.takes_markers or usage is None:
        return False
    nothing_cached = not (usage.read or usage.write or evidence.previous.write or evidence.conversation.has_read)
    return nothing_cached and sends_markers(served.request)


def _edit_and_rounding(evidence: Evidence) -> bool:
    """Whether an edit accounts for the loss but for the cache's steps and the error of estimated sizes."""
    is_plausible = evidence.displaced > NEGLIGIBLE or evidence.served.route.rules.kind != "marker"
    return is_plausible and evidence.lost - evidence.predicted_loss <= evidence.rounding


def sent_in_parallel(evidence: Evidence) -> bool:
    """Whether it was sent before the previous request's entries could be read, and so lost what they both hold."""
    served = evidence.served
    if 2 * evidence.displaced > evidence.lost or not started_together(served, evidence.previous):
        return False
    # A request that quotes a reply has waited for it.
    return all(node.segment.role != "assistant" for node in served.tip.after(served.shared.depth))


def _expired(evidence: Evidence) -> bool:
    served, lifetime = evidence.served, usual_lifetime(evidence.previous)
    if evidence.idle is None or lifetime is None or evidence.idle <= lifetime:
        return False
    if not served.read:
        return True
    # Other conversations keep a head alive. A read that goes on into this one's messages shows that nothing expired.
    if not served.route.rules.promised and evidence.conversation.progress.earlier.intact_part(served) == "head":
        return False
    alive_from = evidence.conversation.turn_start or served.prompt
    if evidence.edits:
        alive_from = min(alive_from, served.token_map.at(served.shared.offset))
    return served.read < alive_from - NEGLIGIBLE
