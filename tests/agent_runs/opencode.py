"""OpenCode 1, Kilo and OpenCode 2."""

from tests.agent_runs.agent import PROJECT, Agent, dumps

SECRET = "sk-not-for-the-reader"
_SHARED_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS credential (id TEXT PRIMARY KEY, value TEXT);
    INSERT OR IGNORE INTO credential VALUES ('anthropic', '{SECRET}');
    CREATE TABLE IF NOT EXISTS event_sequence (aggregate_id TEXT PRIMARY KEY, seq INTEGER);
"""
_V1_SCHEMA = """
    CREATE TABLE IF NOT EXISTS session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, version TEXT,
        time_created INTEGER, time_updated INTEGER);
    CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER,
        time_updated INTEGER, data TEXT);
    CREATE TABLE IF NOT EXISTS part (id TEXT PRIMARY KEY, message_id TEXT, time_updated INTEGER, data TEXT);
    CREATE TABLE IF NOT EXISTS event (id TEXT, aggregate_id TEXT, seq INTEGER, type TEXT, data TEXT);
    CREATE INDEX IF NOT EXISTS message_order ON message (session_id, time_created, id);
    CREATE INDEX IF NOT EXISTS part_order ON part (message_id, id);
    CREATE INDEX IF NOT EXISTS event_order ON event (aggregate_id, seq);
    CREATE INDEX IF NOT EXISTS event_type ON event (aggregate_id, type, seq);
"""
_V2_SCHEMA = """
    CREATE TABLE IF NOT EXISTS session_v2 (id TEXT PRIMARY KEY, parent_id TEXT, fork_session_id TEXT, directory TEXT,
        title TEXT, version TEXT, time_created INTEGER, time_updated INTEGER);
    CREATE TABLE IF NOT EXISTS session_message (id TEXT PRIMARY KEY, session_id TEXT, type TEXT, seq INTEGER,
        time_created INTEGER, time_updated INTEGER, data TEXT);
    CREATE TABLE IF NOT EXISTS session_part (message_id TEXT, ordinal INTEGER, data TEXT,
        PRIMARY KEY (message_id, ordinal));
    CREATE UNIQUE INDEX IF NOT EXISTS message_seq ON session_message (session_id, seq);
    CREATE INDEX IF NOT EXISTS message_time ON session_message (session_id, time_created, id);
"""


def _tokens(call):
    return {"input": 0, "output": call.output - 1, "reasoning": 1, "cache": {"read": call.read, "write": call.write}}


class _Either(Agent):
    home_folder = ".local/share/opencode"
    file_name = "opencode.db"
    schema = ""

    def __init__(self, folder, seed=0):
        super().__init__(folder, seed)
        self.connect(folder / self.file_name, _SHARED_SCHEMA + self.schema)
        self._counter = 0
        self._seqs = {}

    def new_id(self, prefix, time=None):
        self._counter += 1
        return f"{prefix}_{(time or self.now) % 2**36:09x}{self._counter:09x}{self.hex(6)}"

    def session_id(self):
        return self.new_id("ses")

    def next_seq(self, session):
        seq = self._seqs[session.id] = self._seqs.get(session.id, -1) + 1
        self.insert("event_sequence", aggregate_id=session.id, seq=seq)
        return seq

    def insert_session(self, table, session, version, **more):
        parent = session.parent and session.parent.id
        times = {"time_created": self.now, "time_updated": self.now}
        row = {"id": session.id, "parent_id": parent, "directory": PROJECT, "title": session.title, "version": version}
        self.insert(table, **row, **times, **more)

    def save(self, table, row_id, data, **columns):
        """Rows are updated in place, and so keep their rowid."""
        update = f"UPDATE {table} SET data = ?, time_updated = ? WHERE id = ?"
        if not self.database.execute(update, (dumps(data), self.now, row_id)).rowcount:
            self.insert(table, id=row_id, data=data, time_updated=self.now, **columns)


class OpenCode(_Either):
    """A session's `records` are its messages, each as its id, its fields and its parts by id."""

    name = "OpenCode"
    schema = _V1_SCHEMA
    prunes = True

    def log_start(self, session):
        self.insert_session("session", session, "1.19.5")

    def log_prompt(self, session, text):
        self.add(session, {"role": "user", "time": {"created": self.now}}, [{"type": "text", "text": text}])

    def log_reply(self, session, call, text, tool, **more):
        parts = [{"type": "step-start"}, {"type": "text", "text": text}]
        if tool:
            state = {"status": "completed", "input": tool.arguments, "output": tool.result, "time": {}}
            parts.append({"type": "tool", "tool": tool.name, "callID": tool.id, "state": state})
        message_id, message = self.begin_reply(session, call.start, parts, **more)
        message |= {"tokens": _tokens(call), "time": {"created": call.start, "completed": self.now}}
        self.save_message(session, message_id, message)

    def begin_reply(self, session, start, parts=(), **more):
        message = {"role": "assistant", "agent": "build", "modelID": self.model, "providerID": "anthropic"}
        message |= {"time": {"created": start}, "tokens": {"input": 0, "cache": {"read": 0, "write": 0}}} | more
        return self.add(session, message, parts), message

    def log_undo(self, session, undone):
        for message_id, _, _ in undone:
            self.database.execute("DELETE FROM message WHERE id = ?", (message_id,))
            self.database.execute("DELETE FROM part WHERE message_id = ?", (message_id,))
            self._event(session, "message.removed.1", messageID=message_id)

    def log_prune(self, session, tool):
        for message_id, _, parts in session.records:
            for part_id, part in parts.items():
                if part.get("callID") == tool.id:
                    part["state"]["time"]["compacted"] = self.now
                    self.save_part(session, message_id, part_id, part)

    def log_compaction(self, session, call, summary, tail_start=None):
        part = {"type": "compaction", "tail_start_id": tail_start}
        question = self.add(session, {"role": "user", "time": {"created": call.start - 1}}, [part])
        self.log_reply(session, call, summary, None, summary=True, parentID=question)

    def log_fork(self, origin, fork):
        fork.title += " (fork #1)"
        fork.records, new_ids = [], {}
        self.log_start(fork)
        for message_id, message, parts in origin.records:
            copy = message | {"parentID": new_ids.get(message.get("parentID"))}
            new_ids[message_id] = self.add(fork, copy, parts.values(), id_time=self.now)

    def add(self, session, message, parts, id_time=None):
        message_id = self.new_id("msg", id_time or message["time"]["created"])
        parts = {self.new_id("prt"): part for part in parts}
        session.records.append((message_id, message, parts))
        self.save_message(session, message_id, message)
        for part_id, part in parts.items():
            self.save_part(session, message_id, part_id, part)
        return message_id

    def save_message(self, session, message_id, message):
        self.save("message", message_id, message, session_id=session.id, time_created=message["time"]["created"])
        self._event(session, "message.updated.1", info={"id": message_id} | message)

    def save_part(self, session, message_id, part_id, part):
        self.save("part", part_id, part, message_id=message_id)
        self._event(session, "message.part.updated.1", part={"id": part_id, "messageID": message_id} | part)

    def _event(self, session, kind, **data):
        seq = self.next_seq(session)
        self.insert("event", id=self.new_id("evt"), aggregate_id=session.id, seq=seq, type=kind, data=data)


class Kilo(OpenCode):
    name = "Kilo"
    home_folder = ".local/share/kilo"
    file_name = "kilo.db"


class OpenCode2(_Either):
    """A session's `records` are its rows, each as its id, its type and its data."""

    name = "OpenCode 2"
    schema = _V2_SCHEMA
    keeps_undone_calls = False

    def log_start(self, session, origin=None):
        self.insert_session("session_v2", session, "2.2.5", fork_session_id=origin)

    def log_prompt(self, session, text):
        self.add(session, "user", {"time": {"created": self.now}, "text": text})

    def log_reply(self, session, call, text, tool):
        content = [{"type": "text", "text": text}]
        if tool:
            state = {"status": "completed", "input": tool.arguments, "content": [{"type": "text", "text": tool.result}]}
            content.append({"type": "tool", "id": tool.id, "name": tool.name, "state": state})
        reply = self._call_fields(call) | {"agent": "build", "content": []}
        row_id = self.add(session, "assistant", reply)
        reply |= {"content": content, "tokens": _tokens(call), "time": {"created": call.start, "completed": self.now}}
        self.save("session_message", row_id, reply)
        self.next_seq(session)

    def log_undo(self, session, undone):
        self.database.executemany("DELETE FROM session_message WHERE id = ?", [record[:1] for record in undone])

    def log_compaction(self, session, call, summary):
        fields = {"status": "completed", "summary": summary, "tokens": _tokens(call)}
        self.add(session, "compaction", self._call_fields(call) | fields)

    def log_fork(self, origin, fork):
        fork.records = []
        self.log_start(fork, origin.id)
        for _, kind, data in origin.records:
            self.add(fork, kind, data)

    def add(self, session, kind, data):
        row_id = self.new_id("msg")
        session.records.append((row_id, kind, data))
        columns = {"session_id": session.id, "type": kind, "seq": self.next_seq(session)}
        self.save("session_message", row_id, data, time_created=data["time"]["created"], **columns)
        return row_id

    def _call_fields(self, call):
        return {"time": {"created": call.start}, "model": {"id": self.model, "providerID": "anthropic"}}
