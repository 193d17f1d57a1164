"""From the tree of entries to the history that a call sent.

The path to the latest call is kept, with the history after each of its entries. The next call redoes only what follows
the branch point or the earliest edited entry.
"""

from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from inspector.logs.agents.pi.prompt import Notice, Placement, Prompt
from inspector.logs.agents.pi.segments import made_up_result
from inspector.tracker.prompt import DigestMemo, History, Message

Kind = Literal["link", "message", "failed", "notice", "edit", "compaction", "reset"]


class Entry(Struct, eq=False):
    """One record's place in the tree, and what it does to the context."""

    parent: "Entry | None"
    depth: int
    prompt: Prompt
    effort: str | None
    service_tier: str | None
    cleared_by: str
    """These four are in force from here on. The last is the id of the latest `/clear`."""
    kind: Kind = "link"
    role: str = ""
    message: Message | None = None
    notice: Notice | None = None
    target: "Entry | None" = None
    """What an edit replaces, or where the entries that a compaction keeps begin."""
    skips_target: bool = False
    tail: "tuple[Entry, ...] | None" = None
    """The kept messages, where a compaction holds them itself."""


class State(NamedTuple):
    """The context after one entry."""

    history: History
    reply: History | None = None
    """The latest reply, while only results have followed it."""
    void_calls: frozenset[str] = frozenset()
    """Those of a failed reply, whose results go with it."""
    compaction: Entry | None = None
    """The latest, until a reply follows it."""


class Context:
    """The path from the root to the latest call."""

    def __init__(self, memo: DigestMemo) -> None:
        self.drops_unanswered_calls = False
        """oh-my-pi does. pi makes up a result."""
        self._memo = memo
        self._path: list[Entry] = []
        self._states: list[State] = []
        self._edits: dict[Entry, list[Entry]] = {}
        self._placement: Placement = "head"
        self._notices: list[Entry] = []

    def revise(self, entry: Entry, message: Message | None) -> None:
        """Give an entry other content for the calls to come."""
        entry.message = message
        self._redo_from(entry)
        self._redo_from(entry.target if entry.kind == "edit" else None)

    def sent_after(self, leaf: Entry | None, placement: Placement) -> State:
        self._walk_to(leaf)
        if placement != self._placement:
            self._placement = placement
            self._redo_from(self._notices[0] if self._notices else None)
        states = self._states
        state = states[-1] if states else State(History())
        for entry in self._path[len(states) :]:
            state = self._restarted(entry) if entry.kind in ("compaction", "reset") else self._after(state, entry)
            states.append(state)
        return state._replace(history=self._closed(state))

    def _on_path(self, entry: Entry) -> bool:
        return entry.depth < len(self._path) and self._path[entry.depth] is entry

    def _redo_from(self, entry: Entry | None) -> None:
        if entry is not None and self._on_path(entry):
            del self._states[entry.depth :]

    def _walk_to(self, leaf: Entry | None) -> None:
        fresh = []
        while leaf is not None and not self._on_path(leaf):
            fresh.append(leaf)
            leaf = leaf.parent
        shared = 0 if leaf is None else leaf.depth + 1
        del self._states[shared:]
        while len(self._path) > shared:
            entry = self._path.pop()
            if entry.kind == "notice":
                self._notices.pop()
            elif entry.kind == "edit" and entry.target is not None:
                self._edits[entry.target].pop()
                self._redo_from(entry.target)
        for entry in reversed(fresh):
            self._path.append(entry)
            if entry.kind == "notice":
                self._notices.append(entry)
            elif entry.kind == "edit" and entry.target is not None:
                self._edits.setdefault(entry.target, []).append(entry)
                self._redo_from(entry.target)

    def _restarted(self, entry: Entry) -> State:
        state = State(History().add(entry.message) if entry.message else History())
        kept = entry.tail or ()
        if entry.tail is None and entry.target is not None and self._on_path(entry.target):
            first = entry.target.depth + 1 if entry.skips_target else entry.target.depth
            kept = tuple(self._path[first : entry.depth])
        for each in kept:
            if each.kind in ("message", "failed"):
                state = self._after(state, each)
        return state._replace(compaction=entry if entry.kind == "compaction" else None)

    def _after(self, state: State, entry: Entry) -> State:
        if entry.kind == "message":
            edits = self._edits.get(entry)
            message = edits[-1].message if edits else entry.message
        elif entry.kind == "failed" and entry.message is not None:
            return state._replace(void_calls=frozenset(_calls(entry.message)))
        else:
            message = entry.notice and entry.notice.message(self._placement)
        if not message:
            return state
        if entry.role == "toolResult":
            if message.segments[0].call in state.void_calls:
                return state
            return state._replace(history=state.history.add(message))
        history = self._closed(state).add(message)
        if entry.role == "assistant":
            return State(history, reply=history)
        return State(history, compaction=state.compaction)

    def _closed(self, state: State) -> History:
        """The history with no tool call left unanswered."""
        reply = state.reply
        if reply is None or reply.parent is None:
            return state.history
        link = state.history
        results = []
        while link is not reply and link.parent is not None:
            results.append(link.message)
            link = link.parent
        answered = {result.segments[0].call for result in results}
        if not (missing := [call for call in _calls(reply.message) if call not in answered]):
            return state.history
        if not self.drops_unanswered_calls:
            return state.history.extend(made_up_result(self._memo, call) for call in missing)
        kept = tuple(each for each in reply.message.segments if each.kind != "tool_use" or each.call in answered)
        return reply.parent.extend([replace(reply.message, segments=kept), *reversed(results)] if kept else ())


def _calls(message: Message) -> list[str]:
    return [segment.call for segment in message.segments if segment.kind == "tool_use"]
