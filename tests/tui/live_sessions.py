"""Logs of several sessions at once, on a clock that a test moves."""

from tests.builders import START, body, line, said, usage
from tests.tui.driving import log_file

NOW = START + 3 * 86_400


class Clock:
    def __init__(self):
        self.now = NOW

    def __call__(self):
        return self.now


def request_line(title, number, at, read, write, model="claude-opus-4-8"):
    """Request `number` of a conversation, from 1, sent `at` seconds from NOW."""
    history = said([title, *(f"{title} {step}" for step in range(2 * number - 2))], 5)
    history[0]["content"][0]["text"] = title
    reply = usage(read, write)
    reply["usage"]["output_tokens"] = 400
    return line(body(history, system=f"You work on: {title}. " * 200, model=model), reply, at=NOW - START + at)


def session_log(name, title, tokens, ago, broken=False, **options):
    """Three requests, the last `ago` seconds before NOW. If `broken`, the second comes after an expiry."""
    lines = [
        request_line(title, 1, -ago - (1000 if broken else 20), 0, tokens, **options),
        request_line(title, 2, -ago - 10, *((0, tokens + 500) if broken else (tokens, 500)), **options),
        request_line(title, 3, -ago, tokens + 500, 500, **options),
    ]
    return log_file(b"".join(lines), f"{name}.jsonl")


def five_sessions():
    """One at work, one about to go cold, one waiting, one cold and one of two days ago. Returns their folder."""
    session_log("shop", "Debug the sync job", 409_000, 5)
    session_log("api", "Review the handlers", 180_000, 200)
    session_log("docs", "Rewrite the install page", 30_000, 100, model="claude-sonnet-4-6")
    session_log("blog", "Fix the feed", 62_000, 7200, broken=True)
    return session_log("billing", "Move invoices to the new tax rules", 300_000, 2 * 86_400, broken=True).parent
