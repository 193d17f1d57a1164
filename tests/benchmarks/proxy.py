"""Time to the first byte of a streamed answer to a 500 KB request, with and without `inspector record`."""

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing

from tests.record.mock_provider import MockProvider

ROUNDS = 100
MESSAGES = [{"role": "user", "content": f'{n:04} "quoted" text\n' * 85} for n in range(275)]
BODY = json.dumps({"model": "claude-sonnet-4-6", "stream": True, "messages": MESSAGES}, separators=(",", ":")).encode()
HEADERS = {"Content-Type": "application/json", "x-api-key": "sk-benchmark-0123456789abcdef"}


def first_byte_ms(connection):
    started = time.perf_counter()
    connection.request("POST", "/v1/messages", BODY, HEADERS)
    response = connection.getresponse()
    response.read(1)
    elapsed = time.perf_counter() - started
    response.read()
    return elapsed * 1000


def connect(url):
    return closing(http.client.HTTPConnection(url.strip().rpartition("/")[2]))


def measure() -> dict[str, float]:
    """Give medians over calls that alternate with no pause, so that the proxy may still be logging the last one."""
    with MockProvider() as provider, tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "inspector", "record", "--upstream", provider.url, "--out", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as proxy:
            try:
                address = proxy.stdout.readline()
                assert address, "inspector record did not start"
                with connect(provider.url) as straight, connect(address) as through:
                    rounds = [(first_byte_ms(straight), first_byte_ms(through)) for _ in range(ROUNDS)]
            finally:
                proxy.terminate()
    direct, proxied = map(statistics.median, zip(*rounds, strict=True))
    return {"direct_ms": direct, "proxied_ms": proxied, "added_ms": proxied - direct}


if __name__ == "__main__":
    for name, value in measure().items():
        print(f"{name:<11}{value:6.2f}")
