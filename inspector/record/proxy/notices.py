"""The ways in which a client's calls differ because they go through a proxy, where no variable can undo that."""

from urllib.parse import urlsplit

from inspector.record.log_line import Call

WEBSOCKET = "The agent was refused a WebSocket. Over HTTP it may send whole histories in place of only new items."
_NO_USAGE = (
    "Streamed chat calls did not ask for usage, so their cache reads can only be predicted. LangChain stops asking "
    "once a base URL is set: pass stream_usage=True. Elsewhere, set stream_options.include_usage."
)
_NO_THREADS = "Behind a base URL, Claude Code sends whole histories where it may otherwise use message threads."
# By the command's name.
COMMAND_NOTICES = {
    "openclaw": "Behind a base URL, OpenClaw prunes the history itself, and sends no prompt_cache_key unless "
    "compat.supportsPromptCacheKey is set.",
}


def notice_for(call: Call) -> str | None:
    address = urlsplit(call.url)
    if address.path.endswith("/chat/completions") and _streamed_without_usage(call):
        return _NO_USAGE
    from_claude_code = any(name.lower() == "user-agent" and "claude-cli" in value for name, value in call.headers)
    if from_claude_code and address.hostname == "api.anthropic.com" and "thread" not in call.request:
        return _NO_THREADS
    return None


def _streamed_without_usage(call: Call) -> bool:
    if call.status != 200 or not call.request.get("stream") or call.request.get("stream_options"):
        return False
    # Some servers report it unasked.
    return isinstance(call.response, bytes) and b'"prompt_tokens"' not in call.response
