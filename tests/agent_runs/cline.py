"""Cline CLI."""

import json

from tests.agent_runs.agent import PROJECT, Agent


class Cline(Agent):
    """A session's `records` are its messages."""

    name = "Cline"
    home_folder = ".cline/data/sessions"
    keeps_undone_calls = False
    logs_summariser = False
    saves_each_step = True

    def session_id(self):
        return f"{self.now}_{self.hex(5)}"

    def path(self, session, kind="messages"):
        name = f"agent_{session.id}" if session.parent else session.id
        return self.folder / session.root.id / ".".join(filter(None, [name, kind, "json"]))

    def log_start(self, session):
        if not session.parent:
            manifest = {"session_id": session.id, "started_at": self.stamp, "cwd": PROJECT, "enable_tools": True}
            self._write(self.path(session, ""), manifest)

    def log_prompt(self, session, text, mode="act"):
        sent = text if session.parent else f'<user_input mode="{mode}">{text}</user_input>'
        self.add(session, "user", [{"type": "text", "text": sent}])

    def log_reply(self, session, call, text, tool):
        content = [{"type": "text", "text": text}]
        if tool:
            content.append({"type": "tool_use", "id": tool.id, "name": tool.name, "input": tool.arguments})
        metrics = {"inputTokens": call.prompt, "outputTokens": call.output}
        metrics |= {"cacheReadTokens": call.read, "cacheWriteTokens": call.write}
        self.add(session, "assistant", content, modelInfo={"id": self.model, "provider": "anthropic"}, metrics=metrics)
        if tool:
            self.add(session, "user", [{"type": "tool_result", "tool_use_id": tool.id, "content": tool.result}])

    def log_undo(self, session, undone):
        self.save(session)

    def log_compaction(self, session, call, summary):
        message = {"role": "user", "content": summary, "metadata": {"kind": "compaction_summary"}}
        self._write_compaction(session, [message])

    def _write_compaction(self, session, messages):
        compaction = {
            "updated_at": self.stamp,
            "conversation_id": session.id,
            "source_message_count": len(session.records),
            "source_last_message_key": f"id:{session.records[-1]['id']}",
            "messages": messages,
        }
        self._write(self.path(session, "compaction"), compaction)

    def log_fork(self, origin, fork):
        self.log_start(fork)
        if (compaction := self.path(origin, "compaction")).exists():
            old = json.loads(compaction.read_text())
            self._write_compaction(fork, old["messages"] + fork.records[old["source_message_count"] :])
        self.save(fork)

    def add(self, session, role, content, **more):
        session.records.append({"id": f"msg_{self.hex(8)}", "role": role, "content": content, "ts": self.now} | more)
        if self.saves_each_step:
            self.save(session)

    def save(self, session):
        name = f"{session.parent.id}__agent_{session.id}" if session.parent else session.id
        envelope = {"updated_at": self.stamp, "agent": "subagent" if session.parent else "lead", "sessionId": name}
        origin = {"parentThreadId": session.parent and session.parent.id, "version": "3.0.76"}
        self._write(self.path(session), envelope | {"origin": origin, "messages": session.records})

    def _write(self, path, document):
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"version": 1} | document, indent=2), newline="\n")
