import json
import os
import re
from pathlib import Path

import pytest

from inspector.logs.containers.files import zstd
from inspector.scan.running import json_lines
from inspector.tracker import Tracker
from tests.builders import body, line, log, prose, said, tool, usage
from tests.watch.logs import run, save, transcript, turns

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "sample_sessions"


def rows(capsys, *words):
    status, out, _ = run(capsys, "report", "--json", *words)
    assert status == 0
    return [json.loads(each) for each in out.splitlines()]


def ticking(count, name="status", **settings):
    clocks = (tool(name, f" It is 09:00:0{n}.") for n in range(count))
    return log(
        *(body("abcdefghi"[: 2 * n + 1], tools=[tool("read"), clock], **settings) for n, clock in enumerate(clocks))
    )


def test_rows_come_in_each_logs_order_with_the_path_below_the_folder(capsys, tmp_path):
    save(tmp_path / "b.jsonl", turns(3))
    path = save(tmp_path / ".hidden" / "odd name [1].log", turns(2, "x"))
    save(tmp_path / "notes.md", b"# Not a log")
    places = [(row["file"], row["line"]) for row in rows(capsys, tmp_path)]
    assert places == [
        (".hidden/odd name [1].log", 1),
        (".hidden/odd name [1].log", 2),
        *(("b.jsonl", n) for n in (1, 2, 3)),
    ]
    assert rows(capsys, path)[0]["file"] == path.name


def test_the_manual_names_every_field(capsys, tmp_path):
    manual = (ROOT / "docs" / "reports.md").read_text()
    assert [name for name in rows(capsys, save(tmp_path / "a", turns(1)))[0] if f"`{name}`" not in manual] == []


def test_a_replaced_verdict_is_not_printed_and_keeps_its_place():
    tracker = Tracker()
    sent, other = tracker.track(body("a"), pending=True), tracker.track(body("x", system="Other."))
    lines = json_lines([sent, other, tracker.complete(sent, usage(0, 4000))], {"": "a"}).splitlines()
    assert [(json.loads(each)["line"], json.loads(each)["write"]) for each in lines] == [(1, 4000), (2, None)]


def test_a_recurring_cause_is_one_finding_with_its_place_texts_fix_and_advice(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "run.jsonl", ticking(4))
    status, out, err = run(capsys, "report", "run.jsonl")
    assert (status, err) == (0, "")
    assert re.search(r"^ 1 A clock changed in the tool status +3 +~[\d.]+k +~\$0\.\d+$", out, re.M)
    assert re.search(r"worst +run.jsonl:4\n.*was .*09:00:02.*now .*09:00:03.*fix ", out, re.S)
    assert "API prices" in out and "Saves ~$" in out and "\n 2 " not in out


def test_a_healthy_log_says_so(capsys):
    out = run(capsys, "report", SAMPLES / "healthy.jsonl")[1]
    assert "No breaks" in out and "Causes" not in out and "~" not in out.partition("\n")[2]


@pytest.mark.parametrize(("model", "claim"), [("acme-1", "· Cache unknown"), ("gpt-5", "✓ No breaks predicted")])
def test_without_cache_counts_only_a_known_model_gets_an_all_clear(capsys, tmp_path, model, claim):
    bodies = ({"model": model, "messages": said("abcde"[:length], 1500)} for length in (1, 3, 5))
    lines = (line(each, at=at, url="https://example.test/v1/chat/completions") for at, each in enumerate(bodies))
    out = run(capsys, "report", save(tmp_path / "run.jsonl", b"".join(lines)))[1]
    assert claim in out
    assert ("% hit rate" in out) == ("No breaks" in claim)


@pytest.mark.parametrize(("read", "claim"), [(0, "· A shared prefix missed"), (2944, "✓ No breaks")])
def test_two_questions_that_read_nothing_get_no_all_clear(capsys, tmp_path, read, claim):
    def asked(question, read, at):
        messages = [{"role": "system", "content": prose("system", 3000)}, {"role": "user", "content": question}]
        counts = {"prompt_tokens": 3020, "prompt_tokens_details": {"cached_tokens": read}}
        return line(
            {"model": "gpt-5", "messages": messages},
            {"usage": counts},
            at,
            "https://api.openai.com/v1/chat/completions",
        )

    path = save(tmp_path / "run.jsonl", asked("Why?", 0, 0) + asked("When?", read, 20))
    assert claim in run(capsys, "report", path)[1]


def test_an_unpriced_model_is_never_free_and_a_local_server_costs_time(capsys, tmp_path):
    unpriced = run(capsys, "report", save(tmp_path / "a", ticking(3, model="claude-unheard-of-9")))[1]
    local = run(capsys, "report", SAMPLES / "local-server.jsonl")[1]
    assert "unpriced" in unpriced and "of prefill" in local and "$" not in unpriced + local


def test_it_fits_one_screen_until_more_is_asked_for(capsys, tmp_path):
    for name in "abcdefghijkl":
        save(tmp_path / f"{name}.jsonl", ticking(2, f"{name}_{'表' * 60}"))
    short, long = (run(capsys, "report", tmp_path, *more)[1] for more in ((), ("--top", 12)))
    assert short.count("\n") < 40 and "--top 12" in short and long.count(" was ") == 12
    assert max(len(each) + each.count("表") for each in long.splitlines()) <= 80


def test_colour_changes_no_character(capsys, monkeypatch):
    plain = run(capsys, "report", SAMPLES / "demo.jsonl")[1]
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    coloured = run(capsys, "report", SAMPLES / "demo.jsonl")[1]
    assert coloured != plain == re.sub(r"\x1b\[[\d;]*m", "", coloured)


def test_a_bare_report_covers_the_current_project_and_says_so(capsys, home, tmp_path, monkeypatch):
    save(home / ".claude/projects/here/a.jsonl", transcript("a", 2, tmp_path))
    save(home / ".claude/projects/there/b.jsonl", transcript("b", 3))
    monkeypatch.chdir(tmp_path)
    assert re.search(r"this project.*--all.*\n2 requests", run(capsys, "report")[1], re.S)
    assert "this project" in run(capsys, "report", "--json")[2]
    assert "all projects\n5 requests" in run(capsys, "report", "--all")[1]
    monkeypatch.chdir(home / ".claude")
    status, _, err = run(capsys, "report")
    assert status == 2 and "--all" in err


def test_since_leaves_requests_out_but_still_judges_against_them(capsys, tmp_path):
    path = save(tmp_path / "a", turns(4))
    assert rows(capsys, path, "--since", "2026-12-01T09:00:03Z") == rows(capsys, path)[2:]
    assert rows(capsys, path, "--since", "2999-01-01") == []
    assert len(rows(capsys, path, "--since", "9999w")) == 4


def test_a_damaged_line_is_told_and_the_rest_is_read(capsys, tmp_path):
    save(tmp_path / "a.jsonl", turns(1) + b"garbage\n" + turns(2, first=2))
    save(tmp_path / "b.jsonl.gz", b"not gzip")
    status, out, err = run(capsys, "report", tmp_path)
    assert status == 0 and "2 requests" in out
    assert "a.jsonl:2: line skipped: " in err and "b.jsonl.gz: not read" in err


def test_a_packed_copy_beside_the_plain_file_counts_once(capsys, tmp_path):
    for name in ("a.jsonl.zst", "b.jsonl.zst"):
        save(tmp_path / name, zstd.compress(turns(1, name[0])))
    save(tmp_path / "a.jsonl", turns(2))
    assert [row["file"] for row in rows(capsys, tmp_path)] == ["a.jsonl", "a.jsonl", "b.jsonl.zst"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing"], "no such file"),
        (["loop"], "no such file"),
        (["notes.txt"], "no request or agent record"),
        (["good/a", "notes.txt"], "no request or agent record"),
        (["pipe"], "pipe"),
        (["empty"], "no requests in empty"),
        ([], "inspector demo"),
        (["good", "--since", "soon"], "not like 90m"),
        (["good", "--since", "9999-12-31T23:59-12:00"], "not like 90m"),
    ],
)
def test_a_bad_call_is_exit_2_with_its_cause(capsys, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "notes.txt", b"Hello")
    save(tmp_path / "good" / "a", line(body("a", system=prose("s"))))
    (tmp_path / "empty").mkdir()
    (tmp_path / "loop").symlink_to("loop")
    os.mkfifo("pipe")
    status, _, err = run(capsys, "report", *words)
    assert status == 2 and message in err


@pytest.mark.parametrize("spelling", [rb"\1\2.0", rb'\1"\2"'], ids=["with a point", "as text"])
def test_a_transcripts_counts_may_be_spelled_otherwise(capsys, tmp_path, spelling):
    plain = transcript("s", 3)
    respelled = re.sub(rb'(_tokens": )(\d+)', spelling, plain)
    found = [rows(capsys, save(tmp_path / name / "s.jsonl", data)) for name, data in (("a", plain), ("b", respelled))]
    assert respelled != plain and [[each["read"] for each in log] for log in found] == [[0, 5000, 10000]] * 2
