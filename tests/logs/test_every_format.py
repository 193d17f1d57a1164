"""What every reader has to stand: damaged input, hostile text, and a log that arrives in pieces."""

import gc
import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from inspector.logs import FORMATS, Log, load_text, streams_in
from inspector.tracker.prompt import Node, quick_hash, standard_hash
from inspector.tracker.reports import row
from tests.every_format import EVERY_SAMPLE, FOLDER
from tests.mutations import change_a_field, exercised, logs_in
from tests.stored_values import change_values, is_database, with_each_text
from tests.watch.logs import run

CONTROLS = "\x1b\x07\x9b\u202e\r"
HOSTILE = f"[/red][bold]\x1b[2J\x1b]0;x{CONTROLS}"
TEXTS = ("text", "content", "output", "description", "title", "summary", "response", "model", "modelID", "cwd")
COMMANDS = (["report", "--top", "20"], ["report", "--json"], ["check"])


@pytest.fixture(params=EVERY_SAMPLE)
def folder(request, tmp_path):
    """A folder with a copy of one sample."""
    sample, copy = FOLDER / request.param, tmp_path / "logs"
    if sample.is_dir():
        return shutil.copytree(sample, copy)
    copy.mkdir()
    shutil.copy(sample, copy)
    return copy


def log_files(folder):
    return sorted({Path(stream.path) for streams in logs_in(folder) for stream in streams})


def rows_of(verdicts):
    """A later verdict replaces a pending one."""
    return {(each.conversation, each.number): row(each) for each in verdicts}


def segments_in(folder):
    verdicts = [verdict for streams in logs_in(folder) for verdict in Log(streams).read(final=True)]
    return {node.segment for verdict in verdicts for node in verdict.served.tip.after(0)}


def test_every_format_has_a_sample():
    assert {streams[0].format for name in EVERY_SAMPLE for streams in logs_in(FOLDER / name)} == FORMATS.keys()


def test_a_sample_is_read_without_a_problem_and_left_as_it_was(folder):
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    logs = [Log(streams) for streams in logs_in(folder)]
    assert [verdict for log in logs for verdict in log.read(final=True)]
    assert [problem for log in logs for problem in log.problems] == []
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


def test_a_prompt_is_found_again_in_its_log(folder):
    prompts = [segment for segment in segments_in(folder) if segment.is_prompt]
    assert prompts and [segment.preview for segment in prompts if not load_text(segment)] == []


def test_the_quick_hash_changes_nothing_but_the_keys_and_still_finds_each_prompt(folder):
    for streams in logs_in(folder):
        standard, quick = (list(Log(streams, hash=each).read(final=True)) for each in (standard_hash, quick_hash))
        assert [row(each) | {"key": ""} for each in quick] == [row(each) | {"key": ""} for each in standard]
        assert all(load_text(each.new_prompt) for each in quick if each.new_prompt)


def test_a_log_that_has_been_read_leaves_no_chain_behind(folder):
    def nodes():
        gc.collect()
        return sum(type(each) is Node for each in gc.get_objects())

    exercised(folder)
    before = nodes()
    exercised(folder)
    assert nodes() <= before


@pytest.mark.skipif(sys.platform != "linux", reason="lists open files in /proc")
def test_no_file_stays_open_while_a_verdict_is_looked_at(folder):
    """On Windows, that would keep the agent from renaming it."""
    for streams in logs_in(folder):
        for _ in Log(streams).read():
            opened = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
            assert [path for path in opened if path.startswith(str(folder))] == []


def test_hostile_text_stays_text(capsys, folder):
    calls = len(exercised(folder))
    for path in log_files(folder):
        change_values(path, lambda value: with_each_text(value, TEXTS, lambda text: HOSTILE + text))
    assert len(exercised(folder)) == calls
    shown = ["".join(run(capsys, *command, folder)[1:]) for command in COMMANDS]
    assert set(CONTROLS) & set("".join(shown)) == set()
    assert any(segment.opening.startswith(HOSTILE.encode()) for segment in segments_in(folder))


@pytest.mark.parametrize("seed", range(3))
def test_fields_of_any_value_raise_nothing(capsys, folder, seed):
    rng = random.Random(seed)

    def damaged(value):
        return change_a_field(rng, value, value) if rng.random() < share else value

    for path in log_files(folder) * 4:
        is_one_document = path.suffix != ".jsonl" and not is_database(path)
        share = 1 if is_one_document else 0.1
        change_values(path, damaged)
        exercised(folder)
    for command in COMMANDS:
        status, _, err = run(capsys, *command, folder)
        assert status in (0, 1, 2) and "inspector failed" not in err


@pytest.mark.parametrize("seed", range(3))
def test_damaged_bytes_raise_nothing_and_invent_no_call(folder, seed):
    rng, calls = random.Random(seed), len(exercised(folder))
    for path in log_files(folder):
        data = path.read_bytes()
        cut = rng.randrange(len(data))
        for spoilt in (data[:cut], data[:cut] + rng.randbytes(20) + data[cut + 20 :], data[:cut] + b"\0" * 4096):
            path.write_bytes(spoilt)
            # A fork whose parent is lost counts the calls that it copied, in their place.
            assert len(exercised(folder)) <= calls
        path.write_bytes(data)


def test_a_file_that_arrives_in_pieces_ends_as_the_whole(folder):
    """A database does not grow byte by byte. Each agent's own tests write one call by call."""
    rng = random.Random(0)
    for path in log_files(folder):
        streams = streams_in(str(path))[:1]
        whole = rows_of(Log(streams).read(final=True))
        data, log, seen = path.read_bytes(), Log(streams), []
        ends = [] if is_database(path) else sorted(rng.sample(range(len(data)), 25))
        for end in [*ends, len(data)]:
            path.write_bytes(data[:end])
            if log.outdated():
                log, seen = Log(streams), []
            seen += log.read(final=end == len(data))
        assert (rows_of(seen), log.problems) == (whole, [])
