import pytest

from inspector.logs import load_text
from tests.builders import START
from tests.pi import (
    ALL,
    OPENING,
    ZERO,
    compaction,
    edit,
    edits,
    entry,
    exchange,
    message,
    open_log,
    read,
    reply,
    result,
    sent,
    system,
    under,
    write,
)

FAILED = reply("cut", "x", stopReason="aborted", usage=ZERO)


@pytest.mark.parametrize(
    ("entries", "kind", "history"),
    [
        pytest.param([entry("label"), entry("new", message=5, name=[])], "append", ALL, id="unsent entries"),
        pytest.param(under("a1", entry("label")), "rewind", "q1,a1", id="branch"),
        pytest.param(under("a1", entry("branch_summary", summary="B")), "rewind", "q1,a1,B", id="branch summary"),
        pytest.param(under("lost", entry("label")), "append", ALL, id="missing parent"),
        pytest.param([compaction(firstKeptEntryId="q2")], "compaction", "S,q2,a2", id="compaction"),
        pytest.param([compaction(firstKeptEntryId="c")], "compaction", "S", id="nothing kept"),
        pytest.param([compaction(retainedTail=[message("user", "T")["message"]])], "compaction", "S,T", id="tail"),
        pytest.param(
            [compaction(firstKeptEntryId="a1", providerReplayThroughEntryId="q2")], "compaction", "S,a2", id="replay"
        ),
        pytest.param([edit("a1", None)], "delete", "q1,q2,a2", id="edit deletes"),
        pytest.param([edit("a1", None), edit("a1", {"content": "A"})], "rewrite", "q1,A,q2,a2", id="latest edit"),
        pytest.param([edit("a1", None), *under("a2", entry("label"))], "append", ALL, id="edit on another branch"),
        pytest.param([edit("a2", None), compaction(firstKeptEntryId="q2")], "compaction", "S,q2", id="kept and edited"),
        pytest.param([FAILED, result("x")], "append", ALL, id="failed turn"),
        pytest.param(
            [reply("r", "xy"), result("y")], "append", f"{ALL},r,x,y,of y,No result provided", id="unanswered call"
        ),
        pytest.param([entry("custom_message", content="C", display=False)], "append", f"{ALL},C", id="custom"),
        pytest.param([message("bashExecution", command="ls", output="x")], "append", f"{ALL},ls x", id="shell"),
        pytest.param([message("bashExecution", command="ls", excludeFromContext=True)], "append", ALL, id="excluded"),
        pytest.param([message("user", "u", "cut \ud83d")], "append", f"{ALL},cut \ufffd", id="lone surrogate"),
    ],
)
def test_context(tmp_path, entries, kind, history):
    *_, changed, after = read(write(tmp_path, [*OPENING, *entries, *exchange(3), *exchange(4)]))
    assert (changed.edit, sent(changed), after.edit) == (kind, f"{history},q3", "append")


def test_format_1_follows_line_order(tmp_path):
    verdicts = read(write(tmp_path, [*OPENING, compaction(firstKeptEntryIndex=3), *exchange(3)], ids=False))
    assert (edits(verdicts), sent(verdicts[2])) == ("first append compaction", "S,q2,a2,q3")


def test_a_branch_from_a_compaction_is_no_second_compaction(tmp_path):
    entries = [*OPENING, compaction(firstKeptEntryId="q2"), *exchange(3), *under("c", *exchange(4))]
    assert edits(read(write(tmp_path, entries))) == "first append compaction rewind"


@pytest.mark.parametrize(
    ("model", "change", "kind"),
    [
        ("anthropic/claude-sonnet-4-6", system("t", rules="new"), "system"),
        ("anthropic/claude-sonnet-4-6", system("t", rules=None), "system"),
        ("anthropic/claude-sonnet-4-6", system("t", ["grep"]), "tools"),
        ("anthropic/claude-opus-5-5", system("t", ["read"], [{"name": "read"}], rules="new"), "append"),
        ("openrouter/claude-opus-5-5", system("t", rules="new"), "system"),
        ("openai/gpt-5.5", system("t", rules="new"), "append"),
        ("openai/gpt-5.5", system("t", ["grep"]), "tools"),
        ("openai/gpt-6-sol", system("t", ["grep"]), "append"),
        ("openai/gpt-6-sol", system("t", [], [{"name": "read"}]), "tools"),
    ],
)
def test_where_a_change_lands_depends_on_the_model(tmp_path, model, change, kind):
    fields = dict(zip(("provider", "model"), model.split("/"), strict=True))
    entries = [system("s", ["read"], role_="coder", rules="old"), *exchange(1, **fields), change]
    verdicts = read(write(tmp_path, entries + exchange(2, **fields) + exchange(3, **fields)))
    assert edits(verdicts) == f"first {kind} append"
    assert all(load_text(node.segment) is not None for node in verdicts[2].served.tip.after(0))


def digest(value):
    return entry("custom", customType="system-prompt-digest", data={"digest": value})


@pytest.mark.parametrize(
    ("entries", "kind", "history"),
    [
        pytest.param([reply("r", "xy"), result("y")], "append", f"{ALL},r,y,of y,q3", id="dangling call"),
        pytest.param([entry("reset_boundary")], "first", "q3", id="clear"),
        pytest.param([digest("one")], "append", f"{ALL},q3", id="same prompt"),
        pytest.param([digest("two")], "system", f"{ALL},q3", id="another prompt"),
    ],
)
def test_oh_my_pi(tmp_path, entries, kind, history):
    last = read(write(tmp_path, [digest("one"), *OPENING, *entries, *exchange(3)], omp=True))[-1]
    thread = last.request.thread
    assert (last.edit, sent(last), thread.agent, thread.title.preview) == (kind, history, "oh-my-pi", "Coupons")


def with_result(outcome):
    return [message("user", "q"), reply("r", "x"), outcome, reply("done"), *exchange(1)]


PRUNED = result("x", "[Output truncated - 900 tokens]", prunedAt=(START + 6.5) * 1000)


def test_a_first_read_dates_a_prune(tmp_path):
    verdicts = read(write(tmp_path, with_result(PRUNED) + exchange(2) + exchange(3), omp=True))
    assert edits(verdicts) == "first append append rewrite append"


@pytest.mark.parametrize("after", [PRUNED, result("x", "[shaken ~900 tokens]")], ids=["dated", "undated"])
def test_a_replaced_file_keeps_earlier_calls_and_shows_the_edit(tmp_path, after):
    log = open_log(write(tmp_path, with_result(result("x")), omp=True))
    assert edits(log.read()) == "first append append"
    write(tmp_path, with_result(after) + exchange(2), omp=True)
    assert not log.outdated()
    (changed,) = log.read()
    assert (changed.edit, changed.edits[0].removed[0].segment.preview) == ("rewrite", "of x")
    write(tmp_path, with_result(after) + exchange(2) + exchange(3), omp=True)
    assert edits(log.read()) == "append"
