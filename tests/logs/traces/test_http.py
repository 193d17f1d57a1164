"""Cassettes and HTTP archives."""

import base64
import gzip
import json

import brotli
import pytest

from inspector.logs import NotALog, load_text
from inspector.logs.containers.files import zstd
from tests import sample_traces
from tests.builders import ANTHROPIC, body
from tests.make_samples import traced_calls
from tests.record import replies
from tests.sample_traces import cassette_of
from tests.watch.logs import run, save

REPLY = json.dumps(replies.MESSAGE)
HELLO = [{"role": "user", "content": "Hello"}]


def interaction(sent=None, uri=ANTHROPIC, method="POST", **response):
    text = json.dumps(sent or body("a"))
    return {
        "request": {"body": text, "method": method, "uri": uri},
        "response": response or {"body": {"string": REPLY}},
    }


def packed(data, coding):
    return {"body": {"string": data}, "headers": {"Content-Encoding": [coding]}}


RESPONSES = {
    "gzip": packed(gzip.compress(REPLY.encode()), "gzip"),
    "brotli": packed(brotli.compress(REPLY.encode()), "br"),
    "zstd": packed(zstd.compress(REPLY.encode()), "zstd"),
    "text that still names its coding": packed(REPLY, "gzip"),
    "bytes that still name their coding": packed(REPLY.encode(), "gzip"),
    "a packed stream": packed(gzip.compress(replies.sse(replies.MESSAGE_EVENTS)), "gzip"),
    "httpx before vcrpy 6": {"content": REPLY, "status_code": 200},
    "a parsed body": {"parsed_body": replies.MESSAGE},
    "a scrubbed date": {"body": {"string": REPLY}, "headers": {"Date": ["DUMMY"]}},
}


@pytest.mark.parametrize("response", RESPONSES.values(), ids=RESPONSES)
def test_a_cassettes_reply(read, response):
    (verdict,), problems = read(cassette_of([interaction(**response)]))
    assert (verdict.request.id, verdict.served.read, problems) == ("msg_1", 2000, [])


def test_a_body_kept_as_a_mapping_or_in_json(read):
    found = interaction()
    found["request"]["body"] = body("a")
    for data in (cassette_of([found]), json.dumps({"version": 1, "interactions": [found]}, indent=4).encode()):
        assert [verdict.served.read for verdict in read(data)[0]] == [2000]


CALLS = {
    "https://gateway.test/any/path": {"model": "m", "messages": HELLO},
    "https://x.openai.azure.com/openai/deployments/m/chat/completions?api-version=1": {"messages": HELLO},
    "https://api.openai.com/v1/responses": {"model": "m", "input": "Hello"},
    "https://generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent?alt=sse": {"contents": [{"parts": [{"text": "Hello"}]}]},
    "https://bedrock-runtime.us-east-1.amazonaws.com/model/m/converse": {"messages": [{"role": "user", "content": [{"text": "Hello"}]}]},
}  # fmt: skip
OTHER_CALLS = {
    "https://api.anthropic.com/v1/messages/count_tokens": {"model": "m", "messages": HELLO},
    "https://api.openai.com/v1/embeddings": {"model": "m", "input": "messages"},
    "https://api.openai.com/v1/audio/speech": {"model": "m", "input": "messages"},
    "https://chat.test/push": {"messages": [{"text": "Hello"}]},
    "https://texts.test/v1/messages": {"to": "1", "messages": [{"text": "Hello"}]},
    "https://mail.test/send": {"model": 3, "messages": 7},
}


@pytest.mark.parametrize("uri", CALLS)
def test_model_calls_are_picked_out_of_other_traffic(read, uri):
    others = [interaction(sent, other) for other, sent in OTHER_CALLS.items()]
    verdicts, problems = read(cassette_of([*others, interaction(CALLS[uri], uri), interaction(method="OPTIONS")]))
    assert ([verdict.served.tip.segment.preview for verdict in verdicts], problems) == (["Hello"], [])


def test_a_cassette_of_other_traffic_is_no_log(read):
    with pytest.raises(NotALog, match="no model call"):
        read(cassette_of([interaction(sent, uri) for uri, sent in OTHER_CALLS.items()]))


@pytest.mark.parametrize(("text", "reason"), [(None, "was not recorded"), ('{"model": "m", "mess', "cannot be read")])
def test_a_model_call_without_its_body_is_reported(read, text, reason):
    found = interaction()
    found["request"]["body"] = text
    verdicts, (problem,) = read(cassette_of([found]))
    assert (verdicts, reason in problem) == ([], True)


def test_each_cassette_is_a_run_of_its_own(capsys, tmp_path):
    folder = tmp_path / "cassettes"
    for name, system in (("test_a.1", "Be brief."), ("test_a.2", "Be thorough."), ("test_a", "Be brief.")):
        save(folder / f"{name}.yaml", cassette_of([interaction(body(names, system=system)) for names in ("a", "abc")]))
    embeddings = [interaction(sent, uri) for uri, sent in OTHER_CALLS.items()]
    save(folder / "test_search.json", json.dumps({"version": 1, "interactions": embeddings}).encode())
    assert run(capsys, "check", folder)[0] == 0

    save(folder / "test_b.yaml", data := cassette_of([interaction(body("abc")), interaction(body("axcde"))]))
    status, out, _ = run(capsys, "check", folder)
    line = data[: data.rindex(b"- request:")].count(b"\n") + 1
    assert (status, f"test_b.yaml:{line}: rewrite" in out) == (1, True)


def archive(change):
    document = json.loads(sample_traces.har(traced_calls("traffic.har")))
    change(document["log"]["entries"])
    return json.dumps(document).encode()


def test_an_archives_entries_are_judged_in_the_order_they_started(read):
    verdicts, _ = read(archive(list.reverse))
    assert [each.edit for each in verdicts] == ["first", "append", "append", "rewrite", "tools"]
    assert [each.request.source.line for each in verdicts] == [5, 4, 3, 2, 1]


@pytest.mark.parametrize(("url", "reported"), [("wss://api.openai.com/v1/responses", 1), ("wss://example.com/feed", 0)])
def test_a_websocket_to_a_model_is_reported(read, url, reported):
    socket = {"request": {"method": "GET", "url": url}, "response": {"status": 101}}
    verdicts, problems = read(archive(lambda entries: entries.append(socket)))
    assert (len(verdicts), len(problems), "WebSocket" in str(problems)) == (5, reported, bool(reported))


def test_an_archives_encoded_reply_and_its_call_without_one(read):
    def change(entries):
        content = entries[0]["response"]["content"]
        content.update(text=base64.b64encode(content["text"].encode()).decode(), encoding="base64")
        entries[1]["response"] = {"status": 0, "content": {"size": 0}}

    (first, unanswered, *_), problems = read(archive(change))
    assert (first.request.usage.read, first.request.first_byte, unanswered.request.failed, problems) == (
        0,
        0.401,
        True,
        [],
    )


def test_the_headers_of_an_mcp_tool_are_not_shown(read):
    tool = {
        "type": "mcp",
        "server_label": "shop",
        "server_url": "https://mcp.test",
        "headers": {"X-Key": sample_traces.KEY},
    }
    sent = {"model": "gpt-5.4", "input": "Hello", "tools": [tool]}
    (verdict,), _ = read(cassette_of([interaction(sent, "https://api.openai.com/v1/responses")]))
    text = load_text(verdict.request.head.tip.segment)
    assert "shop" in text and sample_traces.KEY not in text
