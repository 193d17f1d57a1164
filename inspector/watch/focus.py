"""Which conversation of a log is the one that its user is having."""

from inspector.tracker.prompt import Request
from inspector.tracker.verdicts import Verdict


class Focus:
    """Takes a log's verdicts in order, and rests on the latest that is neither a subagent's nor a side call."""

    def __init__(self, subagent_files: set[str]) -> None:
        self.subagent_files = subagent_files
        self.latest: Verdict | None = None
        self.is_sure = False
        """False while all that it has to offer is a single call without tools, such as one that writes a title."""

    def add(self, verdict: Verdict) -> bool:
        """Whether it is now `latest`."""
        request, latest = verdict.served.request, self.latest
        thread, source = request.thread, request.source
        if request.subagent_id or (thread and thread.parent) or (source and source.path in self.subagent_files):
            return False
        is_sure = thread is not None or _has_history(verdict) or bool(request.head.tools)
        is_rival = latest is not None and thread is None and verdict.conversation != latest.conversation
        if latest is not None and is_rival and self.is_sure and not (is_sure and _takes_over(verdict, latest)):
            return False
        self.latest, self.is_sure = verdict, self.is_sure or is_sure
        return True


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
