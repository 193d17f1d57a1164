"""Write Claude Code transcripts row by row, and read them back."""

import hashlib
import json
from datetime import UTC, datetime

from inspector.logs import Log, streams_in

SESSION = "5e551011-0000-4000-8000-000000000001"
FORK = "0f0f0f0f-0000-4000-8000-000000000002"
MODEL = "claude-sonnet-4-5"
START = datetime(2026, 6, 1, 9, tzinfo=UTC).timestamp()
PREVIOUS = object()


def text(words):
    return {"type": "text", "text": words}


def use(call):
    return {"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": f"{call}.py"}}


def result(call):
    return {"type": "tool_result", "tool_use_id": call, "content": f"out {call}"}


def usage(read, write):
    return {"input_tokens": 3, "cache_read_input_tokens": read, "cache_creation_input_tokens": write}


def digest(role, blocks):
    message = json.dumps({"role": role, "content": blocks}, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(message.encode()).hexdigest()


class Transcript:
    """A row hangs from the one before it unless told otherwise. A prompt's or a reply's uuid is its text."""

    def __init__(self, session=SESSION, at=0, **common):
        self.rows, self.last, self.clock, self.calls = [], None, START + at, {}
        self.common = {"sessionId": session, "cwd": "/shop", "version": "2.1.150", "isSidechain": False} | common

    def note(self, kind, **fields):
        self.clock += 1
        stamp = datetime.fromtimestamp(self.clock, UTC).isoformat()
        self.rows.append({"type": kind, "timestamp": stamp, "sessionId": self.common["sessionId"]} | fields)
        return self

    def row(self, kind, uuid, parent=PREVIOUS, **fields):
        link = {"uuid": uuid, "parentUuid": self.last if parent is PREVIOUS else parent}
        self.last = uuid
        return self.note(kind, **self.common | link | fields)

    def user(self, words, parent=PREVIOUS, **fields):
        return self.row("user", words, parent, message={"role": "user", "content": words}, **fields)

    def result(self, call, parent=PREVIOUS):
        return self.row("user", f"out {call}", parent, message={"role": "user", "content": [result(call)]})

    def reply(self, uuid, parent=PREVIOUS, block=None, message=None, **fields):
        number = self.calls.setdefault((message or {}).get("id") or uuid, len(self.calls) + 1)
        counts = usage(20_000 + number * 10, 50)
        payload = {"role": "assistant", "id": uuid, "model": MODEL, "content": [block or text(uuid)], "usage": counts}
        return self.row("assistant", uuid, parent, message=payload | (message or {}), **fields)

    def use(self, call, reply, parent=PREVIOUS):
        return self.reply(call, parent, use(call), {"id": reply})

    def turn(self, number, parent=PREVIOUS):
        return self.user(f"q{number}", parent).reply(f"a{number}")

    def compact(self, summary="summary", **metadata):
        fields = {"subtype": "compact_boundary", "logicalParentUuid": self.last, "compactMetadata": metadata}
        return self.row("system", "boundary", None, **fields).user(summary, isCompactSummary=True)

    def fork(self, start=0, stop=None):
        fork = Transcript(FORK, self.clock - START + 1, version=self.common["version"]).note("queue-operation")
        fork.rows += [row | {"sessionId": FORK} for row in self.rows[start:stop] if "uuid" in row]
        fork.last = fork.rows[-1]["uuid"]
        return fork

    def write(self, folder, name=None):
        agent = self.common.get("agentId")
        path = folder / (name or (f"agent-{agent}.jsonl" if agent else f"{self.common['sessionId']}.jsonl"))
        path.write_text("".join(json.dumps(row) + "\n" for row in self.rows))
        return path


def streams(*paths):
    return [stream for path in paths for stream in streams_in(str(path))]


def read(*paths):
    """The log, and its verdicts as they stand at the end."""
    log = Log(streams(*paths))
    return log, settled(log.read(final=True))


def settled(verdicts):
    return list({(verdict.conversation, verdict.number): verdict for verdict in verdicts}.values())


def context(verdict):
    """The messages' segments: a tool call by its id, anything else by its text."""
    segments = [segment for message in verdict.request.history.messages() for segment in message.segments]
    return [segment.call if segment.kind == "tool_use" else segment.preview for segment in segments]


def edits(verdicts):
    return " ".join(verdict.edit for verdict in verdicts)
