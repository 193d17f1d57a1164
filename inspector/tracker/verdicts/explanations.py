"""Put edits and causes into words, with the fix. Nothing here quotes a prompt beyond the names of tools."""

from typing import NamedTuple

from inspector.tracker.cache import CacheResult
from inspector.tracker.edits import Change, Edit, Nature, count_messages
from inspector.tracker.prompt import Request
from inspector.tracker.text import counted, duration
from inspector.tracker.verdicts import causes
from inspector.tracker.verdicts.causes import Cause, Evidence, invalidating_settings, marked_only_throwaways

CLAUDE_CODE = "Claude Code"

_CHANGED: dict[Nature, str] = {
    "clock": "A clock changed in",
    "date": "A date changed in",
    "id": "An id changed in",
    "counter": "A number changed in",
    "whitespace": "Only whitespace changed in",
    "key order": "Only the order of JSON keys changed in",
    "git status": "The git status changed in",
}
# `{marker}` is filled in only for a cache that takes markers.
_AFTER_MARKER = ", after the last marker"
_TO_THE_END = "Move the changing text to the end of the prompt{marker}."
_FIXES: dict[str, str] = {
    "clock": "Send the time in the last message{marker}, or leave it out.",
    "date": "If it is today's, it recurs daily: keep the session's first date, and announce a new one in a message.",
    "id": "Keep each id as it was first sent, or move it to the end of the prompt{marker}.",
    "git status": "Take the snapshot once a session, and append later changes as messages.",
    "whitespace": "Send each text byte for byte as it was first sent.",
    "key order": "Serialise JSON in one fixed key order.",
    "tool order": "Sort the tools by name before each request.",
    "tool added": "Declare every tool from the first request, or add late ones as deferred tools.",
    "tool removed": "Keep the list whole, and narrow the choice in the prompt or with allowed tools.",
    "pruned result": "Prune in rare, large batches, and leave a pruned result as it is afterwards.",
    "dropped image": "Drop images in batches at the provider's limit, not one a turn.",
    "dropped thinking": "Send earlier thinking back as it was received.",
    "sliding window": "Let the history grow, then cut a large part of it at once.",
    "reminder": "Leave injected text where it was first sent.",
    "tools": "Keep definitions fixed, and put what changes in a tool result or the last message.",
    "system": _TO_THE_END,
    "delete": "Delete rarely and in batches, as near the end as you can.",
    "insert": "Append new material at the end.",
    "rewrite": "Leave sent messages as they are, and append a correction.",
    "move": "Leave a block where it was first sent.",
    "compaction": "Expected: a compaction pays back through the shorter requests that follow.",
    "rewind": "Expected after going back: only the text since the last live entry is paid again.",
}
# Someone who runs an agent, and does not write it, has other means.
_AGENT_FIXES = {
    "tools": "Connect MCP servers and choose tools before a session starts.",
    "system": "Change instruction files and settings between sessions.",
    "compaction": _FIXES["compaction"],
    "rewind": _FIXES["rewind"],
}
_AGENT_PRUNED = "The agent edited its own history. Where it has a setting for that, let it prune less often."
_AGENT_EDITED = "The agent made this change itself. Look for a setting or a hook behind it, or tell its makers."
_PRUNING = ("pruned result", "dropped image", "sliding window")
# A suspect is not known to have mattered, so each of these is offered as a test.
_TO_TRY = {
    causes.BILLING: "Try CLAUDE_CODE_ATTRIBUTION_HEADER=0, which leaves the billing block out.",
    causes.UNWRITTEN: "Check that the markers reach the provider: a gateway may drop them.",
    causes.HOST: "Try keeping the conversation on one serving host: each has its own cache.",
    causes.SESSION: "Try one session id for the whole conversation: some hosts route by it.",
    causes.OVERLAP: "Try letting one response begin before you send parallel requests with the same prefix.",
    causes.SHAPE: "Try sending each message in the shape in which it was first sent.",
    causes.HELD_BACK: "Fewer, larger appends should lose less with this model.",
    causes.REASONING: "Try a model or a template that keeps earlier reasoning.",
}


class Explanation(NamedTuple):
    """A break or an edit in words."""

    id: str
    """The same for every occurrence, so that a recurring cause makes one finding."""
    title: str
    what: str
    fix: str


NO_REASON = Explanation("unexplained", "No reason is to be seen", "", "")
UNEXPLAINED = NO_REASON.title


def agent_of(request: Request) -> str:
    """The agent that built a request; empty for the user's own code."""
    return (request.thread.agent if request.thread else "") or (CLAUDE_CODE if request.head.billing else "")


def explain_edit(edit: Edit, change: Change, served: CacheResult) -> Explanation:
    title, what = _edit_words(edit, change.nature)
    name = f"edit:{edit.kind}:{change.nature}"
    if edit.kind == "tools" and edit.changed_in_place():
        name += f":{edit.at.name}"
    if agent_of(served.request):
        return Explanation(name, title, what, _agent_fix(edit, change.nature))
    marks = served.route.rules.kind == "marker"
    if _replaces_the_end(edit):
        fix = "Put the text that differs last" + ", and mark the last block that the requests share" * marks + "."
    else:
        fix = _FIXES.get(change.nature) or _FIXES[edit.kind]
    return Explanation(name, title, what, fix.format(marker=_AFTER_MARKER * marks))


def _agent_fix(edit: Edit, nature: Nature) -> str:
    if edit.kind in ("tools", "system") and nature in ("clock", "date", "id", "git status", "key order"):
        return _AGENT_EDITED
    pruned = nature in _PRUNING or (edit.kind, nature) == ("delete", "text")
    return _AGENT_FIXES.get(edit.kind, _AGENT_PRUNED if pruned else _AGENT_EDITED)


def _replaces_the_end(edit: Edit) -> bool:
    """Whether other input took the place of the last, as in separate questions about one document."""
    ends = (*edit.removed, *edit.added)
    return edit.kind == "rewind" and bool(edit.added) and all(node.segment.role == "user" for node in ends)


def _edit_words(edit: Edit, nature: Nature) -> tuple[str, str]:
    at = edit.at
    if edit.kind in ("tools", "system"):
        subject = f"the tool {at.name}" if edit.kind == "tools" else "the system prompt"
        if nature == "tool order":
            return "The tools changed order", f"The same tools came in another order, first at {at}"
        if nature in ("tool added", "tool removed"):
            return f"A tool was {nature[5:]}", f"The tool {at.name} was {nature[5:]} at tools[{at.position}]"
        title = f"{_CHANGED.get(nature, 'Text changed in')} {subject}"
        return title, f"{title} at {at.part}[{at.position}]"
    if _replaces_the_end(edit):
        return "The end of the prompt was replaced", f"The end of the prompt was replaced at {at}"
    gone, came = (_amount(edit, removed) for removed in (True, False))
    title, what = {
        "delete": ("Messages were deleted", f"{gone} deleted"),
        "insert": ("Messages were inserted", f"{came} inserted"),
        "rewrite": ("An earlier message was rewritten", f"{gone} rewritten"),
        "move": ("A block moves through the history", "A block moved from its place"),
        "compaction": ("The history was compacted", "The history was compacted"),
        "rewind": ("The history was rewound", f"{gone} cut off"),
    }[edit.kind]
    if nature in _CHANGED:
        title = what = f"{_CHANGED[nature]} an earlier message"
    elif nature != "text":
        title = what = {
            "pruned result": "An old tool result was pruned",
            "dropped image": "An image was dropped",
            "dropped thinking": "Earlier thinking was dropped",
            "sliding window": "A sliding window dropped the oldest messages",
            "reminder": "A reminder moved" if edit.kind == "move" else "Injected text changed or went",
        }[nature]
    return title, f"{what} at {at}"


def _amount(edit: Edit, removed: bool) -> str:
    nodes = edit.removed if removed else edit.added
    partial = (
        bool(nodes) and nodes[0].position == nodes[0].parent.position and nodes[0].parent.segment.part == "messages"
    )
    count = len(nodes) if partial else count_messages(nodes)
    return f"{counted(count, 'block' if partial else 'message')} {'was' if count == 1 else 'were'}"


def explain_cause(cause: Cause, evidence: Evidence, suspects: tuple[str, ...]) -> Explanation:
    """For every cause but an edit that the hashes show."""
    served, previous = evidence.served, evidence.previous
    rules, agent = served.route.rules, agent_of(served.request)
    if cause == "model":
        (old, old_host, _), (new, new_host, _) = previous.route.scope, served.route.scope
        thing = "model" if old != new else "endpoint" if old_host != new_host else "cache key"
        what = f"The {thing} changed" + (f" from {old} to {new}" if old != new else "")
        fix = "Switch at the start of a session or right after a compaction, when there is least to lose."
        return Explanation(
            f"model:{thing}",
            f"The {thing} changed",
            what,
            fix if old != new else f"Keep one {thing} for a conversation.",
        )
    if cause == "unmarked" and marked_only_throwaways(evidence):
        what = "The markers sat only on text that never came back, so the history was written and never read"
        return Explanation(
            "unmarked:throwaway",
            "Markers sit on throwaway text",
            what,
            "Mark the last block that the next request will repeat.",
        )
    if cause == "unmarked":
        what = "This provider caches only up to a marker, and none was sent"
        return Explanation(
            "unmarked", "No marker is sent", what, "Mark the system prompt and the last block of each request."
        )
    if cause == "too_short":
        what = f"The prefix to cache was under this model's minimum of {rules.minimum:,} tokens"
        fix = "A short prompt costs little. If the prompt is long, put a marker later in it."
        return Explanation("too_short", "The prompt is too short to cache", what, fix)
    if cause == "expired":
        return _expiry(evidence, agent)
    if cause == "edit":
        what = "The log records that old tool results were cleared"
        return Explanation("edit:recorded", "Old tool results were cleared", what, _AGENT_PRUNED)
    if cause == "settings":
        return _settings(invalidating_settings(evidence), "images" in served.route.settings)
    if cause == "lookback":
        what = f"The last entry was out of reach: a marker looks back {rules.lookback} positions, and never ahead"
        fix = "Keep a second marker where the previous request's last one was."
        return Explanation("lookback", "An entry was out of the markers' reach", what, fix)
    return _unseen(evidence, suspects, reported=cause == "reported")


def _settings(names: list[str], has_images: bool) -> Explanation:
    if names == ["images"]:
        what = "The prompt gained its first image" if has_images else "The prompt lost its last image"
        fix = "Send the first image early in a conversation, and keep at least one."
        return Explanation("settings:images", what, f"{what}, and the cache depends on whether it has any", fix)
    noun, them = ("settings", "them") if names[1:] else ("setting", "it")
    what = f"The {noun} {' and '.join(names)} changed"
    fix = f"Keep {them} the same throughout a conversation."
    return Explanation(f"settings:{','.join(names)}", what, f"{what}, and the cache depends on {them}", fix)


def _expiry(evidence: Evidence, agent: str) -> Explanation:
    rules, idle, lifetime = evidence.served.route.rules, evidence.idle or 0, evidence.previous.lifetime or 0
    limit = (
        f"the cache lives {duration(lifetime)}" if rules.promised else f"this cache can go after {duration(lifetime)}"
    )
    fix = "Before a long pause, finish or compact, so that there is less to send again."
    if rules.long_lifetime and lifetime < idle <= rules.long_lifetime:
        if agent == CLAUDE_CODE:
            fix = "ENABLE_PROMPT_CACHING_1H=1 keeps the cache for an hour, at a higher write price."
        elif not agent:
            kept = "only what precedes the edit" if evidence.edits else "it"
            fix = f"The {duration(rules.long_lifetime)} lifetime would have kept {kept}, at a higher write price."
    edited = f" (there was also an edit at {evidence.edits[0].at})" if evidence.edits else ""
    return Explanation(
        "expired", "The cache expired while idle", f"Idle for {duration(idle)}, and {limit}{edited}", fix
    )


def _unseen(evidence: Evidence, suspects: tuple[str, ...], reported: bool) -> Explanation:
    served = evidence.served
    request, hidden = served.request, not served.request.head.logged
    where = " before the first message" if hidden and served.token_map.offset_of(served.read) <= 0 else ""
    fix = "Record the agent's requests with `inspector record` to see its tools and system prompt." if hidden else ""
    if reported and request.diagnosis:
        new = served.tip.after(served.shared.depth)
        tool = next((node.segment.name for node in reversed(new) if node.segment.kind == "tool_use"), None)
        title = f"The provider reports {request.diagnosis.reason}"
        what = f"{title}{where}" + (f", right after a call to {tool}" if tool else "")
        if request.diagnosis.reason.startswith("clear_"):
            return Explanation(
                f"reported:{request.diagnosis.reason}",
                title,
                what,
                "Have `context_management` clear more at once, and less often.",
            )
        fix = fix or "Look for a gateway or a server-side edit that changes the request."
        return Explanation(
            f"reported:{request.diagnosis.reason}", title, f"{what}, though the log shows no reason", fix
        )
    lifetime, idle = evidence.previous.lifetime, evidence.idle
    ruled_out = ["a model switch"]
    if idle is not None and (lifetime is None or idle <= lifetime or served.read):
        ruled_out.append(f"expiry after {duration(idle)}")
    if not evidence.edits:
        ruled_out.append("an edit of the logged history" if hidden else "an edit")
    reason = "by more than the edit explains" if evidence.edits else "for no reason that the log shows"
    what = f"The cache missed{where} {reason} (ruled out: {', '.join(ruled_out)})"
    return NO_REASON._replace(what=what, fix=fix or _next_step(evidence, suspects))


def _next_step(evidence: Evidence, suspects: tuple[str, ...]) -> str:
    """For a loss without a cause."""
    for suspect, step in _TO_TRY.items():
        if suspect in suspects:
            return step
    if evidence.served.route.rules.kind == "local":
        return "Look at the server's log: another call can take the slot, and some models cannot resume a prefix."
    if evidence.idle is None:
        return "Log a `timestamp` with each request: without one, expiry cannot be ruled out."
    if suspects:
        return "Try it without the suspects, though providers also miss through routing and eviction."
    return "Nothing to fix in the request: providers also miss through routing and eviction."
