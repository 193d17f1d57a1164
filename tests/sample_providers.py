"""Simulated providers for the sample sessions. They share no code with the tracker, so they can check it."""

import json
from itertools import accumulate

from rapidfuzz.distance import Prefix


def _text(block):
    if "input_schema" in block:
        return json.dumps({key: value for key, value in block.items() if key != "cache_control"})
    return block.get("text") or block.get("content") or f"{block['name']} {block['id']} {json.dumps(block['input'])}"


class Anthropic:
    """Entries are written at markers, found within 20 blocks of one, and live five minutes from their last use."""

    url, model = "https://api.anthropic.com/v1/messages", "claude-opus-4-8"

    def __init__(self):
        self._used = {}

    def body(self, tools, system, messages):
        body = {"model": self.model, "max_tokens": 8192, "tools": tools, "system": [{"type": "text", "text": system}]}
        body = json.loads(json.dumps(body | {"messages": messages}))
        for block in (*body["tools"][-1:], body["system"][-1], body["messages"][-1]["content"][-1]):
            block["cache_control"] = {"type": "ephemeral"}
        return body

    def answer(self, body, now):
        blocks = [*body["tools"], *body["system"], *(block for each in body["messages"] for block in each["content"])]
        prefixes = list(accumulate((_text(block),) for block in blocks))
        ends = list(accumulate(len(_text(block)) * 2 // 5 + 7 for block in blocks))
        marked = [i for i, block in enumerate(blocks) if "cache_control" in block and ends[i] >= 1024]
        reachable = [i for marker in marked for i in range(max(marker - 19, 0), marker + 1)]
        hits = [i for i in reachable if now - self._used.get(prefixes[i], -1e9) <= 300]
        read = ends[max(hits)] if hits else 0
        self._used.update((prefixes[i], now) for i in [*marked, *sorted(hits)[-1:]])
        write = ends[marked[-1]] - read if marked else 0
        counts = {"cache_creation_input_tokens": write, "cache_read_input_tokens": read}
        return {"usage": {"input_tokens": ends[-1] + 3 - read - write, **counts}}


class OpenAI:
    """The longest prefix of an earlier prompt is read, in steps of 128 tokens from 1,024."""

    url, model, characters_per_token = "https://api.openai.com/v1/chat/completions", "gpt-5.4", 4

    def __init__(self):
        self._prompts = []

    def body(self, tools, system, messages):
        functions = [
            {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
            for tool in tools
        ]
        return {
            "model": self.model,
            "tools": [{"type": "function", "function": function} for function in functions],
            "messages": [{"role": "system", "content": system}, *map(_chat_message, messages)],
        }

    def answer(self, body, now):
        prompt, shared = self._measure([*body["tools"], *body["messages"]])
        cached = shared // 128 * 128 if shared >= 1024 else 0
        return {"usage": {"prompt_tokens": prompt, "prompt_tokens_details": {"cached_tokens": cached}}}

    def _measure(self, pieces):
        prompt = "".join(
            piece.get("content") or "" if piece.get("role") == "tool" else _flat(piece) for piece in pieces
        )
        shared = max((Prefix.similarity(prompt, earlier) for earlier in self._prompts), default=0)
        self._prompts.append(prompt)
        return int(len(prompt) / self.characters_per_token), int(shared / self.characters_per_token)


class LocalServer(OpenAI):
    """One slot that holds the last prompt, with the system prompt rendered before the tools."""

    url, model, characters_per_token = "http://localhost:8080/v1/chat/completions", "qwen3-coder-30b", 3.7

    def answer(self, body, now):
        del self._prompts[:-1]
        prompt, shared = self._measure([body["messages"][0], *body["tools"], *body["messages"][1:]])
        timings = {"cache_n": shared, "prompt_n": prompt - shared, "prompt_ms": round(40 + (prompt - shared) * 3.1, 1)}
        return {"usage": {"prompt_tokens": prompt}, "timings": timings}


def _flat(piece):
    return json.dumps(piece, ensure_ascii=False).replace("\\n", "\n")


def _chat_message(message):
    first, last = message["content"][0], message["content"][-1]
    if first["type"] == "tool_result":
        return {"role": "tool", "tool_call_id": first["tool_use_id"].replace("toolu", "call"), "content": _text(first)}
    chat = {"role": message["role"], "content": first["text"]}
    if last["type"] == "tool_use":
        function = {"name": last["name"], "arguments": json.dumps(last["input"])}
        chat["tool_calls"] = [{"id": last["id"].replace("toolu", "call"), "type": "function", "function": function}]
    return chat
