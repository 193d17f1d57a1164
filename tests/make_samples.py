"""Write the request logs and traces in sample_sessions/: python -m tests.make_samples"""

import json
import random
import re
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from tests import sample_traces
from tests.sample_providers import Anthropic, LocalServer, OpenAI
from tests.sample_shop import ANSWERS, PROMPTS, STEPS, SUMMARY, SYSTEM, TOOLS

FOLDER = Path(__file__).parent.parent / "sample_sessions"
NOTE = "Project note: messages to customers are one sentence long and never mention net prices."


def _id(prefix, name):
    return f"{prefix}_{sha256(name.encode()).hexdigest()[:16]}"


def _said(role, text):
    return {"role": role, "content": [{"type": "text", "text": text}]}


def _tool(name, description, parameters):
    kinds = {"offset": "integer", "limit": "integer", "timeout": "integer"}
    properties = {key: {"type": kinds.get(key, "string"), "description": text} for key, text in parameters.items()}
    schema = {"type": "object", "properties": properties, "required": list(parameters)[:1]}
    return {"name": name, "description": description, "input_schema": schema}


class Session:
    """An agent's loop. `ask` and `step` each send a request; the other methods change what the next one holds."""

    def __init__(self, name, provider, start):
        self.name, self.provider, self.lines = name, provider, []
        self.now = datetime.fromisoformat(f"2026-12-01T{start}+00:00").timestamp()
        self.tools = [_tool(name, *definition) for name, definition in TOOLS.items()]
        self.system, self.messages = SYSTEM, []
        self.before_each = None
        self._pauses, self._topic = random.Random(name), None

    @property
    def clock(self):
        return f"{datetime.fromtimestamp(self.now, UTC):%H:%M:%S}"

    def ask(self, topic):
        if self._topic:
            self.messages.append(_said("assistant", ANSWERS[self._topic]))
            self.now += 20
        self._topic = topic
        self.messages.append(_said("user", PROMPTS[topic]))
        self._continue()

    def step(self, *names):
        for name in names:
            text, tool, arguments, result = STEPS[name]
            reply, call = _said("assistant", text), _id("toolu", name)
            reply["content"].append({"type": "tool_use", "id": call, "name": tool, "input": arguments})
            block = {"type": "tool_result", "tool_use_id": call, "content": result}
            self.messages += reply, {"role": "user", "content": [block]}
            self._continue()

    def name_the_session(self):
        system = "Give this coding session a title of at most five words. Answer with the title alone."
        body = self.provider.body([], system, [_said("user", f"Title for: {PROMPTS[self._topic]}")])
        self._send(body | {"model": "claude-haiku-4-5", "max_tokens": 32})

    def delete(self, step):
        del self.messages[self._result_of(step) - 1 : self._result_of(step) + 1]

    def insert_note_after(self, step):
        self.messages.insert(self._result_of(step) + 1, _said("user", NOTE))

    def prune(self, step):
        self.messages[self._result_of(step)]["content"][0]["content"] = "[Old output removed. Run it again if needed.]"

    def compact(self):
        self.messages = [_said("user", SUMMARY)]

    def refresh_build_time(self):
        (tool,) = (tool for tool in self.tools if tool["name"] == "ci_status")
        tool["description"] = re.sub(r"\d\d:\d\d:\d\d", self.clock, tool["description"])

    def tell_the_time(self):
        self.system = SYSTEM.replace("\n\n", f"\n\nThe time is {self.clock} UTC.\n\n", 1)

    def _result_of(self, step):
        calls = [message["content"][0].get("tool_use_id") for message in self.messages]
        return calls.index(_id("toolu", step))

    def _continue(self):
        if self.before_each:
            self.before_each()
        self._send(self.provider.body(self.tools, self.system, self.messages))

    def _send(self, body):
        provider, number = self.provider, len(self.lines)
        response = {"status": 200, "id": _id("msg", f"{self.name} {number}"), "model": body["model"]}
        record = {
            "timestamp": f"2026-12-01T{self.clock}Z",
            "session": self.name,
            "url": provider.url,
            "request": body,
            "response": response | provider.answer(body, self.now),
        }
        self.lines.append(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n")
        self.now += self._pauses.randrange(4, 12)


def healthy(session):
    session.ask("bug")
    session.step("grep", "cart", "tests", "fail", "fix", "pass")
    session.ask("coupon")
    session.step("coupons")


def history_edits(session):
    session.ask("bug")
    session.step("grep", "cart", "tests", "orders")
    session.delete("tests")
    session.step("fail", "fix")
    session.insert_note_after("cart")
    session.step("pass")
    session.ask("coupon")
    session.prune("orders")
    session.step("coupons")
    session.compact()
    session.ask("invoice")
    session.step("invoice")


def unstable_tool(session):
    session.before_each = session.refresh_build_time
    session.ask("bug")
    session.step("grep", "cart", "tests", "fail", "fix", "pass")


def clock_in_system_prompt(session):
    session.before_each = session.tell_the_time
    session.ask("bug")
    session.step("grep", "cart", "tests", "fail", "fix")


def expiry(session):
    session.ask("bug")
    session.step("cart", "orders", "fix")
    session.now += 11 * 60
    session.ask("coupon")
    session.step("coupons")
    session.now += 42 * 60
    session.ask("build")
    session.step("build")


def pruning(session):
    session.ask("bug")
    session.step("grep", "cart", "tests", "orders", "fail")
    session.prune("tests")
    session.step("fix", "pass")


def prune_and_tool_change(session):
    session.ask("bug")
    session.step("grep", "cart")
    session.prune("grep")
    session.step("tests")
    session.refresh_build_time()
    session.step("fix")


def demo(session):
    session.ask("bug")
    session.name_the_session()
    session.step("grep", "cart", "tests", "orders")
    session.delete("tests")
    session.step("fail", "fix")
    session.insert_note_after("cart")
    session.step("pass")
    session.ask("coupon")
    session.step("coupons", "uses")
    session.prune("orders")
    session.step("minimum", "refuse")
    for step in ("again", "lint"):
        session.refresh_build_time()
        session.step(step)
    session.now += 38 * 60
    session.ask("build")
    session.step("build")
    session.compact()
    session.ask("invoice")
    session.step("invoice", "row")


STORIES = {
    "healthy": (healthy, Anthropic, "09:00:00"),
    "history-edits": (history_edits, Anthropic, "09:20:00"),
    "unstable-tool": (unstable_tool, Anthropic, "09:40:00"),
    "clock-in-system-prompt": (clock_in_system_prompt, Anthropic, "10:00:00"),
    "expiry": (expiry, Anthropic, "10:20:00"),
    "openai-chat": (pruning, OpenAI, "11:20:00"),
    "local-server": (pruning, LocalServer, "11:40:00"),
    "demo": (demo, Anthropic, "12:02:00"),
}


# Each file in traces/, with its writer and the provider that it calls.
TRACES = {
    "cassette.yaml": (sample_traces.cassette, Anthropic, "13:00:00"),
    "traffic.har": (sample_traces.har, OpenAI, "13:10:00"),
    "generations.json": (sample_traces.ai_sdk, Anthropic, "13:20:00"),
    "litellm.jsonl": (sample_traces.litellm, OpenAI, "13:30:00"),
    "openinference.otlp.jsonl": (sample_traces.openinference, Anthropic, "13:40:00"),
    "genai.otlp.jsonl": (sample_traces.genai, Anthropic, "13:50:00"),
    "langfuse.otlp.jsonl": (sample_traces.langfuse, OpenAI, "14:00:00"),
    "claude-trace.jsonl": (sample_traces.claude_trace, Anthropic, "14:10:00"),
    "claude-tap.jsonl": (sample_traces.claude_tap, Anthropic, "14:20:00"),
}


def sample(name):
    return _played(name, *STORIES[name])


def traced_calls(name):
    """The records of a request log of the calls in one of the traces."""
    _, provider, start = TRACES[name]
    return [json.loads(line) for line in _played(name, prune_and_tool_change, provider, start).splitlines()]


def trace(name):
    return TRACES[name][0](traced_calls(name))


def _played(name, story, provider, start):
    session = Session(name, provider(), start)
    story(session)
    return "".join(session.lines).encode()


if __name__ == "__main__":
    for story in STORIES:
        (FOLDER / f"{story}.jsonl").write_bytes(sample(story))
    for file_name in TRACES:
        (FOLDER / "traces" / file_name).write_bytes(trace(file_name))
