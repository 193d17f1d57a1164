import base64
import json
import random
import struct
import zlib

import pytest

from inspector.tracker.dialects.streams import assemble
from tests.record.replies import (
    CALL,
    COMPLETION,
    COMPLETION_EVENTS,
    ITEM,
    MESSAGE,
    MESSAGE_EVENTS,
    RESPONSE,
    RESPONSE_EVENTS,
    block_events,
    chunk,
    sse,
)


def frame(name, payload, kind="event"):
    fields = {f":{kind}-type": name, ":content-type": "application/json", ":message-type": kind}
    headers = b"".join(
        bytes([len(key)]) + key.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for key, value in fields.items()
    )
    body = json.dumps(payload | {"p": "abcd"}).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    start = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return start + struct.pack(">I", zlib.crc32(start))


def invoke_frames(events):
    return b"".join(frame("chunk", {"bytes": base64.b64encode(json.dumps(e).encode()).decode()}) for e in events)


def gemini(*parts, usage, **fields):
    candidate = {"content": {"role": "model", "parts": list(parts)}, **fields}
    return {"candidates": [candidate], "usageMetadata": usage, "responseId": "r1"}


THOUGHT, FUNCTION = {"text": "Hm", "thought": True}, {"functionCall": {"name": "read", "args": {}}}
GEMINI_USAGE = {"promptTokenCount": 4612, "cachedContentTokenCount": 3765}
GEMINI = gemini(THOUGHT, {"text": "Hello"}, FUNCTION, usage=GEMINI_USAGE, finishReason="STOP")
GEMINI_EVENTS = [
    gemini(THOUGHT, {"text": "Hel"}, usage={"promptTokenCount": 4000, "thoughtsTokenCount": 1}),
    gemini({"text": "lo"}, FUNCTION, usage=GEMINI_USAGE, finishReason="STOP"),
]
CONVERSE_CONTENT = [
    {"reasoningContent": {"reasoningText": {"text": "Hm", "signature": "c2ln"}}},
    {"text": "Hello"},
    {"toolUse": {"toolUseId": "t1", "name": "read", "input": {"path": "a.py"}}},
]
CONVERSE = {
    "output": {"message": {"role": "assistant", "content": CONVERSE_CONTENT}},
    "stopReason": "tool_use",
    "usage": {"inputTokens": 3, "cacheReadInputTokens": 2000},
}
CONVERSE_EVENTS = [
    ("messageStart", {"role": "assistant"}),
    ("contentBlockDelta", {"contentBlockIndex": 0, "delta": {"reasoningContent": {"text": "Hm"}}}),
    ("contentBlockDelta", {"contentBlockIndex": 0, "delta": {"reasoningContent": {"signature": "c2ln"}}}),
    ("contentBlockDelta", {"contentBlockIndex": 1, "delta": {"text": "Hel"}}),
    ("contentBlockDelta", {"contentBlockIndex": 1, "delta": {"text": "lo"}}),
    ("contentBlockStop", {"contentBlockIndex": 1}),
    ("contentBlockStart", {"contentBlockIndex": 2, "start": {"toolUse": {"toolUseId": "t1", "name": "read"}}}),
    ("contentBlockDelta", {"contentBlockIndex": 2, "delta": {"toolUse": {"input": '{"path":'}}}),
    ("contentBlockDelta", {"contentBlockIndex": 2, "delta": {"toolUse": {"input": '"a.py"}'}}}),
    ("messageStop", {"stopReason": "tool_use"}),
    ("metadata", {"usage": CONVERSE["usage"]}),
]
BODIES = {
    "plain": (json.dumps(MESSAGE, indent=1).encode(), MESSAGE),
    "messages": (sse(MESSAGE_EVENTS), MESSAGE),
    "bom and crlf": (b"\xef\xbb\xbf" + sse(MESSAGE_EVENTS).replace(b"\n", b"\r\n"), MESSAGE),
    "chat": (b": waiting\n\n" + sse(COMPLETION_EVENTS) + b"data: [DONE]\n\n", COMPLETION),
    "responses": (sse(RESPONSE_EVENTS), RESPONSE),
    "gemini": (sse(GEMINI_EVENTS), GEMINI),
    "gemini array": (json.dumps(GEMINI_EVENTS, indent=1).encode(), GEMINI),
    "converse": (b"".join(frame(*event) for event in CONVERSE_EVENTS), CONVERSE),
    "invoke claude": (invoke_frames(MESSAGE_EVENTS), MESSAGE),
    "invoke nova": (invoke_frames({name: event} for name, event in CONVERSE_EVENTS), CONVERSE),
}


@pytest.mark.parametrize("name", BODIES)
def test_a_body_gives_the_unstreamed_object(name):
    body, expected = BODIES[name]
    assert assemble(body) == expected


@pytest.mark.parametrize("name", BODIES)
def test_a_cut_or_damaged_body_still_gives_plain_json(name):
    body, chance = BODIES[name][0], random.Random(1)
    for _ in range(150):
        at = chance.randrange(len(body))
        for damaged in (body[:at], body[at:], body[:at] + chance.randbytes(1) + body[at + 1 :]):
            response = assemble(damaged)
            assert type(response) is dict
            assert json.loads(json.dumps(response)) == response


@pytest.mark.parametrize("events", [MESSAGE_EVENTS, COMPLETION_EVENTS, RESPONSE_EVENTS, GEMINI_EVENTS])
def test_a_misshapen_event_is_passed_over(events):
    for junk in (None, 7, "x", [1], {"a": 1}):
        for event in events:
            for name in event:
                assert assemble(sse([*events, event | {name: junk}])).keys() >= assemble(sse(events)).keys()


def test_a_cut_message_keeps_its_usage_and_text_so_far():
    message = assemble(sse(MESSAGE_EVENTS[:10])[:-9])
    assert message["usage"]["cache_read_input_tokens"] == 2000
    assert message["content"][1] == {"type": "text", "text": "Héllo"}
    assert message["stop_reason"] is None


def test_a_cut_response_keeps_its_text_so_far():
    assert assemble(sse(RESPONSE_EVENTS[:5]))["output"] == [ITEM]


def test_a_cut_array_keeps_its_whole_items():
    assert assemble(json.dumps(GEMINI_EVENTS).encode()[:-9]) == GEMINI_EVENTS[0]


def test_items_survive_an_empty_closing_output_and_missing_indexes():
    items = [{"type": f"response.output_item.{state}", "item": ITEM} for state in ("added", "done")]
    assert assemble(sse([*items, {"type": "response.completed", "response": RESPONSE | {"output": []}}])) == RESPONSE


def test_unnumbered_tool_calls_stay_apart():
    calls = [CALL, CALL | {"id": "call_2"}]
    completion = assemble(sse(chunk({"tool_calls": [call]}) for call in calls))
    assert completion["choices"][0]["message"]["tool_calls"] == calls


def test_citations_compaction_and_fallback_blocks():
    cite, fallback = {"type": "citations_delta", "citation": {"n": 1}}, {"type": "fallback", "to": {"model": "other"}}
    events = [
        MESSAGE_EVENTS[0],
        *block_events(0, {"type": "compaction", "content": None}, {"type": "compaction_delta", "content": "So far"}),
        *block_events(1, fallback),
        *block_events(2, {"type": "text", "text": "", "citations": None}, cite, cite),
        *block_events(3, {"type": "text", "text": "Half"})[:1],
        {"type": "content_block_stop", "index": 3, "incomplete": True},
    ]
    message = assemble(sse(events))
    assert message["model"] == "other"
    assert message["content"] == [
        {"type": "compaction", "content": "So far"},
        fallback,
        {"type": "text", "text": "", "citations": [{"n": 1}, {"n": 1}]},
    ]


@pytest.mark.parametrize(
    "body",
    [
        sse([MESSAGE_EVENTS[0], {"type": "error", "error": {"type": "busy", "message": "Later"}}]),
        sse([{"error": {"type": "busy", "message": "Later"}}]),
        frame("busy", {"message": "Later"}, kind="exception"),
    ],
)
def test_an_error_in_a_stream_is_kept(body):
    assert assemble(body)["error"] == {"type": "busy", "message": "Later"}


@pytest.mark.parametrize("body", [b"", b"<html>Bad gateway</html>", b"\0" * 64, b"[" * 100_000, b'{"id": "ms'])
def test_an_unreadable_body_is_empty(body):
    assert assemble(body) == {}
