"""GitHub Copilot CLI."""

from tests.agent_runs.agent import PROJECT, Agent

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, cwd TEXT, summary TEXT);
    CREATE TABLE IF NOT EXISTS assistant_usage_events (id INTEGER PRIMARY KEY, session_id TEXT, agent_id TEXT,
        parent_tool_call_id TEXT, model TEXT, input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER,
        cache_write_tokens INTEGER, duration_ms INTEGER, initiator TEXT, reasoning_effort TEXT, created_at TEXT);
    CREATE INDEX IF NOT EXISTS usage_of_session ON assistant_usage_events (session_id, id);
"""


class CopilotCli(Agent):
    """A session's `records` are the events in its file, those of its subagents too."""

    name = "Copilot CLI"
    home_folder = ".copilot"
    logs_usage_events = True

    def __init__(self, folder, seed=0):
        super().__init__(folder, seed)
        self.connect(folder / "session-store.db", _SCHEMA)

    def path(self, session):
        return self.folder / "session-state" / session.root.id / "events.jsonl"

    def log_start(self, session):
        if session.parent:
            self.add(session, "subagent.started", agentDescription=session.title)
        else:
            self.insert("sessions", id=session.id, cwd=PROJECT, summary=session.title)
            self.add(session, "session.start", sessionId=session.id, copilotVersion="1.0.102", context={"cwd": PROJECT})
        self.add(session, "system.message", role="system", content="You are a coding agent in a terminal.")

    def log_prompt(self, session, text):
        sent = f"<current_datetime>{self.stamp}</current_datetime>\n\n{text}"
        self.add(session, "user.message", content=text, transformedContent=sent)

    def log_reply(self, session, call, text, tool, **more_usage):
        end, self.now = self.now, call.start
        self.add(session, "assistant.turn_start")
        self.now = end
        usage = self._store(session, call, "agent") | {"apiCallId": call.id, "modelProvider": "anthropic"}
        if self.logs_usage_events:
            accounting = {"accounting": {"sourceSessionId": session.id}}
            self.add(session, "session.usage_record", usage=usage | accounting | more_usage)
        requests = [{"toolCallId": tool.id, "name": tool.name, "arguments": tool.arguments}] if tool else []
        self.add(session, "assistant.message", messageId=self.uuid(), content=text, toolRequests=requests)
        if tool:
            self.add(session, "tool.execution_complete", toolCallId=tool.id, result={"content": tool.result})

    def log_undo(self, session, undone):
        shorter = self.path(session).with_suffix(".tmp")
        self.append(shorter, *session.records)
        shorter.replace(self.path(session))
        self.add(session, "session.info", infoType="rewind")

    def log_compaction(self, session, call, summary):
        self.add(session, "session.compaction_start")
        self.add(session, "model.model_call_success", modelCall={"api_id": call.id})
        usage = self._store(session, call, "compaction")
        self.add(
            session, "session.compaction_complete", success=True, summaryContent=summary, compactionTokensUsed=usage
        )

    def log_fork(self, origin, fork):
        self.insert("sessions", id=fork.id, cwd=PROJECT, summary=fork.title)
        fork.records[0]["data"]["sessionId"] = fork.id
        self.append(self.path(fork), *fork.records)

    def add(self, session, kind, **data):
        records = session.root.records
        event = {"type": kind, "data": data, "id": self.uuid(), "timestamp": self.stamp}
        event["parentId"] = records[-1]["id"] if records else None
        if session.parent:
            event["agentId"] = session.id
        records.append(event)
        self.append(self.path(session), event)

    def _store(self, session, call, initiator):
        duration = self.now - call.start
        self.insert(
            "assistant_usage_events",
            session_id=session.root.id,
            agent_id=session.parent and session.id,
            model=self.model,
            input_tokens=call.prompt,
            output_tokens=call.output,
            cache_read_tokens=call.read,
            cache_write_tokens=call.write,
            duration_ms=duration,
            initiator=initiator,
            created_at=self.stamp,
        )
        counts = {"inputTokens": call.prompt, "cacheReadTokens": call.read, "cacheWriteTokens": call.write}
        return counts | {"outputTokens": call.output, "model": self.model, "duration": duration}
