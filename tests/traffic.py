"""One conversation as each API spells it, for tests of what must hold on every cache."""

from inspector.tracker import Tracker
from tests.builders import ANTHROPIC, MARK, START, prose

URLS = {
    "messages": ANTHROPIC,
    "chat": "https://api.openai.com/v1/chat/completions",
    "responses": "https://api.openai.com/v1/responses",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-flash:generateContent",
    "converse": "https://bedrock-runtime.us-east-1.amazonaws.com/model/anthropic.claude-sonnet-4-6/converse",
    "local": "http://localhost:8080/v1/chat/completions",
}
APIS = list(URLS)
RULES = prose("rules", 6000)
_SCHEMA = {"type": "object", "properties": {}}
_POINT = {"cachePoint": {"type": "default"}}


def request(api, texts, system=RULES, tools=("read", "grep")):
    """`texts` are the user's and the assistant's in turn. Where it takes markers, system and last block have one."""
    turns = [("assistant" if index % 2 else "user", text) for index, text in enumerate(texts)]
    described = [{"name": name, "description": prose(name, 200)} for name in tools]
    if api == "messages":
        return {
            "model": "claude-sonnet-4-6",
            "cache_control": MARK,
            "tools": [tool | {"input_schema": _SCHEMA} for tool in described],
            "system": [{"type": "text", "text": system, "cache_control": MARK}],
            "messages": [{"role": role, "content": text} for role, text in turns],
        }
    if api == "converse":
        messages = [{"role": role, "content": [{"text": text}]} for role, text in turns]
        messages[-1]["content"].append(_POINT)
        specs = [{"toolSpec": tool | {"inputSchema": {"json": _SCHEMA}}} for tool in described]
        return {"toolConfig": {"tools": specs}, "system": [{"text": system}, _POINT], "messages": messages}
    if api == "gemini":
        return {
            "tools": [{"functionDeclarations": described}] if tools else [],
            "systemInstruction": {"parts": [{"text": system}]},
            "contents": [
                {"role": role.replace("assistant", "model"), "parts": [{"text": text}]} for role, text in turns
            ],
        }
    messages = [{"role": role, "content": text} for role, text in turns]
    if api == "responses":
        functions = [{"type": "function"} | tool for tool in described]
        return {"model": "gpt-5.2", "tools": functions, "instructions": system, "input": messages}
    return {
        "model": "gpt-4.1" if api == "chat" else "qwen3-30b",
        "tools": [{"type": "function", "function": tool} for tool in described],
        "messages": [{"role": "system", "content": system}, *messages],
    }


def reply(api, text):
    """A response that has a reply and no usage."""
    if api == "messages":
        return {"content": [{"type": "text", "text": text}]}
    if api == "converse":
        return {"output": {"message": {"role": "assistant", "content": [{"text": text}]}}}
    if api == "gemini":
        return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]}
    if api == "responses":
        return {
            "output": [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}]
        }
    return {"choices": [{"message": {"role": "assistant", "content": text}}]}


def verdicts(api, steps, every=10, tracker=None):
    """A step is a body, or a body and its response."""
    tracker = tracker or Tracker()
    pairs = [step if isinstance(step, tuple) else (step, None) for step in steps]
    return [tracker.track(*pair, url=URLS[api], time=START + index * every) for index, pair in enumerate(pairs)]


def turns(count, tokens=300, name="turn"):
    return [prose(f"{name} number {index} begins", tokens) for index in range(count)]
