"""A model server on the loopback interface, written without aiohttp so that it shares no habits with the proxy."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.record import replies

REPLIES = {
    "messages": (replies.MESSAGE, replies.MESSAGE_EVENTS),
    "completions": (replies.COMPLETION, replies.COMPLETION_EVENTS),
    "responses": (replies.RESPONSE, replies.RESPONSE_EVENTS),
}


def read_log(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def answer_as_model(call):
    reply, events = REPLIES.get(call.path.partition("?")[0].rpartition("/")[2], ({}, []))
    if b'"stream":true' in call.body:
        call.stream(replies.sse([event]) for event in events)
    else:
        call.reply(json.dumps(reply).encode())


class Call(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Transfer-Encoding") == "chunked":
            while piece := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
                self.body += piece
        self.server.calls.append((self.path, self.headers, self.body))
        self.server.answer(self)

    do_GET = do_HEAD = do_POST = answer

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def reply(self, body, status=200, headers=None):
        self.begin(status, {"Content-Type": "application/json", "Content-Length": len(body), **(headers or {})})
        if self.command != "HEAD":
            self.wfile.write(body)

    def stream(self, pieces, headers=None, finish=True):
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked", **(headers or {})})
        for piece in pieces:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        if finish:
            self.wfile.write(b"0\r\n\r\n")
        self.close_connection = not finish

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *arguments):
        """Keep the test's output clean."""


class MockProvider(ThreadingHTTPServer):
    """Answers as a model until `answer` is replaced, and keeps each call's path, headers and body."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Call)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.answer = answer_as_model

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
