"""What segments and real edits cost, and what a live session should do."""

import pytest

from inspector.tracker import Summariser, Tracker, overview
from inspector.tracker.simulation import Ledger, cost_by_source, outlook
from tests.builders import START, body, said, tool_turn, usage
from tests.harness import CLAUDE, GPT, LOCAL, Harness, Turn, piece, turns

READ, WRITE = 0.3e-6, 3.75e-6


@pytest.mark.parametrize("model", [CLAUDE, GPT])
@pytest.mark.parametrize("terms", [{}, {"prune": 2, "batch": 3000}, {"window": 15_000}], ids=str)
def test_sources_add_up_to_the_bill(model, terms):
    run = Harness(model, turns(5, 30, undoing=True), **terms)
    sources = cost_by_source(run.tracker, run.verdicts)
    assert sum(each.usd for each in sources) == pytest.approx(run.usd)
    assert sum(each.carried for each in sources) == sum(each.served.prompt for each in run.verdicts)
    assert sum(each.output_usd for each in sources) == pytest.approx(sum(each.output_usd for each in run.verdicts))
    lost = sum(each.lost_usd for each in run.verdicts if each.loss)
    assert sum(each.lost_usd for each in sources) == pytest.approx(lost)


def test_a_result_costs_its_write_its_reads_and_an_expiry():
    call = [piece("reply", 50), piece("call", 30, "c0001"), piece("result", 5000, "c0001")]
    chat = [Turn(pause, [piece("reply", 50), piece("user", 20)]) for pause in (10, 10, 900)]
    run = Harness(CLAUDE, [Turn(0, [piece("user", 200)]), Turn(10, call), *chat])
    (result,) = next(
        each for each in cost_by_source(run.tracker, run.verdicts) if each.source == "result:read"
    ).segments
    assert (result.tokens, result.requests, result.last_request, result.label.name) == (5000, 4, 5, "read")
    assert result.usd == pytest.approx(5000 * (2 * WRITE + 2 * READ))


def test_unpriced_sources_are_not_free():
    run = Harness(LOCAL, turns(1, 5))
    assert {each.usd for each in cost_by_source(run.tracker, run.verdicts)} == {None}


def pruned_then(later):
    """A 20,000-token result is pruned from before 3,000 tokens that stay, and that many requests follow."""
    start, rest = [*said("a"), *tool_turn("big", 20_000)], said("abc", 1500)[1:]
    stubbed = [*said("a"), *tool_turn("big", 0)]
    stubbed[-1]["content"][0]["content"] = "[pruned]"
    more = said(["x", *(f"m{n}" for n in range(2 * later))], 20)[1:]
    tracker = Tracker()
    histories = [start, start + rest, *(stubbed + rest + more[: 2 * n] for n in range(later + 1))]
    return tracker, [tracker.track(body(each), time=START + n) for n, each in enumerate(histories)]


@pytest.mark.parametrize(("later", "paid_back"), [(0, False), (5, True)])
def test_a_prune_that_has_paid_back_is_no_longer_a_fault(later, paid_back):
    tracker, verdicts = pruned_then(later)
    ledger, summariser = Ledger(), Summariser(tracker)
    for verdict in verdicts:
        ledger.add(verdict)
        summariser.add(verdict)
    entry, whole = ledger.entry(verdicts[2]), overview(summariser.summaries())
    assert (entry.kind, entry.paid_back, ledger.entry(verdicts[1])) == ("prune", paid_back, None)
    assert entry.cost == pytest.approx(verdicts[2].lost_usd)
    assert entry.saved == pytest.approx(entry.freed_tokens * READ * (later + 1))
    assert (len(whole.findings), len(whole.quiet_findings), whole.edits) == (not paid_back, paid_back, [entry])


@pytest.mark.parametrize(
    ("prompt", "payback", "words"), [(300_000, 4, "compact before a long pause"), (14_000, None, "would not pay")]
)
def test_whether_compacting_now_would_pay(prompt, payback, words):
    tracker = Tracker()
    tracker.track(body("a"), usage(0, 3000, 0), time=START)
    ahead = outlook(tracker.track(body("abc"), usage(3000, prompt - 3000, 0), time=START).served)
    assert (ahead.payback, ahead.resume_usd) == (payback, pytest.approx(prompt * WRITE))
    assert words in ahead.sentence(START + 10) and "is cold, so resuming" in ahead.sentence(START + 301)
