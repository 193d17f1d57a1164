"""The words and the fix for each cause but an edit that the hashes show."""

from collections.abc import Sequence

from inspector.tracker.cache import NEGLIGIBLE_AUTOMATIC, CacheResult, never_marked, usual_lifetime
from inspector.tracker.text import duration
from inspector.tracker.triggers import Suspect, Trigger
from inspector.tracker.verdicts.causes import Cause
from inspector.tracker.verdicts.edit_words import AGENT_PRUNED
from inspector.tracker.verdicts.evidence import Evidence
from inspector.tracker.verdicts.explanation import CLAUDE_CODE, NO_REASON, Explanation, agent_of
from inspector.tracker.verdicts.suspects import IN_THE_AGENTS_CODE

AGENTS_MARKERS = "The agent places the markers. Look for a caching option in its provider settings, or tell its makers."
TOGETHER = Explanation(
    id="unshared:together",
    title="Parallel requests each paid for the same prefix",
    what="It was sent at the same time as another request with the same prefix, before either could be read",
    fix="Send one request first, and wait until its response begins before you send the others.",
    brief="in parallel",
)
_RECORD = "If it recurs, record the agent with `inspector record`: the change may be in its tools or system prompt."
# What the user of an agent can do about each reason that a provider gives.
_AGENT_STEPS = {
    "tools_changed": "Connect MCP servers and plugins before a session starts, and look for one that reconnects.",
    "system_changed": "Change instruction files, output styles and settings between sessions.",
    "messages_changed": "Look for a hook or a plugin that adds text to messages, and upgrade the agent.",
}
# Nobody takes a pause of under five minutes for an expiry.
_BRIEF_PAUSE = 300
# Other values, such as an output format, can hold prompt text.
_SETTINGS_WITH_SHORT_VALUES = ("service_tier", "speed", "effort", "verbosity", "num_ctx")


def explain_cause(
    cause: Cause, evidence: Evidence, trigger: Trigger | None, suspects: Sequence[Suspect]
) -> Explanation:
    if cause == "reported":
        return _reported(evidence, trigger)
    if trigger is not None:
        brief = "provider" if cause == "provider" else trigger.name.replace("_", " ")
        return Explanation(f"trigger:{trigger.name}", trigger.title, trigger.what, trigger.fix, brief)
    if cause == "unexplained":
        return NO_REASON._replace(what=_ruled_out(evidence), fix=_next_step(evidence, suspects))
    return _EXPLAINERS[cause](evidence)


def _model(evidence: Evidence) -> Explanation:
    (old, old_host, _), (new, new_host, _) = evidence.previous.route.scope, evidence.served.route.scope
    if old == new:
        thing = "endpoint" if old_host != new_host else "cache key"
        title = f"The {thing} changed"
        return Explanation(f"model:{thing}", title, title, f"Keep one {thing} for a conversation.", thing)
    if evidence.compacted or evidence.conversation.last_edit == "compaction":
        fix = "Nothing to fix: a switch loses least just after a compaction, as here."
    elif _outlasted(evidence):
        fix = "Nothing to fix: the old model's cache had expired anyway."
    else:
        fix = "Switch at the start of a session or right after a compaction, when there is least to lose."
    return Explanation("model:model", "The model changed", f"The model changed from {old} to {new}", fix, "model")


def _outlasted(evidence: Evidence) -> bool:
    lifetime = usual_lifetime(evidence.previous)
    return lifetime is not None and evidence.idle is not None and evidence.idle > lifetime


def no_marker(served: CacheResult) -> Explanation:
    if served.route.rules.kind == "marker":
        what = "This provider caches only up to a marker, and none was sent"
    else:
        what = "This API caches only up to a marker, and none was sent, as when a gateway does not know the model"
    fix = "Mark the system prompt and the last block of each request."
    return Explanation("unmarked", "No marker is sent", what, _marker_fix(served, fix), "no marker")


def _unmarked(evidence: Evidence) -> Explanation:
    served = evidence.served
    if never_marked(served):
        return no_marker(served)
    if evidence.marked_only_throwaways:
        name, title = "throwaway", "Markers sit on throwaway text"
        what = "The markers sat only on text that never came back, so the history was written and never read"
        fix = "Mark the last block that the next request will repeat."
    elif served.route.rules.family == "stored":
        name, title = "stored", "Only the stored content is cached"
        what = "A request that names stored content gets no other caching, so its history is paid in full"
        fix = "Store the history too once it is long, or send everything and rely on implicit caching."
    elif evidence.unmarked_history > NEGLIGIBLE_AUTOMATIC:
        name, title = "history", "The history is never marked"
        what = "The history lies after the last marker, so it is never cached"
        fix = "Mark the last block of each request too."
    else:
        name, title = "ignored", "The markers have no effect"
        what = "Markers were sent for a model that is not known here, and nothing was read or written"
        fix = "Check that this model has a cache, and that the markers reach it: a gateway may drop them."
        return Explanation(f"unmarked:{name}", title, what, fix, "unmarked")
    return Explanation(f"unmarked:{name}", title, what, _marker_fix(served, fix), "unmarked")


def _marker_fix(served: CacheResult, fix: str) -> str:
    return AGENTS_MARKERS if agent_of(served.request) else fix


def _too_short(evidence: Evidence) -> Explanation:
    served = evidence.served
    what = f"The prefix to cache was under this model's minimum of {served.route.rules.minimum:,} tokens"
    fix = "A short prompt costs little."
    if served.markers and not agent_of(served.request):
        fix += " If the prompt is long, put a marker later in it."
    return Explanation("too_short", "The prompt is too short to cache", what, fix, "too short")


def _expired(evidence: Evidence) -> Explanation:
    rules, agent = evidence.served.route.rules, agent_of(evidence.served.request)
    idle, lifetime = evidence.idle or 0, usual_lifetime(evidence.previous) or 0
    lives = "the cache lives" if rules.promised else "this cache usually lasts"
    what = f"Idle for {duration(idle)}, and {lives} {duration(lifetime)}"
    if evidence.edits:
        what += f" (there was also an edit at {evidence.edits[0].at})"
    fix = "Before a long pause, finish or compact, so that there is less to send again."
    if evidence.compacted or evidence.conversation.last_edit == "compaction":
        fix = "Little to fix: the history had just been compacted, which kept the loss small."
    elif rules.long_lifetime and idle <= rules.long_lifetime:
        if agent == CLAUDE_CODE:
            fix = "ENABLE_PROMPT_CACHING_1H=1 keeps the cache for an hour, at a higher write price."
        elif not agent:
            kept = "only what precedes the edit" if evidence.edits else "it"
            fix = f"The {duration(rules.long_lifetime)} lifetime would have kept {kept}, at a higher write price."
    return Explanation("expired", "The cache expired while idle", what, fix, f"idle {duration(idle)}")


def _recorded_edit(evidence: Evidence) -> Explanation:
    what = "The log records that old tool results were cleared"
    return Explanation("edit:recorded", "Old tool results were cleared", what, AGENT_PRUNED, "pruned result")


def _settings(evidence: Evidence) -> Explanation:
    names = evidence.invalidating_settings
    noun, them = ("settings", "them") if len(names) > 1 else ("setting", "it")
    title = what = f"The {noun} {' and '.join(names)} changed"
    if len(names) == 1 and names[0] in _SETTINGS_WITH_SHORT_VALUES:
        old, new = (each.route.settings.get(names[0], "the default") for each in (evidence.previous, evidence.served))
        what += f" from {old} to {new}"
    if evidence.compacted or evidence.conversation.last_edit == "compaction":
        fix = "Nothing to fix: a change loses least just after a compaction, as here."
    else:
        fix = f"Keep {them} the same throughout a conversation."
    what += f", and the cache depends on {them}"
    return Explanation(f"settings:{','.join(names)}", title, what, fix, ", ".join(names))


def _lookback(evidence: Evidence) -> Explanation:
    served, reach = evidence.served, evidence.served.route.rules.lookback
    how_far = "only the markers that are sent are looked up" if reach == 1 else f"a marker looks back {reach} positions"
    what = f"The last entry was out of reach: {how_far}"
    fix = _marker_fix(served, "Keep a second marker where the previous request's last one was.")
    return Explanation("lookback", "An entry was out of the markers' reach", what, fix, "out of reach")


def _reported(evidence: Evidence, trigger: Trigger | None) -> Explanation:
    served, request = evidence.served, evidence.served.request
    reason = request.diagnosis.reason if request.diagnosis else ""
    title, brief = f"The provider reports {reason}", reason.replace("_", " ")
    if trigger is not None:
        return Explanation(f"trigger:{trigger.name}", trigger.title, f"{title}. {trigger.what}", trigger.fix, brief)
    what = title
    calls = [node.segment.name for node in served.tip.after(served.shared.depth) if node.segment.kind == "tool_use"]
    if calls:
        what += f", right after a call to {calls[-1]}"
    if reason.startswith("clear_"):
        fix = "Have `context_management` clear more at once, and less often."
    elif request.head.logged:
        what += ", though the log shows no reason"
        fix = "Look for a gateway or a server-side edit that changes the request."
    else:
        fix = _AGENT_STEPS.get(reason, _RECORD)
    return Explanation(f"reported:{reason}", title, what, fix, brief)


def _ruled_out(evidence: Evidence) -> str:
    if evidence.edits:
        return "The cache missed by more than the edit explains"
    served, idle = evidence.served, evidence.idle
    is_logged = served.request.head.logged
    facts = ["the model was the same", "nothing was edited" if is_logged else "the logged history was not edited"]
    if not is_logged and (intact := evidence.conversation.progress.earlier.intact_part(served)):
        facts.append(f"the read shows the tools{' and system prompt' if intact == 'head' else ''} intact")
    if idle is not None and idle <= (evidence.previous.lifetime or 0):
        is_brief = idle < _BRIEF_PAUSE
        facts.append(
            f"only {duration(idle)} had passed" if is_brief else f"it should outlast a pause of {duration(idle)}"
        )
    return f"The cache missed, though {', '.join(facts[:-1])} and {facts[-1]}"


def _next_step(evidence: Evidence, suspects: Sequence[Suspect]) -> str:
    """For a loss without a cause."""
    served = evidence.served
    is_agent = bool(agent_of(served.request))
    for suspect in suspects:
        if suspect.step and not (is_agent and suspect.name in IN_THE_AGENTS_CODE):
            return suspect.step
    if served.route.rules.kind == "local":
        return "Look at the server's log: another call can take the slot, and some models cannot resume a prefix."
    if evidence.idle is None:
        return "Log a `timestamp` with each request: without one, expiry cannot be ruled out."
    if not served.request.head.logged and evidence.conversation.progress.earlier.intact_part(served) != "head":
        return _RECORD
    if suspects and not is_agent:
        return "Try it without the suspects, though providers also miss through routing and eviction."
    return "Nothing to fix in the request: providers also miss through routing and eviction."


_EXPLAINERS = {
    "model": _model,
    "unmarked": _unmarked,
    "too_short": _too_short,
    "expired": _expired,
    "unshared": lambda evidence: TOGETHER,
    "edit": _recorded_edit,
    "settings": _settings,
    "lookback": _lookback,
}
