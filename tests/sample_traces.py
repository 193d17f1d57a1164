"""Write the records of a request log as each tracing tool would have. Every other reply is streamed."""

import json
import zlib
from datetime import UTC, datetime
from email.utils import formatdate
from urllib.parse import urlsplit

import yaml

from inspector.logs.base import times

KEY = "sk-sample-not-a-real-key"
SECONDS_A_CALL = 1


def _compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _lines(values):
    return "".join(_compact(value) + "\n" for value in values).encode()


def _document(value):
    return json.dumps(value, ensure_ascii=False, indent=2).encode() + b"\n"


def _iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


class Call:
    """One record of a request log."""

    def __init__(self, number, record):
        self.number, self.url, self.body = number, record["url"], record["request"]
        self.start = times.seconds(record["timestamp"])
        self.end = self.start + SECONDS_A_CALL
        self.reply = dict(record["response"])
        self.status = self.reply.pop("status", 200)
        self.is_streamed = number % 2 == 1
        self.is_messages = self.url.endswith("/messages")
        self.provider = "anthropic" if self.is_messages else "openai"

    @property
    def events(self):
        if self.is_messages:
            return [{"type": "message_start", "message": self.reply}, {"type": "message_stop"}]
        return [self.reply | {"object": "chat.completion.chunk", "choices": []}]

    @property
    def reply_text(self):
        streamed = "".join(f"data: {_compact(event)}\n\n" for event in self.events)
        return streamed if self.is_streamed else _compact(self.reply)

    @property
    def counts(self):
        """The whole prompt, what was read and what was written."""
        usage = self.reply["usage"]
        if not self.is_messages:
            return usage["prompt_tokens"], usage["prompt_tokens_details"]["cached_tokens"], None
        read, write = usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"]
        return usage["input_tokens"] + read + write, read, write


def _calls(records):
    return (Call(number, record) for number, record in enumerate(records))


def claude_trace(records):
    return _lines(
        {
            "request": {"timestamp": call.start, "method": "POST", "url": call.url, "body": call.body},
            "response": {"timestamp": call.end, "status_code": call.status, "body_raw": call.reply_text},
        }
        for call in _calls(records)
    )


def claude_tap(records):
    return _lines(
        {
            "timestamp": _iso(call.end),
            "duration_ms": SECONDS_A_CALL * 1000,
            "upstream_base_url": f"https://{urlsplit(call.url).netloc}",
            "request": {"method": "POST", "path": urlsplit(call.url).path, "headers": {}, "body": call.body},
            "response": {"status": call.status, "body": call.reply},
        }
        for call in _calls(records)
    )


def interactions(records):
    for call in _calls(records):
        headers = {"date": [formatdate(call.start, usegmt=True)]}
        reply = call.reply_text
        if not call.is_streamed:
            reply, headers["content-encoding"] = zlib.compress(reply.encode()), ["deflate"]
        yield {
            "request": {
                "body": _compact(call.body),
                "headers": {"x-api-key": [KEY]},
                "method": "POST",
                "uri": call.url,
            },
            "response": {"body": {"string": reply}, "headers": headers, "status": {"code": call.status}},
        }


def cassette_of(interactions):
    return yaml.dump({"interactions": list(interactions), "version": 1}, Dumper=yaml.CSafeDumper).encode()


def cassette(records):
    return cassette_of(interactions(records))


def har(records):
    entries = [
        {
            "startedDateTime": _iso(call.start),
            "request": {
                "method": "POST",
                "url": call.url,
                "headers": [{"name": "Authorization", "value": f"Bearer {KEY}"}],
                "postData": {"mimeType": "application/json", "text": _compact(call.body)},
            },
            "response": {"status": call.status, "content": {"text": call.reply_text}},
            "timings": {"send": 1, "wait": 400, "ssl": -1},
        }
        for call in _calls(records)
    ]
    return _document({"log": {"version": "1.2", "creator": {"name": "sample"}, "entries": entries}})


def ai_sdk(records):
    steps = [
        {
            "run_id": "run-1",
            "type": "stream" if call.is_streamed else "generate",
            "model_id": call.body["model"],
            "provider": "anthropic.messages" if call.is_messages else "openai.chat",
            "started_at": _iso(call.start),
            "output": "{}",
            "raw_request": _compact(call.body),
            "raw_response": _compact([{"type": "stream-start"}] if call.is_streamed else call.reply),
            "raw_chunks": _compact(call.events) if call.is_streamed else None,
        }
        for call in _calls(records)
    ]
    return _document({"runs": [{"id": "run-1"}], "steps": steps})


def litellm(records):
    """Of calls in chat form."""
    return _lines(
        {
            "id": call.reply.get("id"),
            "call_type": "acompletion",
            "status": "success",
            "custom_llm_provider": call.provider,
            "startTime": call.start,
            "completionStartTime": call.start + 0.4,
            "model": call.body["model"],
            "api_base": call.url.removesuffix("/chat/completions"),
            "messages": call.body["messages"],
            "response": call.reply,
            "model_parameters": {name: value for name, value in call.body.items() if name not in ("model", "messages")},
        }
        for call in _calls(records)
    )


def span(attributes, start, end=None, name=None, **more):
    def wrapped(value):
        if isinstance(value, int):
            return {"intValue": str(value)}
        return {"stringValue": value if isinstance(value, str) else _compact(value)}

    return {
        "spanId": name or f"{round(start * 1000):016x}",
        "startTimeUnixNano": str(round(start * 1e9)),
        "endTimeUnixNano": str(round((end or start + SECONDS_A_CALL) * 1e9)),
        "attributes": [{"key": key, "value": wrapped(value)} for key, value in attributes.items() if value is not None],
        **more,
    }


def batch(scope, *spans):
    return _lines([{"resourceSpans": [{"scopeSpans": [{"scope": {"name": scope}, "spans": spans}]}]}])


def _batches(scope, attributes_of, records):
    spans = [span(attributes_of(call), call.start) for call in _calls(records)]
    return b"".join(batch(scope, *spans[start : start + 2]) for start in range(0, len(spans), 2))


def openinference_attributes(call):
    return {
        "openinference.span.kind": "LLM",
        "llm.provider": call.provider,
        "input.value": call.body,
        "output.value": call.reply,
    }


def genai_attributes(call):
    """Of a call in the Messages form."""

    def part(block):
        if block["type"] == "tool_use":
            return {"type": "tool_call", "id": block["id"], "name": block["name"], "arguments": block["input"]}
        if block["type"] == "tool_result":
            return {"type": "tool_call_response", "id": block["tool_use_id"], "response": block["content"]}
        return {"type": "text", "content": block.get("text", "")}

    def parts(content):
        return [{"type": "text", "content": content}] if isinstance(content, str) else list(map(part, content))

    prompt, read, write = call.counts
    tools = [{name: tool[name] for name in tool if name != "cache_control"} for tool in call.body.get("tools", ())]
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": call.provider,
        "gen_ai.request.model": call.body["model"],
        "gen_ai.tool.definitions": tools,
        "gen_ai.system_instructions": parts(call.body.get("system", [])),
        "gen_ai.input.messages": [
            {"role": each["role"], "parts": parts(each["content"])} for each in call.body["messages"]
        ],
        "gen_ai.response.id": call.reply.get("id"),
        "gen_ai.usage.input_tokens": prompt,
        "gen_ai.usage.cache_read.input_tokens": read,
        "gen_ai.usage.cache_creation.input_tokens": write,
    }


def langfuse_attributes(call):
    """Of a call in chat form."""
    return {
        "langfuse.observation.type": "generation",
        "langfuse.observation.model.name": call.body["model"],
        "langfuse.observation.input": {"tools": call.body.get("tools"), "messages": call.body["messages"]},
        "langfuse.observation.usage_details": call.reply["usage"],
    }


def openinference(records):
    return _batches("openinference.instrumentation.anthropic", openinference_attributes, records)


def genai(records):
    return _batches("opentelemetry.instrumentation.anthropic", genai_attributes, records)


def langfuse(records):
    return _batches("langfuse-sdk", langfuse_attributes, records)
