"""A session long enough for a policy to matter."""

from tests.builders import body, line, said, tool_turn, usage
from tests.tui.driving import log_file

HEAD = 12_000
LARGE_RESULT = 9


def long_session(name="long", requests=60, step=4_000):
    """Each request adds a tool result. One is five times as large, and one pause outlasts the cache."""
    history, cached, lines = said([f"Refactor the {name} module"], 5), 0, []
    for number in range(requests):
        size = 5 * step if number == LARGE_RESULT else step
        if number:
            history += tool_turn(f"{name}{number}", size // 40)
        prompt = cached + size if number else HEAD
        read = 0 if number == 40 else cached
        at = 20 * number + (420 if number >= 40 else 0)
        reply = usage(read, prompt - read, plain=0)
        reply["usage"]["output_tokens"] = 60
        lines.append(line(body(history, model="claude-opus-4-8"), reply, at=at))
        cached = prompt
    return log_file(b"".join(lines), f"{name}.jsonl")
