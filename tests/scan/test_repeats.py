"""A call counts once, however many logs hold it, and calls that only look alike all count."""

import gzip
import json
from collections import Counter

import pytest

from inspector.scan import batch, file_tree
from tests.builders import START, body, line, said, usage
from tests.watch.logs import recording, run, save, transcript, turns

RANDOM_ID = "msg_01XFDUDYJgAACzvnptvVoYEL"


def counted(capsys, folder):
    """The rows of each file, once `report` and `check` are seen to agree with them."""
    status, out, err = run(capsys, "report", folder, "--json")
    assert (status, err) == (0, "")
    rows = [json.loads(line) for line in out.splitlines()]
    assert f"{len(rows)} request" in run(capsys, "report", folder)[1]
    assert f"{len(rows)} request" in run(capsys, "check", folder, "--min-hit-rate", "0.0001")[1]
    return Counter(row["file"] for row in rows)


def mocked(ids, opening="a", start=0, dated=True, **more):
    """A run against a mock whose usage never varies."""
    names = [f"{opening}{n}" for n in range(2 * len(ids))]
    records = [
        {"request": body(said(names[: 2 * n + 1])) | more, "response": usage(4000, 100) | {"id": each}}
        | ({"timestamp": START + start + n} if dated else {})
        for n, each in enumerate(ids)
    ]
    return "".join(json.dumps(record) + "\n" for record in records).encode()


CASES = {
    "a recording beside its transcript": ({"t": transcript("s", 4), "r": recording("s", 4)}, {"r": 4}),
    "a session recorded at first": ({"t": transcript("s", 5), "r": recording("s", 2)}, {"r": 2, "t": 3}),
    "a session recorded in two runs": (
        {"t": transcript("s", 6), "r1": recording("s", 2), "r2": recording("s", 6, first=5)},
        {"r1": 2, "r2": 2, "t": 2},
    ),
    "an agent that logs ids of its own": (
        {"t": transcript("s", 3).replace(b"msg_s_", b"its-own-id-"), "r": recording("s", 3)},
        {"r": 3},
    ),
    "the request's id in place of the response's": (
        {"t": transcript("s", 3).replace(b"msg_s_", b"req_s_"), "r": recording("s", 3)},
        {"r": 3},
    ),
    "two summarising calls that the agent logs as one": (
        {
            "t": transcript("s", 1).replace(b"msg_s_", b"its-own-id-"),
            "r": line(body("a"), usage(0, 3000, plain=3)) + line(body("abc"), usage(0, 2000, plain=0), at=0.5),
        },
        {"r": 2},
    ),
    "a gateway with one id, recorded": (
        {"t": transcript("s", 1).replace(b"msg_s_1", b"same"), "r": recording("s", 3, one_id="same")},
        {"r": 3},
    ),
    "another session with the same counts": (
        {"t": transcript("s", 3), "u": transcript("u", 3), "r": recording("s", 3)},
        {"r": 3, "u": 3},
    ),
    "the same ids and counts, an hour later": (
        {"t": transcript("s", 3, start=3600), "r": recording("s", 3)},
        {"r": 3, "t": 3},
    ),
    "a copy": ({"run": turns(3), "run copy": turns(3)}, {"run": 3}),
    "a packed copy": ({"run": turns(3), "old/run.gz": gzip.compress(turns(3))}, {"run": 3}),
    "a copy from before the log grew": ({"a": turns(2), "grown": turns(4)}, {"grown": 4}),
    "two copies that overlap": ({"a": turns(4), "b": turns(6, first=4)}, {"a": 4, "b": 2}),
    "a copy without times": ({"a": mocked(["1", "2"], dated=False), "b": mocked(["1", "2"], dated=False)}, {"a": 2}),
    "an excerpt without times": (
        {"a": mocked([RANDOM_ID, RANDOM_ID + "2"], dated=False), "b": mocked([RANDOM_ID], dated=False)},
        {"a": 2},
    ),
    "two recorders in a row": (
        {"a": mocked([RANDOM_ID, RANDOM_ID + "2"]), "b": mocked([RANDOM_ID, RANDOM_ID + "2"], start=0.004)},
        {"a": 2},
    ),
    "a mock that counts, run twice": ({"a": mocked(["1", "2"]), "b": mocked(["1", "2"], start=0.01)}, {"a": 2, "b": 2}),
    "a mock with one id, run twice": (
        {"a": mocked([RANDOM_ID] * 2), "b": mocked([RANDOM_ID] * 2, start=0.01)},
        {"a": 2, "b": 2},
    ),
    "a mock with one id, in two tests": (
        {"a": mocked([RANDOM_ID]), "b": mocked([RANDOM_ID], "b")},
        {"a": 1, "b": 1},
    ),
    "a fixed clock, and runs that begin alike": (
        {"a": turns(2) + turns(3, "x", first=3), "b": turns(2) + turns(3, "y", first=3)},
        {"a": 3, "b": 3},
    ),
    "redacted ids, with and without streaming": (
        {
            "a": mocked(["chatcmpl-REDACTED_10", "chatcmpl-REDACTED_11"], dated=False),
            "b": mocked(["chatcmpl-REDACTED_10", "chatcmpl-REDACTED_11"], dated=False, stream=True),
        },
        {"a": 2, "b": 2},
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_each_call_counts_once_also_from_the_index(capsys, tmp_path, monkeypatch, files, expected):
    monkeypatch.setattr(file_tree, "CLOCK_TICK_NS", -1)
    for name, data in files.items():
        save(tmp_path / name, data)
    assert counted(capsys, tmp_path) == expected
    monkeypatch.setattr(batch, "run", None)
    assert counted(capsys, tmp_path) == expected


def test_a_call_counts_in_the_transcript_again_once_the_recording_is_gone(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(file_tree, "CLOCK_TICK_NS", -1)
    save(tmp_path / "t", transcript("s", 5))
    path = save(tmp_path / "r", recording("s", 2))
    assert counted(capsys, tmp_path) == {"r": 2, "t": 3}
    save(path, recording("s", 3, first=3))
    assert counted(capsys, tmp_path) == {"r": 3, "t": 2}
    path.unlink()
    assert counted(capsys, tmp_path) == {"t": 5}


def test_a_call_after_the_recorded_ones_is_still_judged_against_them(capsys, tmp_path):
    save(tmp_path / "t", transcript("s", 3))
    save(tmp_path / "r", recording("s", 2))
    assert json.loads(run(capsys, "report", tmp_path, "--json")[1].splitlines()[-1])["edit"] == "append"


def test_compare_counts_within_each_side_and_not_across_them(capsys, tmp_path):
    for name in ("old/run", "new/run", "twice/run", "twice/copy"):
        save(tmp_path / name, recording("s", 3))
    once, twice = (run(capsys, "compare", tmp_path / "old", tmp_path / name)[1] for name in ("new", "twice"))
    assert once.replace("/new", "").split() == twice.replace("/twice", "").split() != []


@pytest.mark.parametrize(("other", "groups"), [("/code/shop", ["/code/shop"]), ("/code/blog", ["unknown"])])
def test_a_recording_takes_the_project_that_all_its_transcripts_name(capsys, tmp_path, other, groups):
    save(tmp_path / "s", transcript("s", 2))
    save(tmp_path / "u", transcript("u", 2, project=other, start=300))
    save(tmp_path / "r", recording("s", 2) + recording("u", 2, start=300))
    rows = run(capsys, "report", tmp_path, "--by", "project", "--json")[1].splitlines()
    assert [json.loads(row)["group"] for row in rows] == groups
