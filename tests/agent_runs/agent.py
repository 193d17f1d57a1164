"""What the stand-ins share: a clock, ids, and a provider that reads as much as two requests have in common."""

import copy
import json
import random
import sqlite3
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

PROJECT = "/code/shop"
HEAD_TOKENS = 4000
PRUNED = "[cleared]"
_START = datetime(2026, 12, 1, 14, tzinfo=UTC).timestamp()


class Tool(NamedTuple):
    id: str
    name: str
    arguments: dict
    result: str


class Call(NamedTuple):
    id: str
    start: int
    prompt: int
    read: int
    output: int

    @property
    def write(self):
        return self.prompt - self.read


@dataclass
class Session:
    id: str
    title: str
    parent: "Session | None"
    context: list = field(default_factory=list)
    """The texts that the next request sends."""
    sent: list = field(default_factory=list)
    tools: list = field(default_factory=list)
    records: list = field(default_factory=list)
    """Whatever the agent needs of what it logged."""
    turn: tuple = (0, 0)
    """Where the latest turn begins, in `context` and in `records`."""

    @property
    def root(self):
        return self.parent or self


class Agent:
    """A subclass has a `log_...` method for each step. `calls` are those that a reader is to find, in order."""

    name = ""
    home_folder = ""
    model = "claude-sonnet-4-6"
    keeps_undone_calls = True
    logs_summariser = True
    prunes = False

    def __init__(self, folder, seed=0):
        self.folder, self.calls, self.sessions = folder, [], []
        self.random = random.Random(f"{self.name} {seed}")
        self.now = int(_START + self.random.randrange(30_000)) * 1000
        self.database = None
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        if self.database is not None:
            self.database.commit()
            self.database.close()

    def start(self, title, parent=None):
        self.tick()
        session = Session(self.session_id(), title, parent)
        self.sessions.append(session)
        self.log_start(session)
        return session

    def ask(self, session, text):
        self.tick(15_000)
        session.turn = len(session.context), len(session.records)
        session.context.append(text)
        self.log_prompt(session, text)

    def reply(self, session, text, tool=None):
        call = self._call(session.context, session.sent, text)
        self.calls.append(call)
        session.sent = list(session.context)
        session.context.append(text)
        if tool:
            tool = Tool(f"toolu_{self.hex(16)}", *tool)
            session.tools.append(tool)
            session.context += json.dumps(tool.arguments), tool.result
        self.log_reply(session, call, text, tool)

    def undo(self, session):
        """The latest turn, which has one call."""
        self.tick(5000)
        undone = session.records[session.turn[1] :]
        del session.context[session.turn[0] :], session.records[session.turn[1] :]
        if not self.keeps_undone_calls:
            self.calls.pop()
        self.log_undo(session, undone)

    def prune(self, session):
        """The first tool's result."""
        if self.prunes:
            self.tick()
            session.context[session.context.index(session.tools[0].result)] = PRUNED
            self.log_prune(session, session.tools[0])

    def compact(self, session, summary):
        call = self._call([*session.context, "Summarise this."], session.sent, summary)
        if self.logs_summariser:
            self.calls.append(call)
        session.context = [summary]
        self.log_compaction(session, call, summary)

    def fork(self, origin):
        self.tick(5000)
        fork = copy.deepcopy(origin)
        fork.id = self.session_id()
        self.sessions.append(fork)
        self.log_fork(origin, fork)
        return fork

    def _call(self, texts, previous, reply):
        start, shared = self.tick(), 0
        while shared < min(len(texts), len(previous)) and texts[shared] == previous[shared]:
            shared += 1
        read = _tokens(texts[:shared]) if previous else 0
        self.tick(self.random.randrange(2000, 6000))
        return Call(f"msg_{self.hex(16)}", start, _tokens(texts), read, len(reply) // 4 + 1)

    def tick(self, milliseconds=50):
        self.now += milliseconds
        return self.now

    @property
    def stamp(self):
        return datetime.fromtimestamp(self.now / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def hex(self, digits):
        return f"{self.random.getrandbits(4 * digits):0{digits}x}"

    def uuid(self):
        return str(uuid.UUID(self.hex(32), version=4))

    def session_id(self):
        return self.uuid()

    def append(self, path, *records):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8", newline="\n") as file:
            file.writelines(dumps(record) + "\n" for record in records)

    def connect(self, path, schema):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.database_path = path
        # With no timeout, a reader that blocks the agent makes it fail.
        self.database = sqlite3.connect(path, timeout=0, isolation_level=None)
        self.database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; {schema}")

    def insert(self, table, **row):
        values = [dumps(value) if isinstance(value, dict) else value for value in row.values()]
        places = ", ".join("?" for _ in row)
        self.database.execute(f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({places})", values)


def dumps(value):
    return json.dumps(value, separators=(",", ":"))


def _tokens(texts):
    return HEAD_TOKENS + sum(len(text) // 4 + 5 for text in texts)
