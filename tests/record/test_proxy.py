import gzip
import http.client
import json
import shutil
import socket
import ssl
import subprocess
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from types import SimpleNamespace

import anthropic
import openai
import pytest

from inspector.logs.containers import codings
from inspector.record import LogWriter
from inspector.record.proxy.routes import Routes
from inspector.record.proxy.server import Proxy
from inspector.record.proxy.upstream import Upstream
from tests.record.mock_provider import MockProvider, answer_as_model, read_log
from tests.record.replies import COMPLETION, COMPLETION_EVENTS, MESSAGE, MESSAGE_EVENTS, RESPONSE, sse

KEY = "sk-test-4f9a1c7be02d86f35a"
MESSAGES = [{"role": "user", "content": "Hi"}]
BODY = json.dumps({"model": "m", "messages": MESSAGES}).encode()
START = sse(MESSAGE_EVENTS[:9])
PATIENCE = 20


@pytest.fixture
def record(provider, tmp_path):
    @contextmanager
    def recording(upstream=provider.url, path=tmp_path / "log.jsonl"):
        problems = []
        with Proxy(Routes(unnamed=Upstream(upstream)), LogWriter(path, on_problem=problems.append)) as proxy:
            run = SimpleNamespace(url=proxy.url, path=path, problems=problems, notices=proxy.notices)
            yield run
        run.lines = read_log(path)

    return recording


def connect(run):
    return closing(http.client.HTTPConnection(run.url.removeprefix("http://"), timeout=PATIENCE))


def send(run, body=BODY, path="/v1/messages", method="POST", headers=None):
    with connect(run) as connection:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return SimpleNamespace(status=response.status, headers=response.headers, body=response.read())


def stream_until_hung_up(call, hung_up):
    def pieces():
        yield START
        call.rfile.read(1)
        hung_up.set()

    call.stream(pieces(), finish=False)


@pytest.mark.parametrize("stream", [False, True])
def test_real_sdks_get_their_answers_and_are_logged(record, provider, stream):
    with (
        record() as run,
        anthropic.Anthropic(base_url=run.url, api_key=KEY) as claude,
        openai.OpenAI(base_url=f"{run.url}/v1", api_key=KEY) as gpt,
    ):
        answers = []
        for create, prompt in [
            (claude.messages.create, {"messages": MESSAGES, "max_tokens": 9}),
            (gpt.chat.completions.create, {"messages": MESSAGES}),
            (gpt.responses.create, {"input": "Hi"}),
        ]:
            answer = create(model="m", stream=stream, **prompt)
            answers.append(list(answer)[-1] if stream else answer)
    assert answers[1].usage.prompt_tokens == 2053
    assert answers[0].type == ("message_stop" if stream else "message")
    assert [line["response"] for line in run.lines] == [r | {"status": 200} for r in (MESSAGE, COMPLETION, RESPONSE)]
    assert [line["url"] for line in run.lines] == [provider.url + path for path, _, _ in provider.calls]
    assert all(body in run.path.read_bytes() and KEY in str(headers) for _, headers, body in provider.calls)
    assert KEY not in run.path.read_text()
    assert all(line["first_byte_ms"] > 0 for line in run.lines)


def test_a_request_is_forwarded_and_logged_as_sent(record, provider):
    body = b'{"z": 1e2,\r\n "messages": ["\\ud83d"], "a": 123456789012345678901234567890}'
    headers = {"X-Mine": "v" * 20_000, "Connection": "X-Hop", "X-Hop": "1", "Thread-Id": "t", "Anthropic-Beta": "a,b"}
    with record() as run:
        send(run, body, "/a%2Fb/v1/messages?beta=true&q=%7e+x", headers=headers)
    [(path, seen, forwarded)] = provider.calls
    assert (path, forwarded) == ("/a%2Fb/v1/messages?beta=true&q=%7e+x", body)
    assert set(seen) == {"Host", "Accept-Encoding", "Content-Length", "X-Mine", "Thread-Id", "Anthropic-Beta"}
    assert seen["Host"] == provider.url.removeprefix("http://")
    assert body.replace(b"\r\n", b"") in run.path.read_bytes()
    assert run.lines[0]["headers"] == {"thread-id": "t", "anthropic-beta": "a,b"}


@pytest.mark.parametrize("path", ["/v1/messages", "/v1/files"])
def test_a_large_chunked_request_arrives_whole(record, provider, path):
    pieces = [b'{"messages": ["', b"x" * 3_000_000, b'"]}']
    with record() as run:
        assert send(run, iter(pieces), path).status == 200
    assert provider.calls[0][2] == b"".join(pieces)
    assert len(run.lines) == (path == "/v1/messages")


def test_a_stream_is_not_buffered_and_a_hang_up_is_passed_on_and_logged(record, provider):
    hung_up = threading.Event()
    provider.answer = lambda call: stream_until_hung_up(call, hung_up)
    with record() as run:
        with connect(run) as connection:
            connection.request("POST", "/v1/messages", BODY)
            assert connection.getresponse().read(len(START)) == START
        assert hung_up.wait(PATIENCE)
    assert run.lines[0]["response"]["content"][1]["text"] == "Héllo"


def test_stopping_logs_a_stream_that_is_still_running(record, provider):
    provider.answer = lambda call: stream_until_hung_up(call, threading.Event())
    with record() as run:
        connection = connect(run).thing
        connection.request("POST", "/v1/messages", BODY)
        response = connection.getresponse()
        response.read(len(START))
    with closing(connection), pytest.raises(http.client.IncompleteRead):
        response.read()
    assert run.lines[0]["response"]["usage"]["cache_read_input_tokens"] == 2000


def test_a_call_abandoned_before_its_answer_has_no_response(record, provider):
    arrived = threading.Event()
    provider.answer = lambda call: (arrived.set(), call.rfile.read(1))
    with record() as run, connect(run) as connection:
        connection.request("POST", "/v1/messages", BODY)
        assert arrived.wait(PATIENCE)
    assert list(run.lines[0]) == ["timestamp", "url", "request"]


def test_a_stream_cut_upstream_reaches_the_agent_cut_and_is_logged(record, provider):
    provider.answer = lambda call: call.stream([START], finish=False)
    with record() as run:
        for _ in range(20):
            with pytest.raises(http.client.IncompleteRead) as cut:
                send(run)
            assert cut.value.partial == START
    assert [line["response"]["content"][1]["text"] for line in run.lines] == ["Héllo"] * 20


@pytest.mark.parametrize(
    ("coding", "compress"), [("gzip", gzip.compress), ("deflate", zlib.compress), ("zstd", codings.zstd.compress)]
)
def test_compressed_bodies_pass_unchanged_and_are_logged_decoded(record, provider, coding, compress):
    request, reply = compress(BODY), compress(START) + compress(sse(MESSAGE_EVENTS[9:]))
    provider.answer = lambda call: call.stream([reply[:50], reply[50:]], {"Content-Encoding": coding})
    with record() as run:
        answer = send(
            run, request, headers={"Content-Encoding": coding, "Accept-Encoding": f"compress, {coding};q=0.9"}
        )
    assert (answer.body, answer.headers["Content-Encoding"]) == (reply, coding)
    assert (provider.calls[0][2], provider.calls[0][1]["Accept-Encoding"]) == (request, f"{coding};q=0.9")
    assert (run.lines[0]["request"], run.lines[0]["response"]) == (json.loads(BODY), MESSAGE | {"status": 200})


@pytest.mark.parametrize(
    ("body", "coding", "reason"),
    [
        (b"{oops", "identity", "not a JSON object"),
        (b'{"messages": "\xff"}', "identity", "not a JSON object"),
        (b"[" * 100_000, "identity", "malformed"),
        (BODY, "gzip", "not a JSON object"),
        (BODY, "compress", "other than"),
        (gzip.compress(b" " * 2**21), "gzip", "over 1 MiB"),
    ],
    ids=["syntax", "encoding", "depth", "false gzip", "unknown coding", "expansion"],
)
def test_an_unreadable_request_still_gets_its_answer(record, provider, monkeypatch, body, coding, reason):
    monkeypatch.setattr(codings, "LARGEST_BODY", 2**20)
    with record() as run:
        assert json.loads(send(run, body, headers={"Content-Encoding": coding}).body) == MESSAGE
    assert (provider.calls[0][2], run.lines) == (body, [])
    assert reason in run.problems[0]


def test_an_unreadable_response_leaves_the_request_logged(record, provider):
    provider.answer = lambda call: call.reply(b"\x01\x02", headers={"Content-Encoding": "compress"})
    with record() as run:
        assert send(run).body == b"\x01\x02"
    assert run.lines[0]["response"] == {"status": 200}


def test_a_log_that_cannot_be_written_fails_no_call(record, tmp_path):
    (tmp_path / "file").touch()
    with record(path=tmp_path / "file" / "log.jsonl") as run:
        assert json.loads(send(run).body) == MESSAGE
    assert "cannot write" in run.problems[0]


@pytest.mark.parametrize(
    ("method", "path", "body", "logged"),
    [
        ("GET", "/v1/models", None, False),
        ("HEAD", "/", None, False),
        ("GET", "/v1/responses", None, False),
        ("POST", "/v1/messages/count_tokens", BODY, False),
        ("POST", "/v1/responses/input_tokens", b'{"input": "x"}', False),
        ("POST", "/v1/embeddings", b'{"input": "x"}', False),
        ("POST", "/v1/threads/t/messages", b'{"content": "x"}', False),
        ("POST", "/v1/publishers/anthropic/models/count-tokens:rawPredict", BODY, False),
        ("POST", "/model/titan-embed/invoke", b'{"inputText": "x"}', False),
        ("POST", "/v1/responses/compact", b'{"input": []}', True),
        ("POST", "/v1/publishers/anthropic/models/claude:streamRawPredict", BODY, True),
        ("POST", "/v1beta/models/gemini:streamGenerateContent?alt=sse", b'{"contents": []}', True),
        ("POST", "/v1/responses/compact", b'{"previous_response_id": "r"}', True),
        ("POST", "/v1/responses", b'{"prompt": {"id": "p"}}', True),
        ("POST", "/v1beta/interactions", b'{"model": "m", "input": {"type": "text", "text": "a"}}', True),
        ("POST", "/model/image-model/invoke", b'{"prompt": "a lamp"}', False),
        ("POST", "/api/chat", BODY, True),
        ("POST", "/model/nova-v1%3A0/converse-stream", BODY, True),
    ],
)
def test_every_call_passes_but_only_model_calls_are_logged(record, provider, method, path, body, logged):
    with record() as run:
        assert send(run, body, path, method).status == 200
    assert provider.calls[0][::2] == (path, body or b"")
    assert (len(run.lines), run.problems) == (logged, [])


def test_a_websocket_upgrade_gets_426(record, provider):
    with record() as run:
        answer = send(run, None, "/v1/responses", "GET", {"Connection": "Upgrade", "Upgrade": "websocket"})
    assert (answer.status, provider.calls) == (426, [])
    assert "WebSocket" in run.notices.pop()


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({"Host": "localhost:1"}, True),
        ({"Host": "[::1]:1", "Sec-Fetch-Mode": "cors"}, True),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, True),
        ({"Host": "shop.example"}, False),
        ({"Host": "127.0.0.1.shop.example"}, False),
        ({"Host": "shop.example", "Origin": "http://shop.example"}, False),
        ({"Origin": "https://shop.example"}, False),
        ({"Origin": "http://localhost:3000"}, False),
        ({"Origin": "null"}, False),
        ({"Sec-Fetch-Site": "cross-site"}, False),
    ],
)
def test_no_web_page_can_use_the_proxy(record, provider, headers, allowed):
    with record() as run:
        answer = send(run, headers=headers)
    assert (answer.status, len(provider.calls), len(run.lines)) == ((200, 1, 1) if allowed else (403, 0, 0))


def test_a_stream_that_did_not_ask_for_usage_is_pointed_out(record, provider):
    provider.answer = lambda call: call.stream([sse(COMPLETION_EVENTS[:2])])
    with record() as run:
        send(run, json.dumps({"messages": MESSAGES, "stream": True}), "/v1/chat/completions")
    assert "stream_usage=True" in run.notices.pop()


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "NOT_A_SETTING"])
def test_an_upstreams_certificate_is_checked_against_those_the_agent_trusts(record, tmp_path, monkeypatch, variable):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=mock"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "extendedKeyUsage=serverAuth"]
    subprocess.run([*make.split(), *names, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = MockProvider()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    monkeypatch.setenv(variable, str(certificate))
    with server, record(server.url.replace("http", "https")) as run:
        answer = send(run)
    if variable == "NOT_A_SETTING":
        assert (answer.status, b"not trusted" in answer.body) == (502, True)
    else:
        assert answer.status == 200


@pytest.mark.parametrize("status", [307, 401, 429, 529])
@pytest.mark.parametrize("shape", ['{"error": {"message": "Bad key %s"}}', "<p>Bad key %s</p>"])
def test_an_upstream_error_passes_as_it_is_but_is_logged_without_the_key(record, provider, status, shape):
    body, headers = (shape % KEY).encode(), {"Retry-After": "7", "Location": f"{provider.url}/moved"}
    provider.answer = lambda call: call.reply(body, status, headers)
    with record() as run:
        answer = send(run, headers={"Authorization": f"Bearer {KEY}"})
    assert (answer.status, answer.body, answer.headers["Retry-After"], len(provider.calls)) == (status, body, "7", 1)
    assert run.lines[0]["response"]["status"] == status
    assert KEY not in run.path.read_text()


def test_a_dead_upstream_gives_a_502_that_names_it_without_credentials(record):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with record(f"http://hidden1:hidden2@{address}/?key=hidden3") as run:
            answer = send(run, path="/v1/messages?key=hidden4")
    assert answer.status == run.lines[0]["response"]["status"] == 502
    assert f"no answer from http://{address}/: connection refused" in json.loads(answer.body)["error"]["message"]
    assert b"hidden" not in answer.body + run.path.read_bytes()


@pytest.mark.parametrize(("headers", "sent"), [({}, "Basic dXNlcjpwQHNz"), ({"Authorization": "Bearer x"}, "Bearer x")])
def test_credentials_in_the_upstream_are_sent_but_not_logged(record, provider, headers, sent):
    with record(provider.url.replace("//", "//user:p%40ss@") + "/api?key=k1") as run:
        send(run, path="/v1/messages?key=k2", headers=headers)
    path, seen, _ = provider.calls[0]
    assert (path, seen["Authorization"]) == ("/api/v1/messages?key=k1&key=k2", sent)
    assert run.lines[0]["url"] == f"{provider.url}/api/v1/messages"


def test_a_malformed_request_is_not_quoted_in_the_terminal(record, caplog):
    with record() as run, connect(run) as connection:
        connection.send(f"POST /v1/messages HTTP/1.1\r\nx-api-key : {KEY}\r\n\r\n".encode())
        assert b" 400 " in connection.sock.recv(100)
    assert caplog.text == ""


def test_a_request_cannot_name_another_host(record, provider):
    with type(provider)() as other, record() as run:
        host = other.url.removeprefix("http://")
        for path in (f"{other.url}/v1/messages", f"//{host}/v1/messages", f"/@{host}/v1/messages"):
            send(run, path=path, headers={"Host": host})
    assert (len(provider.calls), other.calls) == (3, [])


def test_parallel_calls_run_together_and_keep_their_lines_whole(record, provider):
    count = 110  # More than aiohttp's default number of connections.
    together = threading.Barrier(count, timeout=PATIENCE)
    provider.answer = lambda call: (together.wait(), answer_as_model(call))
    requests = [{"messages": [f"{n:03}" * 5000]} for n in range(count)]
    with record() as run, ThreadPoolExecutor(count) as pool:
        assert {answer.status for answer in pool.map(lambda r: send(run, json.dumps(r)), requests)} == {200}
    assert sorted((line["request"] for line in run.lines), key=str) == requests


@pytest.mark.parametrize(
    ("host", "expected"), [("example.test", "http://gate.test"), ("inside.test", None), ("127.0.0.1", None)]
)
def test_the_networks_proxy_is_used_for_outside_hosts(monkeypatch, host, expected):
    monkeypatch.setenv("HTTPS_PROXY", "http://gate.test")
    monkeypatch.setenv("NO_PROXY", "inside.test")
    assert Upstream(f"https://{host}").network_proxy() == expected
