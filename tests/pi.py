"""Write sessions of pi and oh-my-pi, and read them back."""

import json

from inspector.logs import Log, streams_in
from tests.builders import START

ZERO = {"input": 0, "cacheRead": 0, "cacheWrite": 0}
USED = {"input": 3, "cacheRead": 0, "cacheWrite": 2000}
TITLE = {"type": "title", "v": 1, "title": "Coupons", "pad": " "}


def entry(kind, name=None, /, **fields):
    return {"type": kind, "id": name, **fields}


def message(role, name=None, content=None, **fields):
    return entry("message", name, message={"role": role, "content": content or name, **fields})


def reply(name, calls="", **fields):
    blocks = [{"type": "text", "text": name}]
    blocks += [{"type": "toolCall", "id": call, "name": "read", "arguments": call} for call in calls]
    model = {"api": "anthropic-messages", "provider": "anthropic", "model": "claude-sonnet-4-6", "usage": USED}
    return message("assistant", name, blocks, **model | fields)


def result(call, text=None, **fields):
    return message("toolResult", call, [{"type": "text", "text": text or f"of {call}"}], toolCallId=call, **fields)


def exchange(n, **fields):
    return [message("user", f"q{n}"), reply(f"a{n}", **fields)]


def under(parent, first, *rest):
    return [first | {"parentId": parent}, *rest]


def system(name, added=(), removed=(), **sections):
    changes = {"toolsAdded": [{"name": t, "description": name} for t in added], "toolsRemoved": [*map(dict, removed)]}
    return entry("message", name, message={"role": "system", "content": "", "sections": sections, **changes})


def write(folder, entries, name="main", omp=False, ids=True, **header):
    """Entries follow one another, a second apart, unless they say otherwise. The file is renamed into place."""
    lines, parent = [{"type": "session", "id": name, "cwd": "/shop", "timestamp": START + len(header), **header}], None
    for index, each in enumerate(entries, 1):
        line = {"parentId": parent, "timestamp": START + index} | each | {"id": each["id"] or f"e{index}"}
        parent = line["id"]
        lines.append(line if ids else {key: line[key] for key in line.keys() - {"id", "parentId"}})
    folder.mkdir(exist_ok=True)
    (folder / "new").write_text("".join(json.dumps(line) + "\n" for line in [TITLE] * omp + lines))
    return (folder / "new").replace(folder / f"2026-12-01T09-00-00-000Z_{name}.jsonl")


def open_log(*paths):
    return Log(streams_in(str(path))[0] for path in paths)


def read(*paths):
    log = open_log(*paths)
    verdicts = list(log.read(final=True))
    assert log.problems == []
    return verdicts


def edits(verdicts):
    return " ".join(verdict.edit for verdict in verdicts)


def sent(verdict):
    segments = (segment for each in verdict.request.history.messages() for segment in each.segments)
    return ",".join(segment.call if segment.kind == "tool_use" else segment.preview for segment in segments)


def compaction(**fields):
    return entry("compaction", "c", summary="S", **fields)


def edit(target, replacement):
    return entry("context_edit", targetId=target, replacement=replacement)


OPENING = [*exchange(1), *exchange(2)]
ALL = "q1,a1,q2,a2"
