import copy
import json
import re
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

import anthropic
import openai
import pytest

from inspector.logs.folders import recordings_folder
from inspector.record import LogWriter
from tests.record.mock_provider import read_log
from tests.record.replies import COMPLETION, MESSAGE, MESSAGE_EVENTS, RESPONSE, sse

KEY = "tok-4f9a1c7be02d86f35a9Z"
REQUEST = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}


@pytest.fixture
def writer(tmp_path):
    return LogWriter(tmp_path / "logs" / "log.jsonl")


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True)


def test_the_writer_imports_no_http_library():
    assert python("import sys, inspector.record; print('aiohttp' in sys.modules)").stdout == "False\n"


def test_a_line_is_in_format_1(writer):
    start = datetime(2026, 12, 1, 10, 0, 3, tzinfo=timezone(timedelta(hours=1)))
    headers = {"Session_Id": "h", "X-Api-Key": KEY}
    assert writer.append({"z": 1, "input": "é\ud83d"}, {"id": "r"}, timestamp=start, session="s", headers=headers)
    assert writer.path.read_text() == (
        '{"timestamp":"2026-12-01T09:00:03.000Z","session":"s","headers":{"session_id":"h"},'
        '"request":{"z":1,"input":"é\\ud83d"},"response":{"status":200,"id":"r"}}\n'
    )


def test_sdk_arguments_are_logged_as_the_sdk_sends_them(writer, provider):
    with anthropic.Anthropic(base_url=provider.url, api_key=KEY) as client:
        with client.messages.stream(**REQUEST, max_tokens=9) as stream:
            first = stream.get_final_message()
        request = {
            "model": "m",
            "max_tokens": 9,
            "messages": [*REQUEST["messages"], {"role": "assistant", "content": first.content}],
            "system": anthropic.omit,
            "tools": anthropic.NOT_GIVEN,
            "betas": ["one", "two"],
            "extra_body": {"novel": 1},
            "extra_headers": {"x-session-id": "s", "x-gateway-key": KEY},
            "extra_query": {"key": KEY},
            "timeout": 20,
        }
        writer.append(request, client.beta.messages.create(**request))
    [line] = read_log(writer.path)
    assert line["request"] == json.loads(provider.calls[-1][2])
    assert line["response"] == MESSAGE | {"status": 200}
    assert line["headers"] == {"x-session-id": "s", "anthropic-beta": "one,two"}


@pytest.mark.parametrize("stream", [False, True])
def test_sdk_responses_and_stream_events_give_the_providers_object(writer, provider, stream):
    with (
        anthropic.Anthropic(base_url=provider.url, api_key=KEY) as claude,
        openai.OpenAI(base_url=provider.url, api_key=KEY) as gpt,
    ):
        for create, request in [
            (claude.beta.messages.create, REQUEST | {"max_tokens": 9}),
            (gpt.chat.completions.create, REQUEST | {"tools": openai.omit}),
            (gpt.responses.create, {"model": "m", "input": "Hi"}),
        ]:
            answer = create(**request, stream=stream)
            writer.append(request, list(answer) if stream else answer)
    responses = [line["response"] for line in read_log(writer.path)]
    assert responses == [reply | {"status": 200} for reply in (MESSAGE, COMPLETION, RESPONSE)]


def test_an_sdk_exception_is_a_failed_request(writer, provider):
    provider.answer = lambda call: call.reply(b'{"error": {"message": "Bad key sk-proj-0123456789"}}', 401)
    with openai.OpenAI(base_url=provider.url, api_key=KEY) as client, pytest.raises(openai.APIError) as failure:
        client.chat.completions.create(**REQUEST)
    writer.append(REQUEST, failure.value)
    response = read_log(writer.path)[0]["response"]
    assert response["status"] == 401
    assert "Bad key [redacted]" in response["error"]["message"]


def test_an_address_in_an_exception_loses_its_credentials(writer):
    writer.append(REQUEST, OSError("No route to 'https://me:hidden@example.test/v1?key=hidden' today"))
    error = {"message": "No route to 'https://example.test/v1' today"}
    assert read_log(writer.path)[0]["response"] == {"status": 502, "error": error}


def test_raw_bodies_are_accepted(writer):
    writer.append(json.dumps(REQUEST, indent=2), sse(MESSAGE_EVENTS))
    writer.append(json.dumps(REQUEST).encode(), "Too many", status=429)
    assert [(line["request"], line["response"]) for line in read_log(writer.path)] == [
        (REQUEST, MESSAGE | {"status": 200}),
        (REQUEST, {"status": 429, "error": {"message": "Too many"}}),
    ]


def test_other_python_values_get_their_json_form(writer):
    @dataclass
    class Image:
        source: bytes

    class Answer(openai.BaseModel):
        text: str

    writer.append({"messages": (Image(b"abc"),), "format": Answer}, {"ResponseMetadata": {"HTTPHeaders": {}}})
    [line] = read_log(writer.path)
    assert line["request"] == {"messages": [{"source": "YWJj"}], "format": Answer.model_json_schema()}
    assert line["response"] == {"status": 200}


def test_a_live_stream_is_left_unread_and_reported(writer, caplog):
    events = (event for event in MESSAGE_EVENTS)
    assert not writer.append(REQUEST, events)
    assert "not logged: a generator has no JSON form" in caplog.text
    assert list(events) == MESSAGE_EVENTS


@pytest.mark.parametrize(
    ("sent", "echo"),
    [
        ({"headers": {"Authorization": f"Bearer {KEY}"}}, KEY),
        ({"headers": {"x-api-key": KEY}}, KEY[:12] + "..."),
        ({"headers": {"x-api-key": KEY}}, "tok...5a9Z"),
        ({}, "tok-4f****5a9Z"),
        ({"headers": {"api-key": "abc"}}, "abc"),
        ({"headers": {"X-Door": "open sesame"}}, "open sesame"),
        ({"headers": {"Cookie": "a=1; sid=crumb"}}, "crumb"),
        ({"headers": {"Authorization": "Basic dXNlcjpwQHNz"}}, "p@ss"),
        ({"url": "https://user:p%40ss@example.test/v1"}, "p@ss"),
        ({"url": "https://user:p%40ss@example.test/v1"}, "dXNlcjpwQHNz"),
        ({"url": "https://example.test/v1?key=a%2Bb"}, "a+b"),
    ],
)
@pytest.mark.parametrize("status", [200, 401])
def test_an_error_is_logged_without_the_credential_it_echoes(writer, sent, echo, status):
    writer.append(REQUEST, {"error": {"details": [f"Wrong key '{echo}' for claude-opus-5-5."]}}, status=status, **sent)
    [text] = read_log(writer.path)[0]["response"]["error"]["details"]
    assert text.replace("...", "") == "Wrong key '[redacted]' for claude-opus-5-5."


@pytest.mark.parametrize(
    "fields",
    [
        {"mcp_servers": [{"url": "https://example.test/mcp?token=hidden", "authorization_token": "hidden"}]},
        {"tools": [{"type": "mcp", "authorization": "hidden", "headers": {"X-Door": "hidden"}}]},
        {"data_sources": [{"parameters": {"authentication": {"key": "hidden"}}}]},
        {"api_key": "hidden", "aws_secret_access_key": "hidden"},
        {"mcp_servers": [{"url": "https://example.test/api/s/hidden-4f9a/mcp"}]},
        {"tools": [{"type": "mcp", "server_url": "https://me:hidden@example.test/Zk3hidden#hidden"}]},
        {"input": [{"type": "additional_tools", "tools": [{"type": "mcp", "headers": {"name": "hidden"}}]}]},
        {"vertex_credentials": '{"private_key": "hidden"}', "password": 12345},
        {"aws": {"secretAccessKey": "hidden", "accessKeyId": "hidden", "privateKey": "hidden"}},
        {"tools": [{"retrieval": {"externalApi": {"apiAuth": {"apiKeyConfig": {"apiKeyString": "hidden"}}}}}]},
        {"tools": [{"type": "shell", "environment": {"domain_secrets": [{"name": "a", "value": "hidden"}]}}]},
        {"metadata": {"x": "hidden 7"}, "door": ["Hidden-hidden"], "db": {"dsn": "pg://a:hidden@b/c", "id": "hidden1"}},
        {"tools": [{"type": "novel", "knock": "hidden.9"}], "config": {"frob": "hidden!"}},
        {"door": "hidden", "tools": [{"type": "mcp", "server_url": "https://example.test/hidden/mcp"}]},
    ],
)
def test_credentials_in_a_body_are_redacted_and_the_callers_copy_is_not(writer, fields):
    request = REQUEST | copy.deepcopy(fields)
    writer.append(request, request)
    writer.append(json.dumps(request))
    assert "hidden" not in writer.path.read_text()
    assert [list(line["request"]) for line in read_log(writer.path)] == [list(request)] * 2
    assert request == REQUEST | fields


def test_a_hidden_setting_shows_whether_it_changed_also_after_a_restart(writer):
    code = (
        "import sys; from inspector.record import LogWriter; LogWriter(sys.argv[1]).append({'input': 'a', 'x': 'A1'})"
    )
    for value in ("A1", "B2"):
        writer.append({"input": "a", "x": value})
    python(code, writer.path)
    first, other, again = (line["request"]["x"] for line in read_log(writer.path))
    assert first == again != other
    assert first.startswith("[redacted:")


@pytest.mark.parametrize(
    ("path", "logged"),
    [
        ("/api/v1/chat/completions", "/api/v1/chat/completions"),
        ("/v1/4f9a1c7be02d86f35a9/shop/v1/messages", "/v1/?/?/v1/messages"),
        ("/hunter2/anthropic/v1/messages", "/?/anthropic/v1/messages"),
        ("/backend-api/codex/responses", "/backend-api/codex/responses"),
        ("/4f9a1c7be02d86f35a9/v1beta/models/gemini-2.5-flash:generateContent", "/?/v1beta/models/gemini-2.5-flash:generateContent"),
        ("/model/us.anthropic.claude-sonnet-4-6/converse-stream", "/model/us.anthropic.claude-sonnet-4-6/converse-stream"),
        ("/openai/deployments/shop-assistant-large/chat/completions", "/openai/deployments/shop-assistant-large/chat/completions"),
        ("", ""),
    ],
)  # fmt: skip
def test_a_token_in_the_calls_own_path_is_hidden_and_its_model_is_not(writer, path, logged):
    writer.append(REQUEST, url=f"https://example.test{path}?key=1")
    assert re.sub(r"\[redacted:\w+]", "?", read_log(writer.path)[0]["url"]) == f"https://example.test{logged}"


def test_only_a_settings_real_key_is_taken_out_of_the_prompt(writer):
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {KEY}"}
    writer.append({"input": f"application/json {KEY}", "tools": [{"type": "mcp", "headers": headers}]})
    assert read_log(writer.path)[0]["request"]["input"] == "application/json [redacted]"


def test_documented_settings_and_schemas_stay_byte_for_byte(writer):
    schema = {"type": "object", "properties": {"api_key": {"description": "Your key, such as AB-12."}}}
    text = json.dumps(
        REQUEST
        | {"model": "claude-opus-5-5", "max_tokens": 9, "stop_sequences": ["END 1"], "novel_mode": "high"}
        | {"metadata": {"user_id": "u_1"}, "thinking": {"type": "enabled", "budget_tokens": 2000}}
        | {"tools": [{"name": "Log1", "description": "Uses a Token.", "input_schema": schema, "cache_control": {"ttl": "1h"}}]}
        | {"toolConfig": {"tools": [{"toolSpec": {"name": "A1", "inputSchema": {"json": schema}}}]}}
        | {"generationConfig": {"responseSchema": schema}, "response_format": {"json_schema": schema}}
        | {"mcp_servers": [{"name": "Docs 1", "url": "https://example.test/v1/mcp"}], "prompt_cache_key": "K 1"}
    )  # fmt: skip
    writer.append(text)
    assert text in writer.path.read_text()


@pytest.mark.parametrize("request_body", [{"model": "m"}, {"messages": "a"}, "[]"])
def test_what_the_reader_would_refuse_is_reported_and_not_written(writer, caplog, request_body):
    assert not writer.append(request_body)
    assert ("not logged" in caplog.text, writer.path.exists()) == (True, False)


def test_a_prompt_loses_the_calls_key_and_nothing_else(writer):
    def request(key):
        schema = {"properties": {"headers": {"type": "object"}, "password": {"type": "string"}}}
        return {
            "prompt_cache_key": "conversation-0123456789",
            "tools": [{"name": "login", "parameters": schema}],
            "messages": [{"content": [f"ollama says KEY={key}", {"input": {"password": "x", "url": "/a?b"}}]}],
            "input": [{"type": "web_search_call", "action": {"url": "https://example.test/?q=1"}}],
        }

    headers = {"x-api-key": KEY, "Authorization": "Bearer ollama", "x-cache-key": "conversation-0123456789"}
    writer.append(request(KEY), headers=headers)
    assert read_log(writer.path)[0]["request"] == request("[redacted]")


def test_the_default_log_is_private_and_in_the_watched_folder():
    writer = LogWriter()
    assert not writer.path.exists()
    writer.append(REQUEST)
    assert writer.path.parent == recordings_folder()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (writer.path, writer.path.parent)] == [0o600, 0o700]


def test_an_existing_log_is_made_private_and_its_half_line_is_closed(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text('{"half')
    path.chmod(0o644)
    LogWriter(path).append(REQUEST)
    assert json.loads(path.read_text().splitlines()[1])["request"] == REQUEST
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_full_disk_leaves_no_half_line_and_raises_nothing(writer):
    code = """
import resource, sys
from inspector.record import LogWriter
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
writer = LogWriter(sys.argv[1])
print([writer.append({"input": "x" * size}) for size in (1, 5000, 2)])
"""
    done = python(code, writer.path)
    assert done.stdout == "[True, False, True]\n"
    assert "cannot write" in done.stderr
    assert [line["request"]["input"] for line in read_log(writer.path)] == ["x", "xx"]


def test_threads_and_processes_that_share_a_file_never_interleave(writer):
    code = """
import sys
from concurrent.futures import ThreadPoolExecutor
from inspector.record import LogWriter
ThreadPoolExecutor(4).map(LogWriter(sys.argv[1]).append, [{"input": sys.argv[2] * 100_000}] * 30)
"""
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda letter: python(code, writer.path, letter), "abc"))
    texts = sorted(line["request"]["input"] for line in read_log(writer.path))
    assert texts == [letter * 100_000 for letter in "abc" for _ in range(30)]
