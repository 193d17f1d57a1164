"""What a call sent, given the context that its first line hangs from."""

from inspector.logs.agents.claude_code.tree.context import Context
from inspector.tracker.cache import NEGLIGIBLE
from inspector.tracker.prompt import Usage


def context_of_call(parent: Context, usage: Usage | None) -> Context:
    """A new context whose `sent` is the call's history, and which its reply and the results will fill."""
    thread = parent.thread
    last_call = thread.last_call or (thread.supersedes or thread).last_call
    if last_call and last_call[0].sent is not parent.sent and usage and not parent.edit:
        parent = _relinked(parent, usage, *last_call)
        thread = parent.thread
    if thread.replacements and (due := thread.replacements[parent.replacements_applied :]):
        parent = parent.with_results({call: result for each in due for call, result in each.items()})
        parent.replacements_applied = len(thread.replacements)
    context = thread.latest = parent.closed()
    if usage:
        thread.last_call = context, usage
    return context


def _relinked(parent: Context, usage: Usage, last: Context, last_usage: Usage) -> Context:
    """Links that skip the last call are wrong if the server read that call's whole prompt, to the token."""
    if not last.assistant_segments:
        return parent
    cached = (last_usage.read or 0) + (last_usage.write or 0)
    if usage.read != cached or last_usage.prompt - cached > NEGLIGIBLE:
        return parent
    context = last.copy()
    replied = last.assistant_segments[0].origin
    later = (each for each in parent.user_segments if each.origin and replied and each.origin > replied)
    context.user_segments += tuple(later)
    context.time = parent.time
    return context
