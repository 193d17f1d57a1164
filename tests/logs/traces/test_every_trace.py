"""A trace says what a request log of the same calls says, and nothing of its credentials."""

import gzip

import pytest

from inspector.logs import NotALog
from inspector.scan import file_tree
from inspector.scan.index import index_path
from tests import sample_traces
from tests.every_format import written
from tests.make_samples import TRACES, trace, traced_calls
from tests.watch.logs import run, save

every_trace = pytest.mark.parametrize("name", TRACES)


def outline(verdicts):
    return [
        (each.edit, each.cause, each.served.prompt, each.served.read, each.lost_tokens > 0, each.request.time)
        for each in verdicts
    ]


@every_trace
def test_the_same_as_a_request_log(read, name):
    expected, _ = read(written(traced_calls(name)))
    verdicts, problems = read(trace(name))
    assert [each.edit for each in verdicts] == ["first", "append", "append", "rewrite", "tools"]
    assert (outline(verdicts), problems) == (outline(expected), [])


SAVED = {
    "byte order mark": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines around": lambda data: b"\n\n" + data + b"\n\n",
    "no final newline": bytes.rstrip,
}


@every_trace
@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_read_as_if_clean(read, name, saved):
    verdicts, problems = read(saved(trace(name)))
    assert (outline(verdicts), problems) == (outline(read(trace(name))[0]), [])


@every_trace
def test_packed(read, name):
    assert outline(read(gzip.compress(trace(name)), "trace.gz")[0]) == outline(read(trace(name))[0])


@every_trace
def test_a_cut_file_never_passes_the_check(capsys, tmp_path, name):
    data = trace(name)
    save(tmp_path / "logs" / name, data[: data.rindex(b"ci_status")])
    assert run(capsys, "check", tmp_path / "logs", "--allow", "rewrite", "--allow", "tools")[0] == 2


@pytest.mark.parametrize("name", ["traffic.har", "generations.json", "genai.otlp.jsonl", "openinference.otlp.jsonl"])
def test_a_lone_surrogate_in_json_that_is_inside_a_string(read, name):
    data = trace(name).replace(b"coupon", rb"\\ud83d")
    assert data != trace(name)
    verdicts, problems = read(data)
    assert ([each.edit for each in verdicts], problems) == (["first", "append", "append", "rewrite", "tools"], [])


@pytest.mark.parametrize("write", [sample_traces.cassette, sample_traces.har])
def test_no_credential_is_shown_or_indexed(capsys, tmp_path, monkeypatch, write):
    monkeypatch.setattr(file_tree, "CLOCK_TICK_NS", -1)
    key = sample_traces.KEY
    records = [
        record | {"url": f"https://me:{key}@api.anthropic.com/v1/messages?key={key}"}
        for record in traced_calls("cassette.yaml")
    ]
    records[2]["request"]["messages"] = 7
    save(tmp_path / "logs" / "trace", write(records))
    commands = (["report"], ["report", "--json"], ["check"])
    shown = "".join(text for words in commands for text in run(capsys, *words, tmp_path / "logs")[1:])
    assert "cannot be read" in shown and "ci_status" in shown
    assert key not in shown and key.encode() not in index_path().read_bytes()


@pytest.mark.parametrize(
    "record",
    [
        {"model": "gpt-5.4", "messages": [{"role": "user", "content": "Hi"}], "kwargs": {"tools": []}},
        {"model": "gpt-5.4", "input": [{"role": "user", "content": "Hi"}], "output": "Hello", "modelParameters": {}},
    ],
)
def test_a_record_that_only_resembles_a_body_is_refused(read, record):
    with pytest.raises(NotALog, match="only resembles a request body"):
        read(written([record]))


def test_a_payload_among_bare_bodies_is_not_read_as_one(read):
    bare = written([traced_calls("litellm.jsonl")[0]["request"]])
    verdicts, problems = read(bare + trace("litellm.jsonl"))
    assert (len(verdicts), ["resembles" in problem for problem in problems]) == (1, [True] * 5)
