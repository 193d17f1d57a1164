"""Which terms of a policy can act on a conversation, so that no replay is made for nothing."""

from math import inf

from msgspec.structs import replace

from inspector.tracker.simulation.replay.policy import AS_LOGGED, Policy, duration_text
from inspector.tracker.simulation.replay.script import Script


def acting_part(policy: Policy, script: Script) -> Policy:
    """The policy without its name, and without the terms that would change nothing."""
    if policy is AS_LOGGED:
        return policy
    lifetime = policy.lifetime if policy.lifetime and _changes_lifetime(policy.lifetime, script) else None
    keepalive = policy.keepalive if policy.keepalive and _can_keep_alive(script) else None
    if policy.function is not None:
        return replace(policy, lifetime=lifetime, keepalive=keepalive)
    cap = policy.cap if policy.cap is not None and policy.cap < script.results.largest else None
    prune = window = compact = None
    if len(script.steps) > 1 and (script.has_pauses or not policy.cold):
        if policy.prune is not None and _can_prune(policy.prune, policy.batch or 0, script):
            prune = policy.prune
        if policy.window is not None and policy.window < script.peak_prompt:
            window = policy.window
        if policy.compact is not None and policy.compact < script.peak_prompt:
            compact = policy.compact
    if prune is None and window is None and compact is None:
        return Policy(cap=cap, lifetime=lifetime, keepalive=keepalive)
    return replace(
        policy, cap=cap, prune=prune, window=window, compact=compact, lifetime=lifetime, keepalive=keepalive, name=""
    )


def why_unjudged(policy: Policy, script: Script) -> str:
    """Empty if the log and the cache's rules can tell what each term would do."""
    if not (policy.lifetime or policy.keepalive or policy.cold):
        return ""
    if policy.lifetime and not any(sending.offers(policy.lifetime) for sending in script.sendings):
        return f"this cache has no {duration_text(policy.lifetime)} lifetime to ask for"
    if script.steps[-1].time is None:
        return "the log has no times"
    if policy.keepalive and not _can_keep_alive(script):
        return "this cache promises no lifetime to extend"
    if policy.cold and all(sending.lifetime == inf for sending in script.sendings):
        return "this cache does not expire"
    return ""


def _changes_lifetime(lifetime: int, script: Script) -> bool:
    """Whether any marker has another. A request without markers has no lifetime to change."""
    return any(sending.lifetimes - {lifetime} and sending.offers(lifetime) for sending in script.sendings)


def _can_keep_alive(script: Script) -> bool:
    return any(sending.route.rules.promised for sending in script.sendings)


def _can_prune(kept: int, batch: int, script: Script) -> bool:
    return script.results.number > kept and script.results.tokens > batch
