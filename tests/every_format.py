"""One sample for each reader, and ways to change all of its records."""

import json
from datetime import UTC, datetime
from pathlib import Path

from inspector.logs.base import times

FOLDER = Path(__file__).parent.parent / "sample_sessions"


def records(data):
    return [json.loads(each) for each in data.split(b"\n") if each]


def written(values, **spelling):
    return b"".join(json.dumps(each, **spelling).encode() + b"\n" for each in values)


def each_record(data, change, **spelling):
    return written(map(change, records(data)), **spelling)


def each_field(data, change):
    """`change` is given every field's name and value, innermost first, and returns the value."""

    def walked(value):
        if isinstance(value, dict):
            return {name: change(name, walked(inner)) for name, inner in value.items()}
        return [*map(walked, value)] if isinstance(value, list) else value

    return each_record(data, walked)


def _claude_trace(record):
    start, answer = times.seconds(record["timestamp"]), record["response"]
    event = json.dumps({"type": "message_start", "message": answer})
    return {
        "request": {"timestamp": start, "method": "POST", "url": record["url"], "body": record["request"]},
        "response": {"timestamp": start + 1, "status_code": answer["status"], "body_raw": f"data: {event}\n\n"},
    }


def _claude_tap(record):
    return {
        "timestamp": datetime.fromtimestamp(times.seconds(record["timestamp"]) + 1, UTC).isoformat(),
        "duration_ms": 1000,
        "upstream_base_url": "https://api.anthropic.com",
        "request": {"method": "POST", "path": "/v1/messages", "headers": {}, "body": record["request"]},
        "response": {"status": record["response"]["status"], "body": record["response"]},
    }


def _agent(folder):
    (path,) = (FOLDER / folder).glob("*.jsonl")
    return path.read_bytes()


SAMPLES = {
    "request log": (FOLDER / "history-edits.jsonl").read_bytes(),
    "chat request log": (FOLDER / "openai-chat.jsonl").read_bytes(),
    "claude-trace": each_record((FOLDER / "unstable-tool.jsonl").read_bytes(), _claude_trace),
    "claude-tap": each_record((FOLDER / "clock-in-system-prompt.jsonl").read_bytes(), _claude_tap),
    "Claude Code": _agent("claude-code"),
    "Codex": _agent("codex"),
    "pi": _agent("pi"),
    "oh-my-pi": _agent("oh-my-pi"),
}
