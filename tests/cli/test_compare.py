from pathlib import Path

from tests.builders import body, line, said, usage
from tests.watch.logs import run, save

LOCAL = Path(__file__).parents[2] / "sample_sessions" / "local-server.jsonl"


def a_run(path, *counts, **settings):
    lines = (line(body("abcde"[: 2 * n + 1], **settings), usage(*each, 0), at=n) for n, each in enumerate(counts))
    return save(path, b"".join(lines))


def compared(capsys, old, new):
    status, out, _ = run(capsys, "compare", old, new)
    assert status == 0
    cells = ([cell.strip() for cell in each.split("|")[1:-1]] for each in out.splitlines() if each.startswith("|"))
    return out, {name: figures for name, *figures in cells}


def test_it_leads_with_cost_and_the_cold_cost_shows_a_run_that_was_only_warmed(capsys, tmp_path):
    cold = a_run(tmp_path / "old", (0, 100_000), (100_000, 20_000))
    warmed = a_run(tmp_path / "new", (100_000, 0), (120_000, 0))
    out, table = compared(capsys, cold, warmed)
    assert out.startswith("**Input cost: down by $0.41") and "API prices" in out
    assert table["Input cost"] == ["$0.48", "$0.066", "-$0.41", "-86%"]
    assert table["Input cost, from cold"] == ["~$0.48", "~$0.48", "~$0.00", ""]
    assert table["Tokens computed"] == table["Tokens written"] == ["120,000", "0", "-120,000", "-100%"]
    assert table["Tokens read"] == ["100,000", "220,000", "+120,000", "+120%"]
    assert all(set(cell) == set("-:") for cell in list(table.values())[1])


def test_a_local_server_is_compared_in_seconds(capsys):
    out, table = compared(capsys, LOCAL, LOCAL)
    assert out.startswith("**Prefill time: no change") and table["Input cost"][:2] == ["unpriced", "unpriced"]


def test_a_run_that_is_priced_only_in_part_is_compared_in_tokens(capsys, tmp_path):
    old = a_run(tmp_path / "old", (0, 5000))
    a_run(tmp_path / "new" / "priced", (0, 1000))
    a_run(tmp_path / "new" / "not", (0, 9000), model="claude-unheard-of-9")
    out, _ = compared(capsys, old, tmp_path / "new")
    assert out.startswith("**Tokens computed: up by 5,000") and "new run has 1 request with no price" in out


def test_a_name_stays_text(capsys, tmp_path):
    path = a_run(tmp_path / "a`|\x1b", (0, 5000))
    assert f"`` {tmp_path}/a`|␛ ``" in compared(capsys, path, path)[0]


def test_a_side_without_requests_is_exit_2(capsys, tmp_path):
    status, out, err = run(capsys, "compare", LOCAL, tmp_path)
    assert (status, out) == (2, "") and f"no answered requests in {tmp_path}" in err


def test_a_model_that_may_have_no_cache_gets_no_hit_rate(capsys, tmp_path):
    def chat(model):
        bodies = ({"model": model, "messages": said("abcde"[:length], 1500)} for length in (1, 3, 5))
        return save(
            tmp_path / model, b"".join(line(each, url="https://example.test/chat/completions") for each in bodies)
        )

    out, table = compared(capsys, chat("gpt-5"), chat("acme-1"))
    assert table["Hit rate"][0].startswith("~") and table["Hit rate"][1:] == ["unknown", "", ""]
    assert "new run has 3 requests to a model of no known family" in out
