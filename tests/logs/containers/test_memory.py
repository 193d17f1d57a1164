"""What is not read is not held."""

import gzip
import json
import tracemalloc

import brotli
import pytest

from inspector.logs import Log, streams_in
from inspector.logs.containers import LINE_LIMIT, UndecodableBody, codings, decompress
from tests.builders import body, line
from tests.mutations import logs_in

MEGABYTE = 2**20


def peak_of(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1] / MEGABYTE
    finally:
        tracemalloc.stop()


def test_a_line_past_the_limit_is_not_held(tmp_path):
    with (path := tmp_path / "log.jsonl").open("wb") as file:
        file.write(line(body("a")) + b"x")
        file.seek(2 * LINE_LIMIT)
        file.write(b"\n" + line(body("abc")))
    log = Log(streams_in(str(path)))
    requests, peak = peak_of(lambda: list(log.requests(final=True)))
    assert [request.source.line for request in requests] == [1, 3]
    assert [problem[1:] for problem in log.problems] == [(2, "it is longer than 128 MiB")]
    assert peak < 20


def rows(**fields):
    return ",".join([json.dumps({"id": 1, "tags": ["a", "b"], **fields})] * 600_000)


# Each is about 30 MB, and would take ten times that if it were decoded.
UNRELATED = {
    "one object": (lambda: f'{{"type": "FeatureCollection", "features": [{rows(name="a place")}]}}', 20),
    "an array": (lambda: f"[{rows(name='a place')}]", 20),
    "one that has a role": (lambda: f'{{"users": [{rows(role="admin")}]}}', 50),
    "an archive of other traffic": (lambda: f'{{"log": {{"entries": [{rows(url="/a/page")}]}}}}', 20),
    "YAML": (lambda: "items:\n" + "- {id: 1, tags: [a, b], name: a place}\n" * 600_000, 20),
}


@pytest.mark.parametrize(("text", "most"), UNRELATED.values(), ids=UNRELATED)
def test_a_large_file_that_is_no_log_is_not_decoded(tmp_path, text, most):
    (path := tmp_path / "data.json").write_text(text())
    logs, peak = peak_of(lambda: logs_in(path))
    assert logs == [] and peak < most


def test_a_log_is_recognised_by_a_first_line_of_many_megabytes(tmp_path):
    (path := tmp_path / "log.jsonl").write_text(
        json.dumps({"messages": [{"role": "user", "content": "x" * 9**7}], "model": "m"})
    )
    assert len(list(Log(streams_in(str(path))).read())) == 1


@pytest.mark.parametrize("coding", ["gzip", "zstd", "br"])
def test_a_body_that_expands_past_the_limit_is_refused(monkeypatch, coding):
    monkeypatch.setattr(codings, "LARGEST_BODY", 1000)
    pack = {"gzip": gzip.compress, "zstd": codings.zstd.compress, "br": brotli.compress}[coding]
    assert decompress(pack(b"x" * 1000), coding) == b"x" * 1000
    with pytest.raises(UndecodableBody, match="expands"):
        decompress(pack(b"x" * 100_000), coding)
