"""A rotated log continues across its files, and separate runs stay apart."""

import bz2
import gzip
import lzma

import pytest

from inspector.logs.containers.files import zstd
from tests.builders import body, line, usage
from tests.make_samples import trace
from tests.mutations import exercised, logs_in
from tests.watch.logs import run, save

PACKERS = {".gz": gzip.compress, ".zst": zstd.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
HISTORIES = ("abcde", "abcdefg", "adefghi")
# Oldest first.
SCHEMES = {
    "numbers": ("a.jsonl.10", "a.jsonl.2", "a.jsonl"),
    "from zero, packed": ("a.log.1.bz2", "a.log.0.xz", "a.log"),
    "delayed packing": ("a.jsonl.2.gz", "a.jsonl.1", "a.jsonl"),
    "the extension kept": ("a.2.jsonl.zst", "a.1.jsonl", "a.jsonl"),
    "dateext": ("a.jsonl-20261130.gz", "a.jsonl-20261201", "a.jsonl"),
    "Python's timed handler": ("a.jsonl.2026-12-01_08", "a.jsonl.2026-12-01_09", "a.jsonl"),
    "epoch": ("a.jsonl.1796115000", "a.jsonl.1796115600", "a.jsonl"),
    "a file a day": ("a-2026-11-30.jsonl.gz", "a-2026-12-01.jsonl", "a-2026-12-02.jsonl"),
    "log4j": ("a-2026-11-30-1.log.gz", "a-2026-11-30-2.log.gz", "a.log"),
    "loguru": ("a.2026-12-01_08-00-00_123456.jsonl.gz", "a.2026-12-01_09-00-00_123456.jsonl", "a.jsonl"),
    "lumberjack": ("a-2026-12-01T08-00-00.000-size.jsonl", "a-2026-12-01T09-00-00.000.jsonl", "a.jsonl"),
    "no extension": ("requests.2", "requests.1", "requests"),
}
# Only their times order these.
NEWEST_HIGHEST = {
    "pino-roll": ("a.1.jsonl", "a.2.jsonl", "a.3.jsonl"),
    "winston": ("a-2026-12-01.jsonl", "a-2026-12-01.jsonl.1", "a-2026-12-01.jsonl.2"),
    "Serilog": ("a.jsonl", "a_001.jsonl", "a_002.jsonl"),
}


def write(folder, names, **more):
    for at, (name, history) in enumerate(zip(names, HISTORIES, strict=True)):
        pack = PACKERS.get((folder / name).suffix, bytes)
        save(folder / name, pack(line(body(history), at=at, **more)))
    return folder


def edits(folder):
    return [row["edit"] for row in exercised(folder)]


@pytest.mark.parametrize("names", (SCHEMES | NEWEST_HIGHEST).values(), ids=SCHEMES | NEWEST_HIGHEST)
def test_an_edit_at_the_seam_is_seen(tmp_path, names):
    assert edits(write(tmp_path / "logs", names)) == ["first", "append", "delete"]


@pytest.mark.parametrize("names", SCHEMES.values(), ids=SCHEMES)
def test_names_order_files_that_have_no_times(tmp_path, names):
    assert edits(write(tmp_path / "logs", names, timestamp=None)) == ["first", "append", "delete"]


@pytest.mark.parametrize(
    "names",
    [
        ("run-1.jsonl", "run-2.jsonl", "run.jsonl"),
        ("log-2026-12-01-08-00-00.jsonl", "log-2026-12-01-09-00-00.jsonl", "log-2026-12-01-10-00-00.jsonl"),
        ("test_001.jsonl", "test_002.jsonl", "test_003.jsonl"),
        ("gpt-4.1.jsonl", "gpt-5.1.jsonl", "gpt-5.2.jsonl"),
        ("a.jsonl.1", "b.jsonl", "old/a.jsonl"),
    ],
)
def test_separate_runs_stay_apart(tmp_path, names):
    assert len(logs_in(write(tmp_path / "logs", names))) == 3


@pytest.mark.parametrize("name", ["litellm.jsonl", "genai.otlp.jsonl", "claude-trace.jsonl", "claude-tap.jsonl"])
def test_traces_rotate_too(tmp_path, name):
    *older, newest = trace(name).splitlines(keepends=True)
    save(tmp_path / "logs" / f"{name}.1", b"".join(older))
    save(tmp_path / "logs" / name, newest)
    assert edits(tmp_path / "logs") == ["first", "append", "append", "rewrite", "tools"]


def test_a_call_that_was_copied_and_not_yet_truncated_counts_once(tmp_path):
    lines = [line(body(history), usage(0, 9, id="same"), at=at) for at, history in enumerate(HISTORIES)]
    save(tmp_path / "logs" / "a.jsonl.1", b"".join(lines[:2]))
    save(tmp_path / "logs" / "a.jsonl", b"".join(lines))
    assert edits(tmp_path / "logs") == ["first", "append", "delete"]


def test_a_file_that_is_empty_since_its_rotation_fails_no_check(capsys, tmp_path):
    save(tmp_path / "logs" / "a.jsonl.1", line(body("a")) + line(body("abc"), at=1))
    save(tmp_path / "logs" / "a.jsonl", b"")
    assert run(capsys, "check", tmp_path / "logs")[0] == 0
