import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import body, line, log, said, tool, usage
from tests.watch.logs import run, save

APPENDS = log(body("a"), body("abc"), body("abcde"))
TWO_DELETES = log(body("abcdefg"), body("adefghi"), body("afghijk"))


@pytest.fixture
def check(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(data, *words):
        save(tmp_path / "logs" / "run.jsonl", data)
        return run(capsys, "check", "logs", *words)

    return check


@pytest.mark.parametrize(
    ("before", "after", "failure"),
    [
        (body("abcde"), body("adefg"), r"delete: .*messages\[1\]"),
        (body(said("abcde", 5)), body(said("aXcdefg", 5)), r"rewrite: .*messages\[1\]"),
        (body("abc"), body("abcde", system="Be brief."), r"system: .*system\[0\]"),
        (body("abc"), body("abcde", tools=[tool("grep"), tool("read"), tool("edit")]), r"tools: .*tools\[0\]"),
        (body("abc", mark=None), body("abcde", mark=None), "unmarked: "),
    ],
    ids=["delete", "tiny rewrite", "system", "tools", "unmarked"],
)
def test_a_failure_names_file_line_place_and_fix(check, before, after, failure):
    status, out, _ = check(log(before, after))
    assert status == 1 and re.match(rf"logs/run.jsonl:2: {failure}.*\n    Fix: \w", out)


@pytest.mark.parametrize(
    ("data", "words", "status", "said"),
    [
        (APPENDS, [], 0, "Passed: 3 requests in 1 conversation."),
        (log(body("abc"), body("abX")), [], 0, "Passed"),
        (TWO_DELETES, ["--allow", "delete"], 0, "2 excused"),
        (TWO_DELETES, ["--allow", "delete:2"], 0, "2 excused"),
        (TWO_DELETES, ["--allow", "delete:1"], 1, "2 delete (1 allowed)"),
        (TWO_DELETES, ["--allow", "insert"], 1, "Failed: 2 delete."),
        (TWO_DELETES, ["--allow", "delete", "--max-lost-tokens", 100], 1, "tokens lost (100 allowed)"),
        (APPENDS, ["--max-lost-tokens", 0, "--min-hit-rate", "50%"], 0, "Passed"),
        (APPENDS + line(body("X"), {"status": 529}), [], 0, "except 1 that got an HTTP error"),
        (line(body("a"), usage(3000, 1000, 0)), ["--min-hit-rate", 0.7], 0, "Passed"),
        (APPENDS, ["--min-hit-rate", 0.9], 1, "a hit rate of ~"),
        (line(body("a"), usage(3000, 1000, 0)), ["--min-hit-rate", 0.8], 1, "a hit rate of 75.00%"),
    ],
    ids=lambda value: "log" if isinstance(value, bytes) else None,
)
def test_allowances_and_budgets(check, data, words, status, said):
    result, out, _ = check(data, *words)
    assert result == status and said in out


@pytest.mark.parametrize(
    ("data", "words", "cause"),
    [
        (b"", [], "it is empty"),
        (b'{"label": 1}\n', [], "no requests"),
        (line(body("a"), {"status": 500}), [], "no requests"),
        (log(body("a")), [], "nothing could be compared"),
        (
            log(body("a"), body("Xbc", tools=[], system="Another agent.")),
            ["--max-lost-tokens", 0],
            "nothing could be compared",
        ),
        (APPENDS + b'{"request": {"method": "POST", "body": "{\\"model\\": "}}\n', [], "body is text"),
        (APPENDS + b"garbage\n", [], "run.jsonl:4"),
        (APPENDS[:-40], [], "cut short"),
        (APPENDS, ["--allow", "deletes"], "not a kind"),
        (APPENDS, ["--allow", "delete:"], "not a whole number"),
        (APPENDS, ["--min-hit-rate", "80"], "from 0 to 1"),
        (APPENDS, ["--min-hit-rate", "nan"], "from 0 to 1"),
        (APPENDS, ["missing"], "no such file"),
    ],
    ids=lambda value: "log" if isinstance(value, bytes) else None,
)
def test_it_cannot_pass_by_accident(check, data, words, cause):
    status, out, err = check(data, *words)
    assert status == 2 and cause in err and "Passed" not in out


def test_a_good_log_does_not_cover_for_an_empty_folder_or_a_garbled_file(check, tmp_path):
    (tmp_path / "empty").mkdir()
    save(tmp_path / "logs" / "data.jsonl", b'{"label": 1}\n')
    assert check(APPENDS)[0] == 0
    assert check(b"", "empty")[0] == 2
    save(tmp_path / "logs" / "cut.jsonl", APPENDS[:99])
    assert check(b"")[0] == 2


UNREAD = {
    "empty.jsonl": b"",
    "pretty.json": json.dumps(body("a"), indent=2).encode(),
    "array.json.gz": gzip.compress(json.dumps([body("a")]).encode()),
    "wide.NDJSON": APPENDS.decode().encode("utf-16"),
    "quoted.jsonl": line(json.dumps(body("a"))),
    "wrapped.jsonl": json.dumps({"kwargs": body("a")}).encode(),
}


@pytest.mark.parametrize(("name", "data"), UNREAD.items(), ids=UNREAD)
def test_a_good_log_does_not_cover_for_requests_that_were_not_read(check, tmp_path, name, data):
    save(tmp_path / "logs" / "settings.json", b'{\n "model": "any"\n}')
    save(tmp_path / "logs" / name, data)
    status, _, err = check(APPENDS)
    assert (status, re.findall(r"logs/(.*): not read", err)) == (2, [name])


@pytest.mark.parametrize(("system", "status"), [('"You fix bugs."', 0), ('f"Turn {len(messages)}."', 1)])
def test_the_manuals_pytest_recipe(tmp_path, system, status):
    manual = (Path(__file__).parents[2] / "docs" / "ci.md").read_text()
    agent, recipe = re.findall(r"```python\n(.*?)```", manual, re.S)
    (tmp_path / "agent.py").write_text(agent.replace('"You fix bugs."', system))
    (tmp_path / "test_cache.py").write_text(recipe)
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "--basetemp", tmp_path / "scratch"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status and ("system[0]" in done.stdout) == bool(status), done.stdout


@pytest.mark.parametrize(("model", "is_assumed"), [("acme-1", True), ("gpt-5", False)])
def test_a_hit_rate_that_rests_on_an_assumed_cache_says_so(check, model, is_assumed):
    bodies = ({"model": model, "messages": said("abcde"[:length], 1500)} for length in (1, 3, 5))
    data = b"".join(line(each, url="https://example.test/chat/completions") for each in bodies)
    status, out, _ = check(data, "--min-hit-rate", "10%")
    assert (status, "assumes an automatic cache for 3 requests" in out) == (0, is_assumed)
