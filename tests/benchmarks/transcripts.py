"""Claude Code transcripts with the mix of records and the line sizes of real ones.

A call comes to about six lines and 12 KB. Tool results are a fifth of the lines and half of the bytes, as each is
logged twice; a third of the lines are bookkeeping.
"""

from datetime import UTC, datetime
from hashlib import sha256
from itertools import count
from uuid import UUID

from orjson import OPT_SORT_KEYS, dumps

from tests.builders import START

_HEAD_TOKENS = 18_000
_TOKEN_BYTES = 3.5


class Session:
    def __init__(self, text, session=None, agent=None, clock=START):
        self.text, self.chance, self.clock = text, lambda share: text.random.random() < share, clock
        self.id = session or self.uuid()
        self.envelope = {"isSidechain": bool(agent), "userType": "external", "entrypoint": "cli", "sessionId": self.id}
        self.envelope |= {"cwd": "/home/dev/projects/shop", "version": "2.1.150", "gitBranch": "main", "slug": "shop"}
        self.envelope |= {"agentId": agent} if agent else {}
        self.last, self.prompt, self.cached = None, _HEAD_TOKENS, 0

    def uuid(self):
        return str(UUID(int=self.text.random.getrandbits(128)))

    def row(self, kind, sent="", **fields):
        """`sent` is the text that it adds to the prompt."""
        parent, self.last, self.clock = self.last, self.uuid(), self.clock + 2
        self.prompt += int(len(sent) / _TOKEN_BYTES)
        stamp = datetime.fromtimestamp(self.clock, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        record = {"parentUuid": parent, **self.envelope, "type": kind, **fields, "uuid": self.last, "timestamp": stamp}
        return dumps(record) + b"\n"

    def note(self, kind, **fields):
        return dumps({"type": kind, **fields, "sessionId": self.id}) + b"\n"

    def user(self, words, **fields):
        return self.row("user", words, message={"role": "user", "content": words}, **fields)

    def lines(self, compact_at=170_000):
        while True:
            yield from self.typed()
            for _ in range(self.text.random.randint(1, 18)):
                yield from self.call()
            yield self.row("system", subtype="turn_duration", durationMs=41_000, isMeta=False)
            if self.prompt > compact_at:
                yield from self.compaction()

    def typed(self):
        if self.chance(0.05):
            self.clock, self.cached = self.clock + 900, 0
        backups = {f"src/{self.text.name()}.py": {"backupFileName": self.text.name(), "version": 2} for _ in range(8)}
        yield self.note("file-history-snapshot", messageId=self.uuid(), snapshot={"trackedFileBackups": backups})
        yield self.user(self.text.about(250, 1.5), promptId=self.uuid())

    def call(self):
        text = self.text
        if self.chance(0.15):
            words = text.about(3000, 0.4)
            yield self.row("attachment", words, attachment={"type": "task_reminder", "content": words})
        if self.chance(0.18):
            yield self.note("last-prompt", lastPrompt=text.exactly(100))
            yield self.note("ai-title", aiTitle="Add coupons to the cart")
            yield self.note("permission-mode", permissionMode="default")
            yield self.note("mode", mode="normal")
        calls = [text.name("toolu_") for _ in range(1 + self.chance(0.08))]
        yield from self.reply(calls)
        for call in calls:
            if self.chance(0.55):
                data = {"type": "hook_progress", "hookEvent": "PostToolUse", "command": text.exactly(30)}
                yield self.row("progress", data=data, toolUseID=call, parentToolUseID=call)
            output = text.about(800, 1.45)
            message = {"role": "user", "content": [{"tool_use_id": call, "type": "tool_result", "content": output}]}
            logged = {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}
            yield self.row("user", output, message=message, toolUseResult=logged, sourceToolAssistantUUID=self.last)

    def reply(self, calls):
        text, blocks = self.text, []
        if self.chance(0.5):
            blocks.append(
                {"type": "thinking", "thinking": text.about(300), "signature": text.name() * int(80 * text.scale)}
            )
        if self.chance(0.45):
            blocks.append({"type": "text", "text": text.about(150)})
        for call in calls:
            arguments = {"command": text.about(200, 1.3), "description": "Run the tests"}
            blocks.append({"type": "tool_use", "id": call, "name": "Bash", "input": arguments, "caller": {"type": "direct"}})  # fmt: skip
        message = {"model": "claude-sonnet-4-6", "id": text.name("msg_"), "type": "message", "role": "assistant"}
        message |= {"stop_reason": "tool_use", "stop_sequence": None, "usage": self.usage()}
        request = text.name("req_")
        for block in blocks:
            sent = block.get("text") or block.get("thinking") or block["input"]["command"]
            yield self.row("assistant", sent, message=message | {"content": [block]}, requestId=request)

    def usage(self):
        read, write, self.cached = self.cached, self.prompt - self.cached, self.prompt
        return {
            "input_tokens": 3,
            "cache_creation_input_tokens": write,
            "cache_read_input_tokens": read,
            "output_tokens": 120,
            "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
            "service_tier": "standard",
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": write},
            "inference_geo": "",
            "iterations": [],
            "speed": "standard",
        }

    def compaction(self):
        last, self.last, self.prompt, self.cached = self.last, None, _HEAD_TOKENS, _HEAD_TOKENS
        yield self.row(
            "system", subtype="compact_boundary", logicalParentUuid=last, compactMetadata={"trigger": "auto"}
        )
        yield self.user("This session is being continued from a summary. " + self.text.exactly(8000), isCompactSummary=True)  # fmt: skip


class LoggedRequests(Session):
    """As from release 2.1.300, with a record of each request."""

    def __init__(self, text, **options):
        super().__init__(text, **options)
        self.envelope["version"] = "2.1.358"
        self.base, self.kept, self.tail, self.blocks = None, 0, [], []

    def lines(self):
        tools = [{"name": f"tool{number}", "description": self.text.exactly(1500)} for number in range(25)]
        yield self.note("api-request-shape", shapeHash="s", shape={"system": self.text.exactly(12_000), "tools": tools})
        yield from super().lines()

    def row(self, kind, sent="", **fields):
        if kind == "assistant":
            self.blocks += fields["message"]["content"]
            fields["requestRef"] = self.base
        elif kind == "user":
            content = fields["message"]["content"]
            self.end_reply()
            self.add("user", [{"type": "text", "text": content}] if isinstance(content, str) else content)
        return super().row(kind, sent, **fields)

    def add(self, role, blocks):
        self.tail.append(sha256(dumps({"role": role, "content": blocks}, option=OPT_SORT_KEYS)).hexdigest())

    def end_reply(self):
        if self.blocks:
            self.add("assistant", self.blocks)
            self.blocks = []

    def reply(self, calls):
        name, last = self.uuid(), self.kept + len(self.tail) - 1
        marks = [{"path": path, "value": {"type": "ephemeral"}} for path in (["system", 0], ["messages", last])]
        request = {"id": name, "shapeHash": "s", "params": {"model": "claude-sonnet-4-6"}, "cacheControl": marks}
        yield self.note("api-request", **request, timestamp=self.clock, base=self.base, keep=self.kept, tail=self.tail)
        self.base, self.kept, self.tail = name, last + 1, []
        yield from super().reply(calls)

    def compaction(self):
        self.kept, self.tail = 0, []
        yield from super().compaction()


def sessions(text, kind=Session):
    """Paths, each with its size and its endless lines."""
    for number in count():
        session = kind(text, clock=START + number * 3600)
        yield f"-project-{number % 12}/{session.id}.jsonl", text.random.uniform(2e5, 3e6), session.lines()


def sessions_with_requests(text):
    return sessions(text, LoggedRequests)


def subagents(text):
    """One session, and so one log."""
    main = Session(text)
    yield f"{main.id}.jsonl", 1e6, main.lines()
    for number in count():
        agent = Session(text, main.id, name := text.name(), START + number * 30)
        yield f"{main.id}/subagents/agent-{name}.jsonl", 2e5, agent.lines()


def one_session(text):
    return Session(text).lines()


def never_compacted(text):
    """With short texts, for the most requests and the deepest chain."""
    text.scale = 0.02
    return Session(text).lines(compact_at=float("inf"))
