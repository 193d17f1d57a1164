"""One reply in each API: the provider's own object, and the events that stream it."""

import json

MESSAGE = {
    "id": "msg_1",
    "type": "message",
    "role": "assistant",
    "model": "claude-sonnet-4-6",
    "content": [
        {"type": "thinking", "thinking": "Look first.", "signature": "c2ln"},
        {"type": "text", "text": "Héllo\u2028there"},
        {"type": "tool_use", "id": "toolu_1", "name": "read", "input": {"path": "a.py", "limit": 2}},
    ],
    "stop_reason": "tool_use",
    "stop_sequence": None,
    "diagnostics": {"cache_miss_reason": {"type": "tools_changed", "cache_missed_input_tokens": 70}},
    "context_management": {"applied_edits": []},
    "usage": {
        "input_tokens": 3,
        "cache_read_input_tokens": 2000,
        "cache_creation_input_tokens": 50,
        "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 50},
        "output_tokens": 9,
    },
}


def block_events(index, start, *deltas):
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


MESSAGE_EVENTS = [
    {
        "type": "message_start",
        "message": MESSAGE
        | {"content": [], "stop_reason": None, "context_management": None}
        | {"usage": MESSAGE["usage"] | {"output_tokens": 1}},
    },
    {"type": "ping"},
    *block_events(
        0,
        {"type": "thinking", "thinking": "", "signature": ""},
        {"type": "thinking_delta", "thinking": "Look "},
        {"type": "thinking_delta", "thinking": "first."},
        {"type": "signature_delta", "signature": "c2ln"},
    ),
    *block_events(
        1, {"type": "text", "text": ""}, *({"type": "text_delta", "text": text} for text in ("Héllo", "\u2028there"))
    ),
    *block_events(
        2,
        MESSAGE["content"][2] | {"input": {}},
        *({"type": "input_json_delta", "partial_json": text} for text in ("", '{"path": "a.', 'py", "limit": 2}')),
    ),
    {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use", "stop_sequence": None},
        "usage": {"input_tokens": 3, "cache_read_input_tokens": None, "output_tokens": 9},
        "context_management": {"applied_edits": []},
    },
    {"type": "message_stop"},
]

CALL = {"id": "call_1", "type": "function", "function": {"name": "read", "arguments": '{"path":"a.py"}'}}
COMPLETION = {
    "id": "chatcmpl-1",
    "object": "chat.completion",
    "created": 1,
    "model": "gpt-5.5",
    "choices": [
        {
            "index": 0,
            "finish_reason": "tool_calls",
            "message": {"role": "assistant", "content": "Hello", "tool_calls": [CALL]},
        }
    ],
    "usage": {"prompt_tokens": 2053, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 2048}},
    "timings": {"cache_n": 2048, "prompt_n": 5},
}


def chunk(delta, finish_reason=None):
    choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
    return COMPLETION | {"object": "chat.completion.chunk", "choices": choices, "usage": None, "timings": None}


COMPLETION_EVENTS = [
    chunk({"role": "assistant", "content": "Hel"}),
    chunk({"content": "lo"}),
    chunk({"content": None, "tool_calls": [CALL | {"index": 0, "function": {"name": "read", "arguments": '{"pa'}}]}),
    chunk({"tool_calls": [{"index": 0, "id": "", "function": {"arguments": 'th":"a.py"}'}}]}),
    chunk({}, "tool_calls"),
    COMPLETION | {"object": "chat.completion.chunk", "choices": []},
]

PART = {"type": "output_text", "text": "Hello", "annotations": []}
ITEM = {"id": "msg_1", "type": "message", "role": "assistant", "status": "completed", "content": [PART]}
RESPONSE = {
    "id": "resp_1",
    "object": "response",
    "status": "completed",
    "model": "gpt-5.5",
    "output": [ITEM],
    "usage": {"input_tokens": 2053, "output_tokens": 9, "input_tokens_details": {"cached_tokens": 2048}},
}
PLACE = {"output_index": 0, "content_index": 0}
RESPONSE_EVENTS = [
    {"type": "response.created", "response": RESPONSE | {"status": "in_progress", "output": [], "usage": None}},
    {"type": "response.output_item.added", "output_index": 0, "item": ITEM | {"content": []}},
    {"type": "response.content_part.added", **PLACE, "part": PART | {"text": ""}},
    {"type": "response.output_text.delta", **PLACE, "delta": "Hel"},
    {"type": "response.output_text.delta", **PLACE, "delta": "lo"},
    {"type": "response.output_item.done", "output_index": 0, "item": ITEM},
    {"type": "response.completed", "response": RESPONSE},
]


def sse(events):
    return "".join(
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event, ensure_ascii=False)}\n\n"
        for event in events
    ).encode()
