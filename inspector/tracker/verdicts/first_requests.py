"""What a conversation's first request lost of text that another conversation had sent."""

from inspector.tracker.cache import NEGLIGIBLE, CacheResult, in_tokens, is_cold, lost_beyond, never_marked, too_short
from inspector.tracker.conversations import Conversation, MissedShare, resent
from inspector.tracker.prompt import DigestMemo
from inspector.tracker.verdicts.cause_words import TOGETHER, no_marker
from inspector.tracker.verdicts.edit_words import change_in, opening_fix
from inspector.tracker.verdicts.explanation import NO_REASON, Explanation, agent_of
from inspector.tracker.verdicts.suspects import MAY_NEED_MARKERS, UNWRITTEN, may_need_markers
from inspector.tracker.verdicts.verdict import Break

_COLD_SUMMARY = Explanation(
    id="edit:cold summary",
    title="A summarising call missed the warm prefix",
    what="This call sent a warm conversation again under another prefix, to summarise it",
    fix="Ask for the summary in a message appended to the conversation itself, with the same tools and system prompt.",
    brief="cold summary",
)
_COLD_SIDE_CALL = Explanation(
    id="edit:cold side call",
    title="A side call missed the warm prefix",
    what="This side call sent a warm conversation again under another prefix",
    fix="Append its instruction to the conversation, under the same tools and system prompt, or send less of it.",
    brief="cold side call",
)
_NOT_SERVED = NO_REASON._replace(
    what="The cache missed a prefix that another conversation had just sent",
    fix="Check that all requests reach one account, region and server: a gateway may spread them, or add text.",
)
_KEYED_APART = Explanation(
    id="unshared:cache key",
    title="Not shared: each request has its own cache key",
    what="Another request had just sent the same prefix under another cache key",
    fix="Give requests that share a prefix one cache key, unless they must be kept apart.",
    brief="cache key",
)
_AGENTS_SIDE_CALL = "The agent builds this call itself. Look for a setting that makes it rarer, or tell its makers."
_AGENTS_SUBAGENTS = "Ask for one subagent first, and for the others once it has started."


def side_call_break(served: CacheResult, call: Conversation, memo: DigestMemo) -> Break | None:
    """A side call loses what its conversation had sent, if that was there to be read by the same model."""
    parent = call.side_call_of
    warm = parent.previous if parent else None
    if parent is None or warm is None or warm.route.scope[:2] != served.route.scope[:2]:
        return None
    if is_cold(warm, served.request) or never_marked(warm) or too_short(warm):
        return None
    cached = warm.read + warm.write if warm.markers else warm.prompt
    lost = min(lost_beyond(served.read, in_tokens(served, resent(served, warm, memo))), cached)
    if lost <= NEGLIGIBLE:
        return None
    explanation = _COLD_SUMMARY if call.summarises else _COLD_SIDE_CALL
    if agent_of(warm.request):
        explanation = explanation._replace(fix=_AGENTS_SIDE_CALL)
    return Break("edit", explanation, lost, charged_to=parent.id)


def sharing_break(served: CacheResult, missed: MissedShare) -> Break | None:
    lost, is_agent = missed.lost_tokens, bool(agent_of(served.request))
    if missed.obstacle == "no marker":
        return Break("unmarked", no_marker(served), lost)
    if missed.obstacle == "markers ignored":
        what = "The cache missed a marked prefix that another conversation had just sent"
        return Break("unexplained", NO_REASON._replace(what=what, fix=UNWRITTEN.step), lost, (UNWRITTEN,))
    if missed.obstacle == "not served" and may_need_markers(served) and not served.request.head.markers:
        return Break("unexplained", _NOT_SERVED._replace(fix=MAY_NEED_MARKERS.step), lost, (MAY_NEED_MARKERS,))
    if missed.obstacle == "not served":
        # An agent's records may leave out what differed.
        return None if served.request.thread else Break("unexplained", _NOT_SERVED, lost)
    if missed.obstacle == "cache key":
        return Break("unshared", _KEYED_APART, lost)
    if missed.obstacle == "together":
        return Break("unshared", TOGETHER._replace(fix=_AGENTS_SUBAGENTS) if is_agent else TOGETHER, lost)
    if missed.change is not None and missed.at is not None:
        at, nature = missed.at, missed.change.nature
        difference = change_in(at, nature, "the opening message")
        if nature in ("tool added", "tool removed"):
            difference = "The choice of tools changed"
        explanation = Explanation(
            id=f"unshared:{at.part}:{nature}:{at.name if missed.place[1] else ''}",
            title=f"Not shared: {difference[0].lower()}{difference[1:]}",
            what=f"{difference} at {at.part}[{at.position}], so it missed what another conversation had sent",
            fix=opening_fix(nature, served),
            brief="unshared" if nature == "text" else f"unshared {nature}",
        )
    elif is_agent:
        # Every session of some agents opens with the same reminders, and their users can mark nothing.
        return None
    else:
        explanation = Explanation(
            id="unshared:marker",
            title="What conversations share has no marker",
            what=f"Another conversation had just sent the same text up to {missed.at}, but no marker stands there",
            fix="Mark the last block that the conversations share.",
            brief="unshared",
        )
    return Break("unshared", explanation, lost, at=missed.at, change=missed.change, run=missed.run)
