"""`simulate`, and the tables and Markdown of `report`."""

import json
import re
import time
from pathlib import Path

import pytest

from tests.builders import START, body, line, tool_turn, usage
from tests.watch.logs import run, save

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "sample_sessions"


def rows(capsys, *words):
    status, out, _ = run(capsys, *words, "--json")
    assert status == 0
    return [json.loads(each) for each in out.splitlines()]


def test_json_has_a_row_a_policy_as_typed_after_the_log_itself(capsys):
    logged, hour, cut = rows(
        capsys, "simulate", SAMPLES / "expiry.jsonl", "--policy", "lifetime=1h", "--policy", "cap=0.1K"
    )
    assert [row["policy"] for row in (logged, hour, cut)] == ["as logged", "lifetime=1h", "cap=0.1K"]
    assert hour["saved_usd"] == pytest.approx(logged["cost_usd"] - hour["cost_usd"], abs=1e-5) and hour["saved_usd"] > 0
    assert logged["billed_usd"] == pytest.approx(logged["cost_usd"], rel=0.01)
    assert (hour["context_kept"], cut["context_kept"] < 1) == (1, True)
    manual = (ROOT / "docs" / "simulate.md").read_text("utf-8")
    assert [name for name in logged if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_every_sample_fits_80_columns(capsys, sample):
    for words in (["simulate"], ["report", "--by", "source"], ["report", "--by", "session"]):
        status, out, _ = run(capsys, *words, sample)
        assert status == (2 if sample.suffix == ".md" else 0)
        assert max(map(len, out.splitlines()), default=0) <= 80


def test_a_local_server_is_judged_in_seconds(capsys):
    out = run(capsys, "simulate", SAMPLES / "local-server.jsonl")[1]
    assert "seconds of prefill" in out and "$" not in out
    assert rows(capsys, "simulate", SAMPLES / "local-server.jsonl")[0]["seconds"] > 0


def test_a_mistyped_policy_is_exit_2_with_the_terms(capsys):
    status, out, err = run(capsys, "simulate", SAMPLES / "healthy.jsonl", "--policy", "prun=3")
    assert (status, out) == (2, "") and all(term in err for term in ("prun=3", "keepalive=N", "cold"))


def test_a_log_in_which_every_call_failed_is_no_all_clear(capsys, tmp_path):
    path = save(tmp_path / "a", line(body("a"), {"status": 500}) + line(body("a"), {"status": 500}, at=5))
    assert "Every request failed" in run(capsys, "report", path)[1]
    assert run(capsys, "simulate", path)[::2] == (2, f"inspector: no requests in {path}\n")


@pytest.mark.parametrize("by", ["day", "project", "model", "session", "source"])
def test_groups_add_up_to_the_requests(capsys, by):
    requests, groups = rows(capsys, "report", SAMPLES), rows(capsys, "report", SAMPLES, "--by", by)
    for field in ("cost_usd", "output_usd"):
        assert sum(row[field] or 0 for row in groups) == pytest.approx(
            sum(row[field] or 0 for row in requests), abs=1e-5
        )
    assert list(groups[0])[:7] == ["group", "requests", "prompt", "read", "cost_usd", "lost_usd", "output_usd"]


@pytest.mark.parametrize("words", [["simulate"], ["report"], ["report", "--by", "model"]], ids=" ".join)
def test_markdown_has_a_well_formed_table(capsys, words):
    table = re.search(r"(^\|.*\n)+", run(capsys, *words, SAMPLES / "demo.jsonl", "--markdown")[1], re.M)[0].splitlines()
    assert len({each.count("|") for each in table}) == 1 and re.fullmatch(r"[|: -]+", table[1])


def test_the_report_leads_with_the_largest_saving_and_dates_its_prices(capsys):
    out = run(capsys, "report", SAMPLES / "demo.jsonl")[1]
    assert out.index("Saves") < out.index("hit rate") < out.index("Causes") < out.index("Nothing to fix")
    assert re.search(r"prices as of \d{4}-\d\d-\d\d", out) and "since: paid back" in out


def test_only_a_live_session_is_told_whether_to_compact(capsys, tmp_path):
    def log(at):
        return line(body("a"), usage(0, 3000), at) + line(body("abc"), usage(3000, 150_000), at + 1)

    live, old = (
        save(tmp_path / "a", log(time.time() - START - 20)),
        save(tmp_path / "b", log(time.time() - START - 9000)),
    )
    assert "Compacting now costs" in run(capsys, "report", live)[1]
    assert "Compacting" not in run(capsys, "report", old)[1]


@pytest.mark.parametrize("by", ["model", "session", "source"])
def test_logged_text_stays_text_in_every_table(capsys, tmp_path, by):
    hostile = "[red]<b>|\x1b[2J\u202e"
    messages = [{"role": "user", "content": [{"type": "text", "text": hostile}]}, *tool_turn("a")]
    messages[1]["content"][0]["name"] = hostile
    path = save(tmp_path / "a", line(body(messages, model=f"claude-{hostile}")))
    text, markdown, data = (
        run(capsys, "report", path, "--by", by, *more)[1] for more in ([], ["--markdown"], ["--json"])
    )
    assert "[red]<b>|␛[2J" in text and r"\[red\]\<b\>\|␛" in markdown
    assert not {"\x1b", "\u202e"} & set(text + markdown + data)


def test_a_source_that_was_never_sent_is_not_called_unpriced(capsys, tmp_path):
    response = usage(0, 3000)
    response["usage"]["output_tokens"] = 50
    path = save(tmp_path / "a", line(body("a"), response))
    out = run(capsys, "report", path, "--by", "source")[1]
    assert "assistant" in out and "unpriced" not in out
