"""Qwen Code."""

from tests.agent_runs.agent import PROJECT, Agent
from tests.agent_runs.gemini_cli import result_part


class QwenCode(Agent):
    """A session's `records` are those of its current branch."""

    name = "Qwen Code"
    home_folder = ".qwen"
    model = "qwen3-coder-plus"

    def path(self, session):
        project = self.folder / "projects" / "-code-shop"
        if session.parent:
            return project / "subagents" / session.parent.id / f"agent-{session.id}.jsonl"
        return project / "chats" / f"{session.id}.jsonl"

    def log_start(self, session):
        """The file begins with the first prompt."""

    def log_prompt(self, session, text):
        self.add(session, "user", message={"role": "user", "parts": [{"text": text}]})

    def log_reply(self, session, call, text, tool):
        if session.parent:
            subagent = {"subagent_id": session.id, "subagent_task_name": session.title}
            self.report(session.parent, call, f"{session.parent.id}#{session.id}#1", **subagent)
        else:
            self.report(session, call, f"{session.id}########1")
        parts = [{"text": text}]
        if tool:
            parts.append({"functionCall": {"id": tool.id, "name": tool.name, "args": tool.arguments}})
        usage = {"promptTokenCount": call.prompt, "cachedContentTokenCount": call.read}
        self.add(session, "assistant", model=self.model, message={"role": "model", "parts": parts}, usageMetadata=usage)
        if tool:
            self.tick()
            self.add(session, "tool_result", message={"role": "user", "parts": [result_part(tool)]})

    def log_undo(self, session, undone):
        self.add(session, "system", subtype="rewind", systemPayload={"truncatedCount": len(undone)})

    def log_compaction(self, session, call, summary):
        self.report(session, call, f"compress-{self.now}")
        history = [{"role": "user", "parts": [{"text": f"<state_snapshot>{summary}</state_snapshot>"}]}]
        self.add(session, "system", subtype="chat_compression", systemPayload={"compressedHistory": history})

    def log_fork(self, origin, fork):
        for record in fork.records:
            record |= {"sessionId": fork.id, "forkedFrom": {"sessionId": origin.id, "messageUuid": record["uuid"]}}
        self.append(self.path(fork), *fork.records)

    def report(self, session, call, prompt_id, **more):
        event = {
            "event.name": "qwen-code.api_response",
            "response_id": call.id,
            "model": self.model,
            "duration_ms": self.now - call.start,
            "input_token_count": call.prompt,
            "cached_content_token_count": call.read,
            "output_token_count": call.output,
            "prompt_id": prompt_id,
            "auth_type": "qwen-oauth",
        }
        self.add(session, "system", subtype="ui_telemetry", systemPayload={"uiEvent": event | more})

    def add(self, session, kind, **fields):
        parent = session.records[-1]["uuid"] if session.records else None
        record = {"uuid": self.uuid(), "parentUuid": parent, "sessionId": session.root.id, "timestamp": self.stamp}
        record |= {"type": kind, "cwd": PROJECT, "version": "0.24.4"} | fields
        if session.parent:
            record["agentId"] = session.id
        session.records.append(record)
        self.append(self.path(session), record)
