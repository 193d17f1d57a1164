"""The table of inputs, and writing one to a given size."""

import gzip
from functools import partial

from tests.benchmarks import request_logs, transcripts
from tests.benchmarks.text import Text


def _file(lines, size, path, opener=open):
    written = 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with opener(path, "wb") as file:
        while written < size:
            written += file.write(next(lines))
    return written


def file(lines, text, size, folder):
    _file(lines(text), size, folder / "log.jsonl")


def gzipped(lines, text, size, folder):
    _file(lines(text), size, folder / "log.jsonl.gz", partial(gzip.open, compresslevel=1))


def files(paths, text, size, folder):
    for name, own_size, lines in paths(text):
        size -= _file(lines, min(own_size, size), folder / name)
        if size <= 0:
            break


SHAPES = {
    "request log": (file, request_logs.ordinary),
    "chat request log": (file, request_logs.chat),
    "transcripts": (files, transcripts.sessions),
    "transcripts with requests": (files, transcripts.sessions_with_requests),
    "one transcript": (file, transcripts.one_session),
    "one conversation": (file, transcripts.never_compacted),
    "subagents": (files, transcripts.subagents),
    "escaped": (file, request_logs.escaped),
    "many edits": (file, request_logs.many_edits),
    "clock": (file, request_logs.clock),
    "chat clock": (file, partial(request_logs.clock, kind=request_logs.ChatAgent)),
    "sliding window": (file, request_logs.sliding_window),
    "chat server": (file, request_logs.chat_server),
    "chat server with a clock": (file, request_logs.chat_server_with_clock),
    "side calls": (file, request_logs.side_calls),
    "lone surrogates": (file, request_logs.lone_surrogates),
    "30 MB lines": (file, request_logs.huge_lines),
    "gzipped": (gzipped, request_logs.ordinary),
}


def write(shape, megabytes, folder, seed=1):
    writer, generator = SHAPES[shape]
    writer(generator, Text(seed), megabytes * 1e6, folder)
