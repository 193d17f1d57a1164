"""The demo's scenes, each with its caption."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from inspector.tracker.verdicts import Verdict

View = Literal["session", "overview", "policies"]

_PLAIN_SECONDS = 1.8
# Enough to read a caption and the sentence above it.
_READING_SECONDS = 7
_CLOSING_SECONDS = 12

_FIRST = "An agent starts work. Each row is a request, and each request sends the whole conversation so far."
_APPEND = "It only appends, so all that it sent before is read from the cache: the green part of each bar."
_GROWTH = "A large tool result comes in. It is paid for once in full, and then again, cheaply, by every request."
_AGAIN = "The same again: a cause that recurs is paid for every time."
_PAUSE = "The user steps away. Watch the countdown at the top: the cache lives five minutes."
_BY_EDIT = {
    "delete": "It deletes an old call and its result. All after the gap gets a new key and is paid for again, in red.",
    "insert": "It inserts a short note early on. The size of an edit hardly matters; its place does.",
    "rewrite": "It prunes a large result. That loses what follows, but every later request is shorter.",
    "tools": "A tool's description holds a clock. Tools come first, so one changed digit loses everything.",
    "compaction": "It compacts: a summary replaces the history, and the prompt is small again.",
}
_EXPIRED = "Nothing was edited, but the cache had expired, so the whole prompt is paid for again."
_OVERVIEW = "The overview, on c: what today has cost, and which session needs you before its cache goes cold."
_POLICIES = "The policies, on p: this session replayed under each rule for its history. The arrows try others."
_END = "That is all. Try n for the breaks, w for a what-if, m for the money, or ? for every key."


class Scene(NamedTuple):
    """What is on the screen for a while."""

    lines: int
    """How many of the sample's lines have been written."""
    caption: str
    seconds: float
    view: View = "session"
    is_pause: bool = False
    """The clock runs fast through it."""


def story(verdicts: Sequence[Verdict]) -> list[Scene]:
    """A scene for each of the sample's requests, one before an expiry, and those that close the demo."""
    scenes: list[Scene] = []
    for index, verdict in enumerate(verdicts):
        if verdict.cause == "expired":
            scenes.append(Scene(index, _PAUSE, _READING_SECONDS, is_pause=True))
        caption = _caption(verdict)
        is_new = all(scene.caption != caption for scene in scenes)
        scenes.append(Scene(index + 1, caption, _READING_SECONDS if is_new else _PLAIN_SECONDS))
    return [
        *scenes,
        Scene(len(verdicts), _OVERVIEW, _CLOSING_SECONDS, "overview"),
        Scene(len(verdicts), _POLICIES, _CLOSING_SECONDS, "policies"),
        Scene(len(verdicts), _END, 0),
    ]


def _caption(verdict: Verdict) -> str:
    if verdict.cause == "expired":
        return _EXPIRED
    if verdict.loss is not None and verdict.loss.occurrence > 1:
        return _AGAIN
    if verdict.edit == "first":
        return _FIRST
    return _BY_EDIT.get(verdict.edit, _GROWTH if verdict.growth else _APPEND)
