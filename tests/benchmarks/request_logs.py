"""Request logs: an agent's ordinary work, and shapes that are hard on a reader. Each generator is endless."""

import json
from itertools import count

from orjson import Fragment, dumps

from tests.builders import ANTHROPIC, MARK, START, usage

OPENAI = "https://api.openai.com/v1/chat/completions"
_SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
_EDITS = ("delete", "prune", "rewind", "system", "tool")
_TOKEN_BYTES = 4


class Agent:
    """One conversation in the Messages dialect. A turn is a tool call and its result, encoded once."""

    url = ANTHROPIC

    def __init__(self, text, tools=40, system=12_000, encode=dumps):
        self.text, self.encode = text, encode
        self.tools = [self.tool(f"tool_{number}") for number in range(tools)]
        self.system, self.note = text.exactly(system), ""
        self.turns, self.cached = [], 0
        self.open("")

    def open(self, words):
        self.opening = self.piece({"role": "user", "content": words + self.text.about(400)})

    def piece(self, value):
        return Fragment(self.encode(value))

    def tool(self, name):
        return self.piece({"name": name, "description": self.text.exactly(1200), "input_schema": _SCHEMA})

    def messages(self, call, words, output):
        use = {"type": "tool_use", "id": call, "name": "tool_0", "input": {"path": f"{call}.py"}}
        result = {"type": "tool_result", "tool_use_id": call, "content": output}
        return {"role": "assistant", "content": [{"type": "text", "text": words}, use]}, {"role": "user", "content": [result]}  # fmt: skip

    def turn(self, output=None, call=None):
        call = call or self.text.name("call_")
        return call, [*map(self.piece, self.messages(call, f"Reading {call}.", output or self.text.about(1100)))]

    def history(self):
        return [self.opening, *(message for _, messages in self.turns for message in messages)]

    def body(self):
        system = [{"type": "text", "text": self.system + self.note, "cache_control": MARK}]
        head = {"model": "claude-sonnet-4-6", "cache_control": MARK, "tools": self.tools, "system": system}
        return head | {"messages": self.history()}

    def response(self, prompt, read):
        return usage(read, prompt - read - 3)

    def edit(self, kind):
        at = self.text.random.randrange(len(self.turns) - 1)
        if kind == "delete":
            del self.turns[at]
        elif kind == "prune":
            self.turns[at] = self.turn("[pruned]", self.turns[at][0])
        elif kind == "rewind":
            del self.turns[-2:]
        elif kind == "system":
            self.note = f"\nBuild {self.text.name()}"
        else:
            self.tools[-1] = self.tool("status")
        self.cached = 0

    def compact(self):
        self.open("Summary of the work so far: ")
        self.turns, self.cached = self.turns[-2:], 0

    def send(self, number):
        body = dumps(self.body())
        prompt = len(body) // _TOKEN_BYTES
        response, self.cached = self.response(prompt, min(self.cached, prompt - 3)), prompt - 3
        return line(number, self.url, Fragment(body), response)


class ChatAgent(Agent):
    url = OPENAI

    def tool(self, name):
        function = {"name": name, "description": self.text.exactly(1200), "parameters": _SCHEMA}
        return self.piece({"type": "function", "function": function})

    def messages(self, call, words, output):
        use = {"id": call, "type": "function", "function": {"name": "tool_0", "arguments": f'{{"path": "{call}.py"}}'}}
        return {"role": "assistant", "content": words, "tool_calls": [use]}, {"role": "tool", "tool_call_id": call, "content": output}  # fmt: skip

    def body(self):
        system = self.piece({"role": "system", "content": self.system + self.note})
        return {"model": "gpt-5", "tools": self.tools, "messages": [system, *self.history()]}

    def response(self, prompt, read):
        return {"usage": {"prompt_tokens": prompt, "prompt_tokens_details": {"cached_tokens": read // 128 * 128}}}


def line(number, url, body, response):
    return dumps({"timestamp": START + 3 * number, "url": url, "request": body, "response": response}) + b"\n"


def side_call(text, number):
    body = {"model": "claude-haiku-4-5", "messages": [{"role": "user", "content": text.about(300)}]}
    return line(number, ANTHROPIC, body, usage(0, 0, 90))


def ordinary(text, kind=Agent, edits=0.03, longest=250, disturb=lambda agent, number: None, **options):
    """Three conversations with no ids, in turn with side calls. Each is compacted at `longest` turns."""
    agents = [kind(text, **options) for _ in range(3)]
    for number in count():
        if text.random.random() < 0.03:
            yield side_call(text, number)
            continue
        (agent,) = text.random.choices(agents, (6, 2, 1))
        if len(agent.turns) >= longest:
            agent.compact()
        elif len(agent.turns) > 8 and text.random.random() < edits:
            agent.edit(text.random.choice(_EDITS))
        disturb(agent, number)
        agent.turns.append(agent.turn())
        yield agent.send(number)


def chat(text):
    return ordinary(text, ChatAgent)


def escaped(text):
    return ordinary(text, encode=lambda value: json.dumps(value, sort_keys=True))


def many_edits(text):
    return ordinary(text, edits=0.4)


def clock(text, kind=Agent):
    def tick(agent, number):
        agent.note, agent.cached = f"\nIt is {number // 3600 % 24}:{number // 60 % 60:02}:{number % 60:02}.", 0

    return ordinary(text, kind, disturb=tick)


def sliding_window(text, turns=60, **options):
    def slide(agent, number):
        if len(agent.turns) >= turns:
            del agent.turns[0]
            agent.cached = 0

    return ordinary(text, disturb=slide, **options)


def lone_surrogates(text):
    """As JavaScript writes a string that was cut inside an emoji."""
    return (each.replace(b'"content":"', b'"content":"\\ud83d', 1) for each in ordinary(text))


def side_calls(text):
    return (side_call(text, number) for number in count())


def huge_lines(text):
    agent = Agent(text)
    agent.turns.append(agent.turn(text.exactly(30_000) * 950))
    for number in count():
        agent.turns.append(agent.turn())
        yield agent.send(number)


def chat_server(text, clock=False, open_at_once=200, turns=4):
    """Many short conversations with one system prompt, interleaved, and no ids."""
    instructions = text.exactly(4000)
    chats = [[] for _ in range(open_at_once)]
    for number in count():
        index = text.random.randrange(open_at_once)
        messages = chats[index]
        if messages:
            messages.append({"role": "assistant", "content": text.about(600)})
        messages.append({"role": "user", "content": f"{text.name()} {text.about(200)}"})
        now = f"It is {number // 3600 % 24:02}:{number // 60 % 60:02}:{number % 60:02}.\n" if clock else ""
        system = [{"type": "text", "text": now + instructions, "cache_control": MARK}]
        body = dumps({"model": "claude-sonnet-4-6", "cache_control": MARK, "system": system, "messages": messages})
        prompt = len(body) // _TOKEN_BYTES
        earlier = len(dumps(messages[-2:])) // _TOKEN_BYTES
        read = 0 if clock else prompt - earlier
        yield line(number / 10, ANTHROPIC, Fragment(body), usage(read, prompt - read - 3))
        if len(messages) >= 2 * turns - 1:
            chats[index] = []


def chat_server_with_clock(text):
    return chat_server(text, clock=True)
