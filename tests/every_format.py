"""One sample for each reader, and ways to change all of its records."""

import json
from pathlib import Path

from tests import sample_traces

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


def _agent(folder):
    (path,) = (FOLDER / folder).glob("*.jsonl")
    return path.read_bytes()


def _traced(write, name):
    return write(records((FOLDER / name).read_bytes()))


# A file or folder in sample_sessions/. A line here gives a format all the tests of tests/logs/test_every_format.py.
EVERY_SAMPLE = [
    "history-edits.jsonl",
    "claude-code",
    "codex",
    "pi",
    "oh-my-pi",
    "opencode",
    "opencode-2",
    "gemini-cli",
    "openclaw",
    "copilot-cli",
    "qwen-code",
    "cline",
    "traces/cassette.yaml",
    "traces/traffic.har",
    "traces/generations.json",
    "traces/litellm.jsonl",
    "traces/openinference.otlp.jsonl",
    "traces/genai.otlp.jsonl",
    "traces/langfuse.otlp.jsonl",
    "traces/claude-trace.jsonl",
    "traces/claude-tap.jsonl",
]

# Logs of one file of JSON Lines, for the tests of how such a file is saved and damaged.
SAMPLES = {
    "request log": (FOLDER / "history-edits.jsonl").read_bytes(),
    "chat request log": (FOLDER / "openai-chat.jsonl").read_bytes(),
    "claude-trace": _traced(sample_traces.claude_trace, "unstable-tool.jsonl"),
    "claude-tap": _traced(sample_traces.claude_tap, "clock-in-system-prompt.jsonl"),
    "Claude Code": _agent("claude-code"),
    "Codex": _agent("codex"),
    "pi": _agent("pi"),
    "oh-my-pi": _agent("oh-my-pi"),
}
