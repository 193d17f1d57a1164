"""Which conversation of a log is the one that its user is having."""

from inspector.tracker.prompt import Request
from inspector.tracker.verdicts import Verdict


class Focus:
    """Takes a log's verdicts in order, and rests on the latest that is neither a subagent's nor a side call."""

    def __init__(self, subagent_streams: set[str]) -> None:
        self.subagent_streams = subagent_streams
        self.latest: Verdict | None = None
        self.is_sure = False
        """False while all that it has to offer is a single call without tools, such as one that writes a title."""

    def add(self, verdict: Verdict) -> None:
        request = verdict.served.request
        if verdict.parent or request.subagent_id or (request.source and request.source.path in self.subagent_streams):
            return
        is_sure = request.thread is not None or _has_history(verdict) or bool(request.head.tools)
        latest = self.latest
        # Where the log names no threads, another conversation may be a subagent or a side call.
        is_rival = latest is not None and request.thread is None and verdict.conversation != latest.conversation
        if latest is not None and is_rival and self.is_sure and not (is_sure and _takes_over(verdict, latest)):
            return
        self.latest = verdict
        self.is_sure |= is_sure


def _has_history(verdict: Verdict) -> bool:
    return verdict.edit not in ("first", "retry")


def _takes_over(verdict: Verdict, latest: Verdict) -> bool:
    """Without ids, a fresh start has the same tools as before, and a subagent has others in the same session."""
    new, old = verdict.request, latest.request
    if _tool_names(new) == _tool_names(old) or (new.session and new.session != old.session and new.head.tools):
        return True
    in_same_session = bool(new.session) and new.session == old.session
    return _has_history(verdict) and not (in_same_session and len(_tool_names(new)) < len(_tool_names(old)))


def _tool_names(request: Request) -> set[str]:
    return {segment.name for segment in request.head.segments("tools")}
