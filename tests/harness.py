"""A small agent that really carries policies out, on messages of known sizes, and sends them through a `Tracker`."""

import random
from itertools import count
from typing import NamedTuple

from inspector.tracker import Tracker
from tests.builders import START

CLAUDE, GPT, LOCAL = "claude-sonnet-4-6", "gpt-5", "my-own-model"
HEAD_TOKENS = 3000
OUTPUT_USD = {CLAUDE: 15e-6, GPT: 10e-6}
_names = count()


class Piece(NamedTuple):
    kind: str  # user, reply, call or result
    tokens: int
    name: str
    call: str = ""

    @property
    def role(self):
        return "assistant" if self.kind in ("reply", "call") else "user"

    @property
    def text(self):
        """Of a length that makes its segment four bytes a token."""
        size = 4 * self.tokens - 16
        if self.kind == "call":
            size -= len(f'read {self.call}{{"p":""}}')
        elif self.kind == "result":
            size = (size - len(self.call)) * 4 // 5
        return self.name.ljust(size, ".")


def piece(kind, tokens, call=""):
    return Piece(kind, tokens, f"{next(_names):x}"[::-1], call)


class Turn(NamedTuple):
    pause: float
    new: list
    undo: int = 0
    """The agent first takes back this many turns."""


def turns(seed, number=45, pauses=(400, 900, 5000), undoing=False):
    rng, made = random.Random(seed), [Turn(0, [piece("user", 200)])]
    for n in range(1, number):
        reply = piece("reply", rng.randint(20, 200))
        if rng.random() < 0.2:
            undo = rng.choice([0, 1, 3]) if undoing and n > 8 and not any(turn.undo for turn in made[-4:]) else 0
            made.append(Turn(rng.choice([20, 60, *pauses]), [reply, piece("user", rng.randint(20, 90))], undo))
        else:
            call, size = f"c{n:04}", rng.choice([rng.randint(15, 300), rng.randint(300, 4000)])
            made.append(Turn(rng.randint(3, 50), [reply, piece("call", 30, call), piece("result", size, call)]))
    return made


def size(history):
    return HEAD_TOKENS + sum(each.tokens for each in history)


def body(model, history, ttl):
    system = "s" * (4 * HEAD_TOKENS - 16)
    messages = []
    if model != CLAUDE:
        for each in history:
            if each.kind == "call":
                function = {"name": "read", "arguments": f'{{"p":"{each.text}"}}'}
                messages[-1]["tool_calls"] = [{"id": each.call, "type": "function", "function": function}]
            elif each.kind == "result":
                messages.append({"role": "tool", "tool_call_id": each.call, "content": each.text})
            else:
                messages.append({"role": each.role, "content": each.text})
        return {"model": model, "messages": [{"role": "system", "content": system}, *messages]}
    for each in history:
        block = {"type": "text", "text": each.text}
        if each.kind == "call":
            block = {"type": "tool_use", "id": each.call, "name": "read", "input": {"p": each.text}}
        elif each.kind == "result":
            block = {"type": "tool_result", "tool_use_id": each.call, "content": each.text}
        if not messages or messages[-1]["role"] != each.role:
            messages.append({"role": each.role, "content": []})
        messages[-1]["content"].append(block)
    mark = {"cache_control": {"type": "ephemeral", "ttl": ttl}}
    messages[-1]["content"][-1] |= mark
    return {"model": model, "system": [{"type": "text", "text": system, **mark}], "messages": messages}


class Harness:
    """`verdicts` are of the conversation's own requests, and `extra_usd` is for summaries and keep-alives."""

    def __init__(self, model, script, ttl="5m", keepalive=0, **terms):
        self.model, self.ttl, self.keepalive, self.terms = model, ttl, keepalive, terms
        self.lifetime = {CLAUDE: 3600 if ttl == "1h" else 300, GPT: 1800}.get(model, float("inf"))
        self.tracker, self.verdicts = Tracker(), []
        self.extra_usd = self.extra_computed = 0
        self.history, self.now = [], START
        for index, turn in enumerate(script):
            idle = turn.pause - self.ping(turn.pause)
            self.now += turn.pause
            undone = {each.name for earlier in script[index - turn.undo : index] for each in earlier.new}
            self.history = [each for each in self.history if each.name.strip("!") not in undone]
            self.history += map(self.capped, turn.new)
            if idle > self.lifetime or not terms.get("cold"):
                self.prune()
                self.slide()
                self.compact()
            reply = script[index + 1].new[:-1] if script[index + 1 :] else []
            self.verdicts.append(self.send(self.now, sum(each.tokens for each in reply)))
        self.ping(float("inf"))

    @property
    def usd(self):
        return self.extra_usd + sum(verdict.cost_usd for verdict in self.verdicts)

    def send(self, time, output=0, pending=False):
        """Usage has no cache counts, so the cache model's prediction stands in."""
        names = ("input_tokens", "output_tokens") if self.model == CLAUDE else ("prompt_tokens", "completion_tokens")
        response = {"usage": dict(zip(names, (size(self.history), output), strict=True))}
        url = "http://localhost:8080/v1/chat/completions" if self.model == LOCAL else ""
        request = body(self.model, self.history, self.ttl)
        return self.tracker.track(request, response, time=time, url=url, session="s", pending=pending)

    def ping(self, pause):
        """Returns how far into the pause the last one came."""
        last = 0
        for _ in range(self.keepalive):
            if last + self.lifetime - 30 <= pause:
                last += self.lifetime - 30
                self.extra_usd += self.send(self.now + last).cost_usd
        return last

    def capped(self, each):
        cap = self.terms.get("cap", each.tokens)
        return each._replace(tokens=min(each.tokens, cap)) if each.kind == "result" else each

    def prune(self):
        results = [each for each in self.history if each.kind == "result"]
        old = [each for each in results[: max(len(results) - self.terms.get("prune", 1e9), 0)] if each.tokens > 10]
        if sum(each.tokens - 10 for each in old) >= self.terms.get("batch", 0):
            stubs = {each: each._replace(tokens=10, name=f"!{each.name}") for each in old}
            self.history = [stubs.get(each, each) for each in self.history]

    def slide(self):
        if size(self.history) > self.terms.get("window", 1e9):
            while size(self.history) > self.terms["window"] - self.terms.get("batch", 0):
                replies = [index for index, each in enumerate(self.history) if each.kind == "reply"]
                del self.history[replies[0] : replies[1]]

    def compact(self):
        if size(self.history) > self.terms.get("compact", 1e9):
            served, summary = self.send(self.now, pending=True).served, self.terms["summary"]
            self.extra_computed += size(self.history) - served.read
            if rates := served.route.prices.rates(self.now, size(self.history)):
                self.extra_usd += rates.cost(size(self.history), served.read, 0, 0) + summary * OUTPUT_USD[self.model]
            self.history = [piece("user", summary)._replace(name=f"Summary of turns so far, {next(_names)}")]
