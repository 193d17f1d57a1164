"""The words and the fix for each kind of edit."""

from inspector.tracker.cache import CacheResult
from inspector.tracker.edits import Change, Edit, EditKind, Nature, count_messages
from inspector.tracker.prompt import Node, Place
from inspector.tracker.text import counted
from inspector.tracker.verdicts.explanation import Explanation, agent_of

# What changed inside a segment. The words are followed by where, as in "A clock changed in the system prompt".
_CHANGES: dict[Nature, str] = {
    "clock": "A clock changed",
    "date": "A date changed",
    "id": "An id changed",
    "counter": "A number changed",
    "whitespace": "Only whitespace changed",
    "key order": "Only the order of JSON keys changed",
    "order": "The same items came in another order",
    "file name": "Only the name of an attached file changed",
    "git status": "The git status changed",
}
# These say it all.
_EVENTS: dict[Nature, str] = {
    "tool order": "The tools changed order",
    "tool added": "A tool was added",
    "tool removed": "A tool was removed",
    "pruned result": "An old tool result was pruned",
    "dropped image": "An image was dropped",
    "dropped thinking": "Earlier thinking was dropped",
    "sliding window": "A sliding window dropped the oldest messages",
    "moved text": "The same text moves to the newest message",
    "reminder": "Injected text changed or went",
}
_PART_NAMES = {"tools": "tools", "system": "system prompt", "messages": "messages"}
# For other changes of the messages: the title, and what became of those that it touched.
_KINDS: dict[EditKind, tuple[str, str]] = {
    "delete": ("Messages were deleted", "deleted"),
    "insert": ("Messages were inserted", "inserted"),
    "rewrite": ("An earlier message was rewritten", "rewritten"),
    "move": ("A block moves through the history", "moved"),
    "compaction": ("The history was compacted", ""),
    "rewind": ("The history was rewound", "cut off"),
}

# `{marker}` is filled in only for a cache that takes markers.
_NATURE_FIXES: dict[Nature, str] = {
    "clock": "Send the time in the last message{marker}, or leave it out.",
    "date": "If it is today's, it recurs daily: keep the session's first date, and announce a new one in a message.",
    "id": "Keep each id as it was first sent, or move it to the end of the prompt{marker}.",
    "git status": "Take the snapshot once a session, and append later changes as messages.",
    "whitespace": "Send each text byte for byte as it was first sent.",
    "key order": "Serialise JSON in one fixed key order.",
    "order": "Sort the list, so that every request has it in the same order.",
    "file name": "Give the file the same name in every request.",
    "tool order": "Sort the tools by name before each request.",
    "tool added": "Declare every tool from the first request, or add late ones as deferred tools.",
    "tool removed": "Keep the list whole, and narrow the choice in the prompt or with allowed tools.",
    "pruned result": "Prune in rare, large batches, and leave a pruned result as it is afterwards.",
    "dropped image": "Drop images in batches at the provider's limit, not one a turn.",
    "dropped thinking": "Send earlier thinking back as it was received.",
    "sliding window": "Let the history grow, then cut a large part of it at once.",
    "moved text": "Send it once, in the system prompt or where it was first sent, and leave it there.",
    "reminder": "Leave injected text where it was first sent.",
}
_KIND_FIXES: dict[EditKind, str] = {
    "tools": "Keep definitions fixed, and put what changes in a tool result or the last message.",
    "system": "Move the changing text to the end of the prompt{marker}.",
    "delete": "Delete rarely and in batches, as near the end as you can.",
    "insert": "Append new material at the end.",
    "rewrite": "Leave sent messages as they are, and append a correction.",
    "move": "Leave a block where it was first sent.",
    "compaction": "Expected: a compaction pays back through the shorter requests that follow.",
    "rewind": "Expected after going back: only the text since the last live entry is paid again.",
}

# Someone who runs an agent, and does not write it, has other means.
_AGENT_FIXES: dict[EditKind, str] = {
    "tools": "Connect MCP servers and choose tools before a session starts.",
    "system": "Change instruction files and settings between sessions.",
    "compaction": _KIND_FIXES["compaction"],
    "rewind": _KIND_FIXES["rewind"],
}
AGENT_PRUNED = "The agent edited its own history. Where it has a setting for that, let it prune less often."
AGENT_EDITED = "The agent made this change itself. Look for a setting or a hook behind it, or tell its makers."
_PRUNING = ("pruned result", "dropped image", "sliding window")
_NOT_THE_USERS_DOING = ("clock", "date", "id", "git status", "key order", "order", "tool order")


def nature_words(nature: Nature) -> str:
    """What kind of change it was, such as "A clock changed"."""
    return _CHANGES.get(nature) or _EVENTS.get(nature) or "The text changed"


def change_in(place: Place, nature: Nature, message: str) -> str:
    """Such as "A clock changed in the system prompt". `message` is what to call a place among the messages."""
    if nature in _EVENTS:
        return _EVENTS[nature]
    where = {"tools": f"the tool {place.name}", "system": "the system prompt", "messages": message}[place.part]
    return f"{_CHANGES.get(nature, 'Text changed')} in {where}"


def explain_edit(edit: Edit, change: Change, served: CacheResult, compacted: bool = False) -> Explanation:
    """`compacted` says that the edit came along with a compaction."""
    nature, at = change.nature, edit.at
    name = f"edit:{edit.kind}:{nature}"
    brief = _amount(edit) if nature == "text" else nature
    if compacted and edit.kind != "compaction":
        title = _KINDS["compaction"][0]
        what = f"{title}, and {at} changed with it"
        fix = "Put the summary in the first message, and leave the tools and the system prompt as they are."
        if agent_of(served.request):
            fix = _KIND_FIXES["compaction"]
        return Explanation(
            f"edit:compaction:{edit.kind}",
            f"{title}, and the {_PART_NAMES[at.part]} changed",
            what,
            fix,
            f"and {edit.kind}",
        )
    if _replaces_the_end(edit):
        name, title = "edit:end replaced", "The end of the prompt was replaced"
        what = f"{title} at {at}"
    elif nature in ("tool added", "tool removed"):
        title = _EVENTS[nature]
        what = f"The tool {at.name} was {nature.removeprefix('tool ')} at tools[{at.position}]"
    elif nature == "tool order":
        title = _EVENTS[nature]
        what = f"The same tools came in another order, first at {at}"
    elif (edit.kind, nature) == ("move", "reminder"):
        title = "A reminder moved"
        what = f"{title} at {at}"
    elif nature != "text" or edit.kind not in _KINDS:
        title = change_in(at, nature, "an earlier message")
        what = f"{title} at {at.part}[{at.position}]"
        name = f"edit:{at.part}:{nature}:{at.name or ''}"
    else:
        title, participle = _KINDS[edit.kind]
        verb = "was" if brief.startswith("1 ") else "were"
        what = f"{brief} {verb} {participle} at {at}" if participle else f"{title} at {at}"
    return Explanation(name, title, what, _fix(edit, nature, served), brief)


def why_no_further(served: CacheResult, boundary: Place | None, gap: int) -> str:
    """Why the cache's read stopped `gap` tokens short of an edit. Empty if its rules do not say."""
    rules = served.route.rules
    if not served.read and gap < rules.minimum:
        return f"this cache serves no prefix of under {rules.minimum:,} tokens"
    if rules.kind == "marker":
        nearest = (
            f"the nearest within reach ends at {boundary}" if boundary else "no live one was within a marker's reach"
        )
        return f"the cache resumes only at a stored entry, and {nearest}"
    if rules.whole_requests:
        return "this cache serves only up to the end of an earlier request"
    return f"this cache serves in steps of {rules.step:,} tokens" if gap <= 2 * rules.step else ""


def _fix(edit: Edit, nature: Nature, served: CacheResult) -> str:
    if agent_of(served.request):
        return _agent_fix(edit.kind, nature)
    takes_markers = served.route.rules.kind == "marker"
    if _replaces_the_end(edit):
        mark = ", and mark the last block that the requests share" if takes_markers else ""
        return f"Put the text that differs last{mark}."
    fix = _NATURE_FIXES.get(nature) or _KIND_FIXES[edit.kind]
    return fix.format(marker=", after the last marker" if takes_markers else "")


def opening_fix(nature: Nature, served: CacheResult) -> str:
    """For a place at which conversations differ that could otherwise share their opening."""
    if agent_of(served.request):
        return AGENT_EDITED
    if nature in ("clock", "whitespace", "key order", "order", "file name", "tool order"):
        fix = _NATURE_FIXES[nature]
    elif nature in ("tool added", "tool removed"):
        fix = "Send every conversation the same tools, and narrow the choice in the prompt or with allowed tools."
    else:
        fix = "Move what differs between conversations behind all that they share{marker}."
    return fix.format(marker=", after the last marker" if served.route.rules.kind == "marker" else "")


def _agent_fix(kind: EditKind, nature: Nature) -> str:
    if kind in ("tools", "system") and nature in _NOT_THE_USERS_DOING:
        return AGENT_EDITED
    pruned = nature in _PRUNING or (kind, nature) == ("delete", "text")
    return _AGENT_FIXES.get(kind, AGENT_PRUNED if pruned else AGENT_EDITED)


def _replaces_the_end(edit: Edit) -> bool:
    """Whether other input took the place of the last, as in separate questions about one document."""
    if edit.kind != "rewind" or not edit.added:
        return False
    return all(node.segment.role == "user" for node in (*edit.removed, *edit.added))


def _amount(edit: Edit) -> str:
    """What an edit touched: a tool, or a number of messages or blocks."""
    nodes = edit.removed or edit.added
    if edit.kind == "tools":
        return edit.at.name or ""
    if edit.kind == "system" or _starts_inside_a_message(nodes[0]):
        return counted(len(nodes), "block")
    return counted(count_messages(nodes), "message")


def _starts_inside_a_message(node: Node) -> bool:
    return node.position == node.parent.position and node.parent.segment.part == "messages"
