"""Request logs as users really save them, damaged, growing, and written by other recorders."""

import gzip
import json
import random
import subprocess
import sys

import pytest

from inspector.logs import times
from inspector.logs.formats import NotALog, identify
from inspector.logs.lines import LINE_LIMIT, zstd
from inspector.logs.log import Log
from inspector.logs.texts import load_text
from inspector.tracker.rows import row
from tests.builders import ANTHROPIC, START, body, line, log, prose, said, usage

BODIES = [body(names) for names in ("a", "abc", "abcde", "axcdefg")]
CLEAN = log(*BODIES)
LINES = CLEAN.splitlines(keepends=True)


@pytest.fixture
def opened(tmp_path):
    def open_with(data, name="log.jsonl"):
        (tmp_path / name).write_bytes(data)
        return Log([identify(str(tmp_path / name))])

    return open_with


def rows(verdicts):
    return [row(verdict) | {"line": None, "conversation": None} for verdict in verdicts]


def each_record(change):
    return b"".join(json.dumps(change(json.loads(each))).encode() + b"\n" for each in LINES)


VARIANTS = {
    "byte order mark": b"\xef\xbb\xbf" + CLEAN,
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "blank lines": b"\n \n" + CLEAN.replace(b"\n", b"\n\r\n") + b"  ",
    "no final newline": CLEAN.rstrip(),
    "two records on a line": CLEAN.replace(b"\n", b"", 1),
    "NaN": each_record(lambda record: record | {"score": float("nan")}),
    "lone surrogate": each_record(lambda record: record | {"note": "\ud83d"}),
    "line separator": CLEAN.replace(b'{"timestamp"', '{"note": "a\u2028b", "timestamp"'.encode()),
    "nulls": each_record(lambda record: record | {"headers": None, "session": None}),
    "milliseconds": each_record(lambda record: record | {"timestamp": record["timestamp"] * 1000}),
}


@pytest.mark.parametrize("data", VARIANTS.values(), ids=VARIANTS)
def test_read_as_if_clean(opened, data):
    found = opened(data)
    assert (rows(found.read(final=True)), found.problems) == (rows(opened(CLEAN).read()), [])


@pytest.mark.parametrize(("suffix", "pack"), [(".gz", gzip.compress), (".zst", zstd.compress)])
def test_compressed(opened, suffix, pack):
    verdicts = list(opened(pack(CLEAN), "log.jsonl" + suffix).read())
    assert rows(verdicts) == rows(opened(CLEAN).read())
    assert load_text(verdicts[-1].change.now) == prose("x")


def test_a_cut_archive_keeps_what_it_holds(opened):
    found = opened(gzip.compress(CLEAN * 20)[:-30], "log.jsonl.gz")
    assert len(list(found.read())) > 4
    assert [problem.line for problem in found.problems] == [0]


def test_a_lone_surrogate_in_a_prompt_is_hashed_and_shown(opened):
    cut = [{"role": "user", "content": [{"type": "text", "text": "half \ud83d"}]}]
    first, second = opened(log(body(cut), body(cut + said("abc")[1:]))).read()
    assert (first.served.tip.segment.preview, second.edit) == ("half \ufffd", "append")


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-12-01T09:00:00Z", "2026-12-01t09:00:00z", "2026-12-01 10:00:00+01:00", "2026-12-01T04:00:00.000-0500",
        "2026-12-01 09:00:00", "2026-12-01 09:00:00 UTC", "2026/12/01 09:00:00", "Tue, 01 Dec 2026 09:00:00 GMT",
        "20261201T090000Z", START, str(START), START * 1000, str(START * 1000), START * 10**9,
    ],
)  # fmt: skip
def test_timestamps(spelling):
    assert times.seconds(spelling) == START


DAMAGE = {
    "garbage": (b"not a record", "not JSON"),
    "cut": (LINES[1][:200], "not JSON"),
    "NUL bytes": (b"\0" * 5000, "NUL bytes"),
    "binary": (b"\xff\xfa\x80", "UTF-8"),
    "wrong type": (b'{"request": {"messages": "hello"}}', "messages"),
    "wrong type inside": (b'{"request": {"messages": [{"role": "user", "content": 7}]}}', "content"),
    "wrong usage": (line(body("a"), {"usage": {"input_tokens": "many"}}).strip(), "input_tokens"),
    "ambiguous date": (line(body("a"), timestamp="01/02/2026").strip(), "01/02/2026"),
    "no request": (b'{"hello": 1}', "no request"),
    "nesting": (b'{"request": {"messages": [' + b"[" * 50_000 + b"]" * 50_000 + b"]}}", "nested"),
}


@pytest.mark.parametrize(("damage", "reason"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_line_is_skipped_and_reported(opened, damage, reason):
    found = opened(b"".join([*LINES[:2], damage + b"\n", *LINES[2:]]))
    assert rows(found.read(final=True)) == rows(opened(CLEAN).read())
    assert [(problem.line, reason in problem.reason) for problem in found.problems] == [(3, True)]


def test_the_record_after_a_run_of_nul_bytes_is_read(opened):
    found = opened(LINES[0] + b"\0" * 100 + b"".join(LINES[1:]))
    assert (len(list(found.read())), found.problem_count) == (4, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs an address-space limit")
def test_a_line_past_the_limit_is_refused_within_bounded_memory(tmp_path):
    with (path := tmp_path / "log.jsonl").open("wb") as file:
        file.write(LINES[0] + b"x")
        file.seek(8 * LINE_LIMIT)
        file.write(b"\n" + LINES[1])
    script = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))\n"
        "from inspector.logs.log import Log; from inspector.logs.formats import identify\n"
        "log = Log([identify(sys.argv[1])]); print(len(list(log.read())), *log.problems[0][1:])"
    )
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=True)
    assert done.stdout == "2 2 it is longer than 128 MiB\n"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b'{"hello": 1}\n', "no request"),
        (json.dumps(BODIES, indent=2).encode(), "JSON Lines"),
        (CLEAN.decode().encode("utf-16"), "UTF-16"),
    ],
)
def test_what_is_not_a_log_says_why(opened, data, reason):
    with pytest.raises(NotALog, match=reason):
        opened(data)


def test_bare_bodies(opened):
    verdicts = opened(b"".join(json.dumps(each).encode() + b"\n" for each in BODIES)).read()
    assert [verdict.edit for verdict in verdicts] == ["first", "append", "append", "rewrite"]


@pytest.mark.parametrize("seed", range(10))
def test_any_chunks_give_the_same_verdicts(opened, tmp_path, seed):
    rng, data = random.Random(seed), VARIANTS["crlf"] + b"oops\n" + log(body("axcdefghi"))
    whole = [row(verdict) for verdict in opened(data).read()]
    growing, seen, start = opened(data[: len(LINES[0])]), [], len(LINES[0])
    with (tmp_path / "log.jsonl").open("ab", 0) as file:
        while start < len(data):
            start += file.write(data[start : start + rng.choice([1, 2, 900, 9000, data.index(b"\n", start) - start])])
            assert not growing.outdated()
            seen += map(row, growing.read())
    assert (seen, growing.problem_count) == (whole, 1)


def test_a_half_written_line_waits_unless_the_read_is_final(opened):
    live, final = opened(CLEAN[:-50]), opened(CLEAN[:-50])
    assert len(list(live.read())) == len(list(final.read(final=True))) == 3
    assert (live.problems, [problem[1:] for problem in final.problems]) == ([], [(4, "it is cut short")])


@pytest.mark.parametrize(
    "now",
    [LINES[0], b"".join(LINES[::-1]) + LINES[0], CLEAN.replace(b"x lorem", b"y lorem"), None],
    ids=["truncated", "replaced", "edited", "deleted"],
)
def test_a_changed_file_is_outdated_and_gives_no_other_text(opened, tmp_path, now):
    found = opened(CLEAN)
    segment = list(found.read())[-1].change.now
    path = tmp_path / "log.jsonl"
    path.unlink() if now is None else path.write_bytes(now)
    assert (found.outdated(), load_text(segment)) == (True, None)


def test_claude_trace(opened):
    start = {"type": "message_start", "message": {"id": "m1", "content": [], "usage": usage(0, 3000)["usage"]}}
    sent = {"timestamp": START, "method": "POST", "url": ANTHROPIC, "headers": {}, "body": body("a")}
    records = [
        {"request": {"timestamp": START, "method": "GET", "url": "https://api.anthropic.com/hello"}, "response": None},
        {"request": sent | {"url": ANTHROPIC + "/count_tokens"}, "response": {"status_code": 200, "body": {"input_tokens": 9}}},
        {"request": sent, "response": {"timestamp": START + 5, "status_code": 200, "body_raw": f"data: {json.dumps(start)}\n\n"}},
        {"request": sent | {"timestamp": START + 1, "body": body("x")}, "response": None},
    ]  # fmt: skip
    found = opened(b"".join(json.dumps(record).encode() + b"\n" for record in records))
    first, parallel = found.read()
    assert (first.request.id, first.served.prompt, found.problems) == ("m1", 3003, [])
    assert parallel.predicted_read == 0


def test_claude_tap(opened):
    record = {
        "timestamp": "2026-12-01T09:00:04+00:00",
        "duration_ms": 4000,
        "upstream_base_url": "https://api.anthropic.com",
        "request": {"method": "POST", "path": "/v1/messages?beta=true", "headers": {}, "body": body("a")},
        "response": {"status": 200, "body": {"usage": usage(100, 0)["usage"]}},
    }
    (verdict,) = opened(json.dumps(record).encode()).read()
    assert (verdict.request.time, verdict.request.host, verdict.served.read) == (START, "api.anthropic.com", 100)
