"""Requests that are taken in runs, since nothing about them needs to be found out."""

from collections.abc import Iterator

from msgspec import Struct

from inspector.tracker.cache import AppendRun, CacheModel, CacheResult
from inspector.tracker.conversations import NEVER_PACKED, Conversation, Conversations
from inspector.tracker.prompt import Request
from inspector.tracker.verdicts.breaks import BreakFinder
from inspector.tracker.verdicts.verdict import Verdict

# Within this many answered requests, each of the subagents that work side by side has had its turn.
_LONGEST_WAIT = 200
# Beginning the runs anew after this many requests costs next to nothing.
_REQUESTS_HELD = 200
LATELY = _LONGEST_WAIT + 2 * _REQUESTS_HELD + NEVER_PACKED
"""`Appends` continue a request that was given out within this many answered ones."""


class Appends(Struct, frozen=True, gc=False):
    """Answered requests of one conversation that each only appended and read all that the one before had cached.

    They have the model, head, settings, lifetime and rates of the request that they continue. Each has reported counts
    and a time that is no earlier than the last, and none is a break.
    """

    conversation: str
    served: list[CacheResult]


class OpenRuns:
    """The runs that may still grow, one for each thread, so that subagents at work do not cut one another's short.

    The cache and the order of the conversations are always up to date. What only a request's own conversation needs
    to know waits until its run is closed.
    """

    def __init__(self, cache: CacheModel, conversations: Conversations, breaks: BreakFinder, since: float) -> None:
        self._cache = cache
        self._conversations = conversations
        self._breaks = breaks
        self._since = since
        self._runs: dict[str, tuple[Conversation, AppendRun]] = {}
        self._room = _REQUESTS_HELD
        self._conversations_met = 0
        """At most this many have had a request since the runs were last closed."""

    @property
    def are_due(self) -> bool:
        """Whether all must be closed now: too much is held, or one of their conversations could be packed."""
        return not self._room or self._conversations_met >= NEVER_PACKED

    def extend(self, request: Request, later: Iterator[Request]) -> Request | None:
        """Take a request into its thread's run, with those that follow it. Returns the first that is left, if any."""
        thread = request.thread
        if thread is None or (found := self._runs.get(thread.id) or self._begin(thread.id)) is None:
            return request
        conversation, run = found
        if self._conversations.side_call_came_between(conversation):
            return request
        before = len(run.served)
        left = run.extend(request, later, self._room)
        if added := len(run.served) - before:
            self._room -= added
            self._breaks.note_idle(run.longest_pause)
            self._conversations.count_appends(conversation, run.served[-1].request, added)
        return left

    def take_verdicts(self, request: Request) -> list[Verdict]:
        """For what `extend` has just taken, beginning with this request. Their run stays open."""
        assert request.thread is not None
        conversation, run = self._runs[request.thread.id]
        previous = conversation.previous
        taken = self._take(conversation, run)
        parent = self._conversations.sessions.parents.get(conversation.id)
        latest_head = conversation.progress.stability.state(request.head)
        verdicts = []
        requests_after = len(taken)
        for served in taken:
            assert previous is not None
            requests_after -= 1
            verdict = Verdict(
                served=served,
                previous=previous,
                conversation=conversation.id,
                parent=parent,
                summarises=conversation.summarises,
                number=conversation.listed - requests_after,
                edit="append",
                edits=(),
                change=None,
                lost_tokens=min(previous.prompt, served.prompt) - served.read,
                idle=(served.request.time or 0) - (previous.request.time or 0),
                loss=None,
                head=latest_head.earlier_by(requests_after) if requests_after else latest_head,
            )
            verdicts.append(verdict)
            previous = served
        return verdicts

    def close_before(self, request: Request) -> list[Appends]:
        """Close the runs that the verdict on this request can depend on."""
        self._conversations_met += 1
        thread = request.thread
        if thread is not None and thread.id in self._runs:
            return self._close(thread.id)
        # A first request is set beside the conversation that it forks from, and those with a head like its own.
        is_compared = thread is None or thread.forked_from or request.head.logged
        return self.close_all() if is_compared and self._runs else []

    def close_all(self) -> list[Appends]:
        self._room = _REQUESTS_HELD
        self._conversations_met = 0
        return [appends for thread in list(self._runs) for appends in self._close(thread)]

    def _begin(self, thread: str) -> tuple[Conversation, AppendRun] | None:
        conversation = self._conversations.active_within(thread, _LONGEST_WAIT)
        if conversation is None or (previous := conversation.previous) is None:
            return None
        if (previous.request.time or 0) < self._since or not AppendRun.can_follow(previous):
            return None
        self._conversations_met += 1
        found = self._runs[thread] = conversation, AppendRun(previous)
        return found

    def _close(self, thread: str) -> list[Appends]:
        conversation, run = self._runs.pop(thread)
        return [Appends(conversation.id, self._take(conversation, run))] if run.served else []

    def _take(self, conversation: Conversation, run: AppendRun) -> list[CacheResult]:
        """Empty a run, and bring its conversation up to date."""
        taken, run.served = run.served, []
        self._cache.count_appends(taken)
        conversation.advance_by_appends(taken)
        return taken
