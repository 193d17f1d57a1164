"""Each trace reader on a small and a large file, against a process that only decodes that file."""

import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import orjson

from tests import sample_traces
from tests.benchmarks import request_logs
from tests.benchmarks.figure import Figure
from tests.benchmarks.processes import Bench
from tests.benchmarks.text import Text

DECODE_LINES = "import orjson, sys\nfor line in open(sys.argv[1], 'rb'): orjson.loads(line)"
DECODE_JSON = "import orjson, sys\norjson.loads(open(sys.argv[1], 'rb').read())"
DECODE_YAML = "import sys, yaml\nyaml.load(open(sys.argv[1], 'rb'), yaml.CSafeLoader)"

# Each format's writer, the calls that it is given, and its yardstick.
TRACES = {
    "vcrpy cassette": (sample_traces.cassette, request_logs.ordinary, DECODE_YAML),
    "HAR": (sample_traces.har, request_logs.ordinary, DECODE_JSON),
    "AI SDK devtools": (sample_traces.ai_sdk, request_logs.ordinary, DECODE_JSON),
    "LiteLLM": (sample_traces.litellm, request_logs.chat, DECODE_LINES),
    "OpenInference": (sample_traces.openinference, request_logs.ordinary, DECODE_LINES),
    "GenAI spans": (sample_traces.genai, request_logs.ordinary, DECODE_LINES),
    "Langfuse": (sample_traces.langfuse, request_logs.chat, DECODE_LINES),
    "claude-trace": (sample_traces.claude_trace, request_logs.ordinary, DECODE_LINES),
    "claude-tap": (sample_traces.claude_tap, request_logs.ordinary, DECODE_LINES),
}
SMALL_CALLS = 10
# A trace is made whole in memory, by the tools as here, so the large one is smaller than the large logs.
LARGE_SHARE = 0.2


def records(calls, megabytes):
    left = megabytes * 1e6
    for line in calls(Text(1)):
        record = orjson.loads(line)
        # The side calls are in the Messages form, whatever the others are.
        if "tools" in record["request"]:
            yield record
            left -= len(line)
        if left <= 0:
            return


def _seconds(script, path):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", script, path], check=True)
    return time.perf_counter() - started


def traces(megabytes, rounds):
    for name, (write, calls, yardstick) in TRACES.items():
        for count in (SMALL_CALLS, None):
            with tempfile.TemporaryDirectory() as folder:
                bench = Bench(Path(folder), rounds)
                bench.logs.mkdir()
                (path := bench.logs / "trace").write_bytes(
                    write(islice(records(calls, megabytes * LARGE_SHARE), count))
                )
                run = bench.first("report")
                decoding = min(_seconds(yardstick, path) for _ in range(rounds))
                size = f"{count} calls" if count else f"{bench.megabytes:.0f} MB"
                yield Figure(f"{name}, {size}", run.seconds / decoding, "yardsticks", run.seconds, run.megabytes)
