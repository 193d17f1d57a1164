"""Gemini CLI, as of release 0.72."""

from tests.agent_runs.agent import PROJECT, PRUNED, Agent


def result_part(tool, output=None):
    return {"functionResponse": {"id": tool.id, "name": tool.name, "response": {"output": output or tool.result}}}


class GeminiCli(Agent):
    """A session's `records` are its current messages."""

    name = "Gemini CLI"
    home_folder = ".gemini"
    model = "gemini-2.5-pro"
    logs_summariser = False
    prunes = True

    def path(self, session):
        chats = self.folder / "tmp" / "shop" / "chats"
        if session.parent:
            return chats / session.parent.id / f"{session.id}.jsonl"
        return chats / f"session-{session.id[:8]}.jsonl"

    def log_start(self, session):
        kind = "subagent" if session.parent else "main"
        header = {"sessionId": session.id, "projectHash": "5f" * 32, "startTime": self.stamp, "kind": kind}
        self.append(self.path(session), header)
        (self.folder / "tmp" / "shop" / ".project_root").write_text(PROJECT)

    def log_prompt(self, session, text):
        self.add(session, "user", content=[{"text": text}])

    def log_reply(self, session, call, text, tool):
        tokens = {"input": call.prompt, "cached": call.read, "output": call.output - 1, "thoughts": 1}
        reply = self.add(session, "gemini", content=text, tokens=tokens, model=self.model)
        if tool:
            reply["toolCalls"] = [{"id": tool.id, "name": tool.name, "args": tool.arguments}]
            self.append(self.path(session), reply)
            reply["toolCalls"][0]["result"] = [result_part(tool)]
            self.append(self.path(session), reply)
            self.log_result(session, tool)

    def log_result(self, session, tool):
        self.add(session, "user", content=[result_part(tool)])

    def log_undo(self, session, undone):
        self.append(self.path(session), {"$rewindTo": undone[0]["id"]})

    def log_prune(self, session, tool):
        message = next(each for each in session.records if each["content"] == [result_part(tool)])
        message["content"] = [result_part(tool, PRUNED)]
        self.append(self.path(session), {"$patch": {"updates": [{"id": message["id"], "content": message["content"]}]}})

    def log_compaction(self, session, call, summary):
        old, session.records = session.records, []
        self.append(self.path(session), {"$set": {"sessionId": session.id}})
        self.add(session, "user", content=[{"text": f"<state_snapshot>{summary}</state_snapshot>"}])
        self.add(session, "gemini", content=[{"text": "Understood."}])
        self.append(self.path(session), {"$patch": {"removeIds": [each["id"] for each in old]}})
        self.add(session, "info", content="")

    def log_fork(self, origin, fork):
        """As `--session-file` does."""
        self.log_start(fork)
        notice = {"id": "import", "type": "info", "content": f"Imported session from {self.path(origin).name}"}
        self.append(self.path(fork), notice, *(each for each in fork.records if each["type"] != "info"))

    def add(self, session, kind, **fields):
        message = {"id": self.uuid(), "timestamp": self.stamp, "type": kind} | fields
        session.records.append(message)
        self.append(self.path(session), message)
        return message
