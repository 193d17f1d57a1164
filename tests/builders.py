"""Small requests and logs for tests."""

import copy
import json

ANTHROPIC = "https://api.anthropic.com/v1/messages"
MARK = {"type": "ephemeral"}
START = 1_796_115_600  # 2026-12-01T09:00:00Z


def prose(name, tokens=300):
    """Text of about that many tokens, which differs from the first character for each name."""
    return f"{name} " + "lorem ipsum dolor " * (tokens // 5)


def text(name, tokens=300):
    return {"type": "text", "text": prose(name, tokens)}


def tool(name, note="", tokens=400):
    schema = {"type": "object", "properties": {"path": {"type": "string"}, "limit": {"type": "integer"}}}
    return {"name": name, "description": prose(name, tokens) + note, "input_schema": schema}


def said(names, tokens=300):
    """A message for each name, the user and the assistant in turn."""
    return [{"role": ("user", "assistant")[i % 2], "content": [text(name, tokens)]} for i, name in enumerate(names)]


def tool_turn(name, tokens=800):
    call = {"type": "tool_use", "id": f"toolu_{name}", "name": "read", "input": {"path": f"{name}.py"}}
    result = {"type": "tool_result", "tool_use_id": f"toolu_{name}", "content": prose(name, tokens)}
    return [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]


def body(messages, *, tools=None, system=None, mark=MARK, model="claude-sonnet-4-6", **settings):
    """A Messages body that marks its last tool, its system prompt and its last block."""
    request = copy.deepcopy(
        {
            "model": model,
            "tools": [tool("read"), tool("grep"), tool("edit")] if tools is None else tools,
            "system": [{"type": "text", "text": system or prose("system", 1500)}],
            "messages": said(messages) if isinstance(messages, str) else messages,
            **settings,
        }
    )
    if mark:
        for block in (*request["tools"][-1:], request["system"][-1], request["messages"][-1]["content"][-1]):
            block["cache_control"] = mark
    return request


def usage(read, write, plain=3, **more):
    counts = {"input_tokens": plain, "cache_read_input_tokens": read, "cache_creation_input_tokens": write}
    return {"status": 200, "usage": counts, **more}


def line(request, response=None, at=0, url=ANTHROPIC, **more):
    """One line of a request log, `at` seconds after the start."""
    record = {"timestamp": START + at, "url": url, "request": request, "response": response, **more}
    return json.dumps(record).encode() + b"\n"


def log(*requests, every=10):
    return b"".join(line(request, at=i * every) for i, request in enumerate(requests))
