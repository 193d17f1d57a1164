"""OpenClaw."""

from inspector.logs.containers.files import zstd
from tests.agent_runs.agent import PROJECT, PRUNED, Agent, dumps

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS schema_meta (meta_key TEXT PRIMARY KEY, app_version TEXT);
    INSERT OR IGNORE INTO schema_meta VALUES ('primary', '2026.9.6');
    CREATE TABLE IF NOT EXISTS session_nodes (session_key TEXT PRIMARY KEY, spawned_by TEXT, label TEXT,
        display_name TEXT);
    CREATE TABLE IF NOT EXISTS session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, created_at INTEGER,
        spawned_by TEXT, display_name TEXT);
    CREATE INDEX IF NOT EXISTS windows_of_key ON session_windows (session_key);
    CREATE TABLE IF NOT EXISTS transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER,
        event_zstd BLOB, PRIMARY KEY (session_id, seq));
"""
_COMPRESSED_FROM = 1500


class OpenClaw(Agent):
    """A session's `records` are the entries of its current branch, and its `id` is its key."""

    name = "OpenClaw"
    home_folder = ".openclaw"
    logs_summariser = False
    prunes = True

    def __init__(self, folder, seed=0):
        super().__init__(folder, seed)
        self.connect(folder / "agents" / "main" / "agent" / "openclaw-agent.sqlite", _SCHEMA)
        self.windows = {}
        """Each session's current one, as its id and how many rows it has."""

    def session_id(self):
        return f"agent:main:{self.hex(8)}"

    def log_start(self, session, copies=()):
        window, spawned_by = self.uuid(), session.parent and session.parent.id
        self.windows[session.id] = window, 0
        self.insert("session_nodes", session_key=session.id, spawned_by=spawned_by, label=session.title)
        self.insert("session_windows", session_id=window, session_key=session.id, created_at=self.now)
        header = {"type": "session", "version": 4, "id": window, "timestamp": self.stamp, "cwd": PROJECT}
        for entry in (header, *copies):
            self.store(session, entry)

    def log_prompt(self, session, text):
        self.add(session, "message", message={"role": "user", "content": text, "timestamp": self.now})

    def log_reply(self, session, call, text, tool):
        content = [{"type": "text", "text": text}]
        if tool:
            content.append({"type": "toolCall", "id": tool.id, "name": tool.name, "arguments": tool.arguments})
        reply = {
            "role": "assistant",
            "content": content,
            "api": "anthropic-messages",
            "provider": "anthropic",
            "model": self.model,
            "usage": {"input": 0, "output": call.output, "cacheRead": call.read, "cacheWrite": call.write},
            "stopReason": "toolUse" if tool else "stop",
            "timestamp": call.start,
            "responseId": call.id,
        }
        self.add(session, "message", message=reply)
        if tool:
            result = {"role": "toolResult", "toolCallId": tool.id, "content": [{"type": "text", "text": tool.result}]}
            self.add(session, "message", message=result)

    def log_undo(self, session, undone):
        leaf = {"type": "leaf", "id": self.uuid(), "parentId": undone[-1]["id"], "targetId": session.records[-1]["id"]}
        self.log_start(session, [*session.records, *undone, leaf])

    def log_prune(self, session, tool, mode="hard"):
        pruned = [{"key": f"tool:{tool.id}:{self.now}", "mode": mode, "placeholder": PRUNED}]
        self.add(session, "custom", customType="openclaw.cache-ttl", data={"prunedToolResults": pruned})

    def log_compaction(self, session, call, summary):
        self.add(session, "compaction", summary=summary)

    def log_fork(self, origin, fork):
        self.log_start(fork, fork.records)

    def add(self, session, kind, **fields):
        parent = session.records[-1]["id"] if session.records else None
        entry = {"type": kind, "id": self.uuid(), "parentId": parent, "timestamp": self.stamp} | fields
        session.records.append(entry)
        self.store(session, entry)

    def store(self, session, entry):
        window, seq = self.windows[session.id]
        self.windows[session.id] = window, seq + 1
        content = {"event_json": dumps(entry)}
        if len(content["event_json"]) > _COMPRESSED_FROM:
            frame = zstd.compress(content["event_json"].encode())
            content = {"event_zstd": frame}
        self.insert("transcript_events", session_id=window, seq=seq, created_at=self.now, **content)
