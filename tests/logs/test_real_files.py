"""Every reader's sample as users really save it, and damaged."""

import gzip
import json
import os
import random
import re
from datetime import datetime, timedelta, timezone

import pytest

from inspector.logs.base import times
from inspector.logs.containers import jsonl
from inspector.logs.containers.files import zstd
from inspector.logs.containers.repair import NESTING_LIMIT
from inspector.logs.log import Log
from inspector.logs.registry import NotALog, streams_in
from inspector.logs.text_loader import load_text
from inspector.tracker.reports import row
from tests.every_format import SAMPLES, each_field, each_record, records, written
from tests.mutations import exercised, mutated
from tests.watch.logs import run

pytestmark = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)

BOM = b"\xef\xbb\xbf"
PLACE = ("line", "conversation")
TEXT_FIELDS = ("text", "content", "output")
USAGE_FIELDS = ("input_tokens", "prompt_tokens", "input")


@pytest.fixture
def read(tmp_path):
    def read(data, name="log.jsonl", without=PLACE):
        """The rows, and each problem's line and reason."""
        (tmp_path / name).write_bytes(data)
        log = Log(streams_in(str(tmp_path / name)))
        rows = [row(verdict) | dict.fromkeys(without) for verdict in log.read(final=True)]
        return rows, [problem[1:] for problem in log.problems]

    return read


def with_fields(data, **fields):
    return each_record(data, lambda record: fields | record)


def with_times(data, spell):
    return each_field(data, lambda name, value: spell(times.seconds(value)) if name == "timestamp" else value)


def with_texts(data, ending):
    """Each text of each prompt and reply gets this ending."""
    return each_field(data, lambda name, old: old + ending if name in TEXT_FIELDS and isinstance(old, str) else old)


def with_block(data, block):
    """Each message that has blocks gets one more."""
    return each_field(data, lambda name, old: [block, *old] if name == "content" and isinstance(old, list) else old)


def with_line(data, index, line):
    lines = data.splitlines(keepends=True)
    return b"".join([*lines[:index], line + b"\n", *lines[index:]])


def nested(levels):
    return b'{"a":' * levels + b"1" + b"}" * levels


def outline(rows):
    return [(each["edit"], each["prompt"], each["read"]) for each in rows]


VARIANTS = {
    "byte order mark": lambda data: BOM + data,
    "joined files with byte order marks": lambda data: BOM + data.replace(b"\n", b"\n" + BOM, 3),
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "carriage returns alone": lambda data: data.replace(b"\n", b"\r"),
    "blank lines": lambda data: b"\n \n" + data.replace(b"\n", b"\n\r\n") + b"  ",
    "no final newline": bytes.rstrip,
    "two records on a line": lambda data: data.replace(b"\n", b"", 2),
    "spaced and escaped": lambda data: written(records(data), separators=(" , ", " : ")),
    "compact and unescaped": lambda data: written(records(data), separators=(",", ":"), ensure_ascii=False),
    "fields in another order": lambda data: each_record(data, lambda record: dict(reversed(record.items()))),
    "NaN": lambda data: with_fields(data, score=[float("nan"), float("-inf")]),
    "huge integer": lambda data: with_fields(data, score=10**400),
    "lone surrogate": lambda data: with_fields(data, note="\ud83d"),
    "line separators": lambda data: each_record(data, lambda old: old | {"note": "\u2028\x85"}, ensure_ascii=False),
    "null optional fields": lambda data: with_fields(data, headers=None, session=None, agentId=None, ordinal=None),
    "unknown record type": lambda data: with_line(data, 3, b'{"type": "novel", "message": 7, "input": 7}'),
    "epoch seconds": lambda data: with_times(data, float),
    "epoch milliseconds": lambda data: with_times(data, lambda time: round(time * 1000)),
    "another offset": lambda data: with_times(
        data, lambda time: datetime.fromtimestamp(time, timezone(timedelta(hours=-9.5))).isoformat()
    ),
    "nesting at the limit": lambda data: with_fields(data, note=json.loads(nested(NESTING_LIMIT - 1))),
}


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_read_as_if_clean(read, sample, variant):
    assert read(variant(sample)) == (read(sample)[0], [])


@pytest.mark.parametrize("name", ["a [b] 'c' 表.JSONL", "-no suffix", os.fsdecode(b"caf\xe9.jsonl"), "a\nb.txt"])
def test_any_name_of_file_and_folder(capsys, tmp_path, read, sample, name):
    (folder := tmp_path / name).mkdir()
    (folder / name).write_bytes(sample)
    status, out, err = run(capsys, "report", "--json", folder)
    assert (status, err, outline(records(out.encode()))) == (0, "", outline(read(sample)[0]))
    assert run(capsys, "report", folder)[::2] == (0, "")


@pytest.mark.parametrize(("suffix", "pack"), [(".gz", gzip.compress), (".zst", zstd.compress)])
def test_compressed(tmp_path, read, sample, suffix, pack):
    name = "log.jsonl" + suffix
    assert read(pack(sample), name) == read(sample)
    *_, last = Log(streams_in(str(tmp_path / name))).read()
    assert load_text(last.served.tip.segment)


CONTENT = {
    "lone surrogate": lambda data: with_texts(data, "\ud83d\ud83d, \ude00\ud83d"),
    "line separator": lambda data: with_texts(data, "\u2028").replace(b"\\u2028", "\u2028".encode()),
    "unknown block": lambda data: with_block(data, {"type": "hologram", "frames": [1, None]}),
    "image": lambda data: with_block(data, {"type": "image", "source": {"type": "base64", "data": "QUJD" * 500}}),
    "nesting within the limit": lambda data: with_block(
        data, {"type": "x", "x": json.loads(nested(NESTING_LIMIT - 9))}
    ),
    "no times": lambda data: each_field(data, lambda name, value: None if name == "timestamp" else value),
    "the zero time of Go": lambda data: with_times(data, lambda time: "0001-01-01T00:00:00Z"),
    "a clock that runs backwards": lambda data: with_times(data, lambda time: 3.6e9 - time),
}


@pytest.mark.parametrize("change", CONTENT.values(), ids=CONTENT)
def test_odd_content_keeps_every_request_and_its_usage(tmp_path, read, sample, change):
    clean, (rows, problems) = read(sample)[0], read(change(sample))
    assert ([each[1:] for each in outline(rows)], problems) == ([each[1:] for each in outline(clean)], [])
    assert [each["edit"] == "append" for each in rows[:3]] == [each["edit"] == "append" for each in clean[:3]]
    assert len(exercised(tmp_path / "log.jsonl")) == len(clean)


def test_a_line_of_30_mb(read, sample):
    data = with_texts(sample, "HUGE").replace(b"HUGE", b"QUJD" * 7_500_000, 1)
    rows, problems = read(data)
    assert (len(data) > 30e6, len(rows), problems) == (True, len(read(sample)[0]), [])


def wrong_type(data):
    """The last line with usage again, as another call whose count is a word."""
    spoilt = each_field(data, lambda name, old: "many" if name in USAGE_FIELDS and isinstance(old, int) else old)
    spoilt = re.sub(rb'(input_tokens\\": ?)\d+', rb'\1\\"many\\"', spoilt)
    return next(line for line in spoilt.splitlines()[::-1] if b'"many' in line).replace(b'"msg_', b'"other_')


DAMAGE = {
    "garbage": (lambda data: b"not a record", "not JSON"),
    "cut": (lambda data: max(data.splitlines(), key=len)[:200], "not JSON"),
    "NUL bytes": (lambda data: b"\0" * 2**20, "NUL bytes"),
    "binary": (lambda data: b"\xff\xfa\x80", "UTF-8"),
    "no object": (lambda data: b"[1, 2]", "not an object"),
    "numbers": (lambda data: b"1 " * 100_000, "not an object, at column 1$"),
    "wrong type": (wrong_type, "input|prompt_tokens"),
    "nesting": (lambda data: nested(50_000), f"nested more than {NESTING_LIMIT} levels"),
}


@pytest.mark.parametrize("index", [0, 3])
@pytest.mark.parametrize(("damage", "reason"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_line_is_skipped_and_reported(read, sample, damage, reason, index):
    rows, problems = read(with_line(sample, index, damage(sample)))
    assert rows == read(sample)[0]
    assert [(line, bool(re.search(reason, said))) for line, said in problems] == [(index + 1, True)]


def test_the_record_after_a_run_of_nul_bytes_is_read(read, sample):
    rows, problems = read(sample.replace(b"\n", b"\n" + b"\0" * 100, 2))
    assert (rows, [line for line, _ in problems]) == (read(sample)[0], [2, 3])


def test_nesting_gets_the_same_answer_from_deep_in_the_stack(read, sample):
    def below(frames):
        return below(frames - 1) if frames else read(data)

    data = with_line(CONTENT["nesting within the limit"](sample), 3, nested(2000))
    assert below(400) == below(0)


NOT_LINES = {
    "pretty-printed": (lambda data: written(records(data), indent=2), "not JSON Lines.*jq -c \\. "),
    "an array": (lambda data: json.dumps(records(data)).encode(), "array.*jq -c '.\\[]'"),
    "a pretty-printed array": (lambda data: BOM + json.dumps(records(data), indent=1).encode(), "array"),
    "UTF-16": (lambda data: data.decode().encode("utf-16"), "UTF-16"),
    "packed under another name": (gzip.compress, r"compressed.*\.gz"),
    "nested throughout": (lambda data: (nested(50_000) + b"\n") * 3, "nested more than"),
}


@pytest.mark.parametrize(("variant", "reason"), NOT_LINES.values(), ids=NOT_LINES)
def test_a_file_that_is_not_json_lines_says_why(read, sample, variant, reason):
    with pytest.raises(NotALog, match=reason):
        read(variant(sample))


def test_any_chunks_give_the_same_verdicts_though_the_files_time_stands_still(tmp_path, read, sample):
    rng, data = random.Random(0), with_line(sample, 3, b"oops").replace(b"\n", b"\r\n")
    whole, seen = read(data, without=())[0], []
    (path := tmp_path / "log.jsonl").write_bytes(data[: (start := data.index(b"oops"))])
    growing = Log(streams_in(str(path)))
    with path.open("ab", 0) as file:
        while start < len(data):
            start += file.write(data[start : start + rng.choice([1, 2, 900, 9000, data.index(b"\n", start) - start])])
            os.utime(path, (1, 1))
            assert not growing.outdated()
            seen += map(row, growing.read())
    assert (seen, growing.problem_count) == (whole, 1)


def test_a_file_is_not_opened_again_until_it_changes_even_if_damaged(tmp_path, monkeypatch, sample):
    (path := tmp_path / "log.jsonl").write_bytes(sample + b"oops\n{")
    log = Log(streams_in(str(path)))
    assert list(log.read())
    monkeypatch.setattr(jsonl, "runs_of_lines", None)
    assert (log.outdated(), list(log.read()), log.problem_count) == (False, [], 1)


@pytest.mark.parametrize("seed", range(4))
def test_mutations_raise_nothing_and_leave_earlier_requests_alone(capsys, tmp_path, sample, seed):
    rng, path = random.Random(seed), tmp_path / "log.jsonl"
    path.write_bytes(sample)
    clean = exercised(path)
    for _ in range(6):
        lines, intact = mutated(rng, sample.splitlines())
        path.write_bytes(b"\n".join(lines) + b"\n")
        earlier = [each for each in clean if each["line"] <= intact]
        assert exercised(path)[: len(earlier)] == earlier
    for command in (["report"], ["report", "--json"], ["check"]):
        status, _, err = run(capsys, *command, path)
        assert status in (0, 1, 2) and "inspector failed" not in err
