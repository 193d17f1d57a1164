"""Small logs on disk, for the tests of finding and following them."""

import json
from datetime import UTC, datetime

from inspector.cli import main
from tests.builders import START, body, line, prose, said


def turns(count, opening="a", start=0, first=1, **more):
    """Requests `first` to `count` of a conversation that only appends."""
    names = [f"{opening}{index}" for index in range(2 * count)]
    messages = [
        {"role": ("user", "assistant")[i % 2], "content": [{"type": "text", "text": prose(name, 20)}]}
        for i, name in enumerate(names)
    ]
    return b"".join(line(body(messages[: 2 * n - 1]), at=start + n, **more) for n in range(first, count + 1))


def transcript(session, count=2, project="/code/shop", start=0, first=1, agent=None):
    """Calls `first` to `count` of a Claude Code session, or of one of its subagents."""
    name, records = agent or session, []
    for n in range(first, count + 1):
        shared = {
            "sessionId": session,
            "cwd": str(project),
            "version": "2.1.0",
            "isSidechain": agent is not None,
            "timestamp": datetime.fromtimestamp(START + start + n, UTC).isoformat(),
            **({"agentId": agent} if agent else {}),
        }
        question = {"role": "user", "content": f"Question {n} of {name}"}
        usage = {"input_tokens": 3, "cache_read_input_tokens": 5000 * (n - 1), "cache_creation_input_tokens": 5000}
        answer = {
            "id": f"msg_{name}_{n}",
            "type": "message",
            "role": "assistant",
            "model": "claude-sonnet-4-6",
            "content": [{"type": "text", "text": f"Answer {n}"}],
            "stop_reason": "end_turn",
            "usage": usage | {"output_tokens": 5},
        }
        parent = f"{name}-a{n - 1}" if n > 1 else None
        records += [
            {"type": "user", "uuid": f"{name}-u{n}", "parentUuid": parent, "message": question, **shared},
            {"type": "assistant", "uuid": f"{name}-a{n}", "parentUuid": f"{name}-u{n}", "message": answer, **shared},
        ]
    return b"".join(json.dumps(record).encode() + b"\n" for record in records)


def recording(session, count=2, start=0, first=1, one_id=None):
    """The calls of `transcript` as a proxy saw them, a moment later."""
    lines = []
    for n in range(first, count + 1):
        usage = {"input_tokens": 3, "cache_read_input_tokens": 5000 * (n - 1), "cache_creation_input_tokens": 5000}
        response = {"id": one_id or f"msg_{session}_{n}", "usage": usage | {"output_tokens": 5}}
        lines.append(line(body(said([f"{session}{i}" for i in range(2 * n - 1)])), response, at=start + n + 0.2))
    return b"".join(lines)


def save(path, data):
    """Append, making the folders."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data)
    return path


def run(capsys, *words):
    """The exit status, stdout and stderr of a command."""
    try:
        status = main([str(word) for word in words])
    except SystemExit as refusal:
        status = refusal.code
    return status, *capsys.readouterr()
