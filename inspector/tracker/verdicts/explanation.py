"""A break or an edit in words. No explanation quotes a prompt beyond the names of tools."""

from typing import NamedTuple

from inspector.tracker.prompt import Request

CLAUDE_CODE = "Claude Code"
_SETTING_NAMES = {"betas": "the anthropic-beta header", "service_tier": "the service tier"}


class Explanation(NamedTuple):
    """What happened, and what to do about it."""

    id: str
    """The same for every occurrence, so that a recurring cause makes one finding."""
    title: str
    what: str
    """This occurrence, as a sentence without its full stop."""
    fix: str
    brief: str = ""
    """A word or two for a table, which add to the name of the edit."""


NO_REASON = Explanation("unexplained", "No reason is to be seen", "", "", "unexplained")


def agent_of(request: Request) -> str:
    """The agent that built a request; empty for the user's own code. Its user can change settings, but no request."""
    if request.thread is not None and request.thread.agent:
        return request.thread.agent
    return CLAUDE_CODE if request.head.billing else ""


def setting_name(name: str) -> str:
    return _SETTING_NAMES.get(name, f"the setting {name}")
