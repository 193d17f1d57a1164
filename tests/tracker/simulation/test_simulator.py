import msgspec
import pytest
from msgspec.structs import replace

from inspector.tracker import Simulator, Summariser, Tracker, overview, policy_table
from inspector.tracker.prompt import Thread
from inspector.tracker.simulation import Policy, Results, advice
from tests.builders import START, body, said, usage
from tests.harness import CLAUDE, GPT, LOCAL, Harness, Turn, piece, turns


def simulator(run):
    return Simulator(run.tracker, run.verdicts)


def table(run, *policies):
    return policy_table(simulator(run).results(policies or None))


def long_session(number=60, pause=10):
    """It grows by 8,000 tokens a request."""
    script = [Turn(0, [piece("user", 200)])]
    for n in range(number):
        script.append(
            Turn(pause, [piece("reply", 70), piece("call", 30, f"c{n:04}"), piece("result", 7900, f"c{n:04}")])
        )
    return script


@pytest.fixture(scope="module")
def long_run():
    return Harness(CLAUDE, long_session())


def as_agent(run, agent):
    tracker = Tracker()
    return tracker, [tracker.observe(replace(each.request, thread=Thread("t", agent))) for each in run.verdicts]


def test_the_sweep_recommends_the_gentlest_that_gets_most_and_shows_a_bad_policy(long_run):
    found = table(long_run)
    best, chosen = max(row.saved for row in found.rows), found.recommended
    assert chosen.saved >= 0.75 * best
    assert all(row.saved < 0.75 * best for row in found.rows if row.context_kept > chosen.context_kept)
    assert next(row for row in found.rows if row.name == "prune=10").saved < -found.logged.cost
    assert [title for title, _ in found.groups] == ["Forgets nothing", "Forgets something"]
    assert not {"lifetime=5m", "lifetime=12h", "compact=100k,cold"} & {row.name for row in found.rows}


@pytest.mark.parametrize(("agent", "term"), [("Claude Code", "compact"), ("Codex", "cap"), ("Cline", None)])
def test_an_agent_is_recommended_only_what_it_can_do(long_run, agent, term):
    chosen = policy_table(Simulator(*as_agent(long_run, agent)).results()).recommended
    assert (chosen and chosen.name.partition("=")[0]) == term
    assert chosen is None or chosen.settings[0].agent == agent


@pytest.mark.parametrize(
    ("model", "policy", "reason"),
    [
        (GPT, "lifetime=1h", "no 1h lifetime"),
        (CLAUDE, "lifetime=2h", "no 2h lifetime"),
        (GPT, "keepalive=1", "promises no lifetime"),
        (LOCAL, "prune=1,cold", "does not expire"),
    ],
)
def test_a_policy_that_cannot_be_judged_says_so_and_has_no_figures(model, policy, reason):
    row = table(Harness(model, turns(1, 8)), policy).json_rows()[1]
    assert reason in row["unjudged"] and row["computed_tokens"] is row["saved_usd"] is None


def test_an_unpriced_model_is_counted_in_tokens():
    found = table(Harness(LOCAL, turns(1, 20)), "cap=100")
    assert (found.unit, found.json_rows()[1]["cost_usd"]) == ("tokens", None)
    assert found.tried[0].saved == found.logged.computed_tokens - found.tried[0].computed_tokens > 0


def test_results_add_up_across_logs_and_survive_storage(long_run):
    short = Harness(CLAUDE, turns(2, 10))
    parts = [simulator(run).results() for run in (long_run, short)]
    stored = [msgspec.msgpack.decode(msgspec.msgpack.encode(each), type=Results) for each in parts]
    whole = sum(stored, Results())
    assert (whole.sessions, whole.logged.usd) == (2, pytest.approx(long_run.usd + short.usd, rel=1e-3))
    # It was not tried on the long session, so its sum would be false.
    assert "compact=10k,summary=1k" in {str(each.policy) for each in parts[1].trials} - {
        str(each.policy) for each in whole.trials
    }


def test_a_function_of_the_users_own_equals_the_term_that_it_copies():
    def prune_old_results(history):
        old = [block for block in history if block.kind == "tool_result"][:-3]
        return [block.with_text("gone", 10) if block in old and block.tokens > 10 else block for block in history]

    own, term = table(Harness(CLAUDE, turns(3, 30)), prune_old_results, "prune=3").tried
    assert (own.name, own.edits, own.cost) == ("prune_old_results", term.edits, pytest.approx(term.cost, rel=2e-3))


def test_a_function_sees_text_and_must_return_blocks():
    run, seen = Harness(CLAUDE, long_session(1)), []
    assert table(run, lambda history: seen.extend(history) or history).tried[0].saved == 0
    assert [(block.kind, block.name, block.text[-3:]) for block in seen[2:]] == [
        ("tool_use", "read", '."}'),
        ("tool_result", "", "..."),
    ]
    assert "c0000" not in seen[-1].text
    with pytest.raises(TypeError, match="list of blocks"):
        table(run, lambda history: [{"role": "user"}])


def test_summaries_have_the_size_that_the_logs_own_compactions_left():
    run = Harness(CLAUDE, long_session(30), compact=150_000, summary=777)
    tracker = Tracker()
    edits = [
        None if each.served.prompt > 5000 or not index else "compaction" for index, each in enumerate(run.verdicts)
    ]
    requests = [
        replace(each.request, thread=Thread("t"), recorded_edit=edit)
        for each, edit in zip(run.verdicts, edits, strict=True)
    ]
    verdicts = list(map(tracker.observe, requests))
    curve = Simulator(tracker, verdicts).curve(Policy.parse("compact=50k"), verdicts[0].conversation)
    # The log's own compaction still happens, and takes the policy's summary with it.
    assert {point.prompt for point in curve if point.edited} == {3777}
    assert curve[edits.index("compaction")].edited


def test_a_threshold_that_no_summary_fits_below_does_not_compact_every_request():
    assert table(Harness(CLAUDE, turns(1, 30)), "compact=4k").tried[0].edits <= 3


def test_text_that_was_logged_but_not_sent_leaves_the_history_its_size():
    tracker = Tracker()
    last = said("abcde")
    last[-1]["content"][0]["text"] *= 200
    verdicts = [tracker.track(body("abc"), usage(0, 9000)), tracker.track(body(last), usage(9000, 400))]
    assert [point.prompt for point in Simulator(tracker, verdicts).curve(Policy(), verdicts[0].conversation)] == [
        9003,
        9403,
    ]
    assert policy_table(Simulator(tracker, verdicts).results([])).logged.computed_tokens == 9406


def advised(*runs):
    summaries = []
    for run in runs:
        summariser = Summariser(run.tracker)
        for verdict in run.verdicts:
            summariser.add(verdict)
        summaries += summariser.summaries(advise=True)
    return {each.id: each.saved for each in overview(summaries).advice}


def test_a_lifetime_is_judged_on_the_sessions_that_it_makes_dearer_too():
    paused, busy = Harness(CLAUDE, long_session(6, pause=600)), Harness(CLAUDE, long_session(10))
    with_an_hour = Harness(CLAUDE, long_session(6, pause=600), "1h").usd + Harness(CLAUDE, long_session(10), "1h").usd
    assert advised(paused, busy)["lifetime=1h"] == pytest.approx(paused.usd + busy.usd - with_an_hour, rel=1e-3)
    assert advised(paused, busy)["lifetime=1h"] < advised(paused)["lifetime=1h"]


def test_advice_names_one_threshold(long_run):
    assert [name.partition("=")[0] for name in advised(long_run)] == ["compact"]


def test_advice_is_the_same_when_old_scripts_are_dropped(monkeypatch):
    def advice_for_a_server():
        tracker = Tracker()
        summariser = Summariser(tracker)
        for turn in range(3):
            for chat in range(12):
                request = body(said([f"{chat}-{n}" for n in range(2 * turn + 1)]), system=f"{chat} " * 3000)
                summariser.add(tracker.track(request, time=START + 600 * turn + chat, session=str(chat)))
        return {each.id: each.saved for each in overview(summariser.summaries(advise=True)).advice}

    whole = advice_for_a_server()
    monkeypatch.setattr(advice, "_SCRIPTS_HELD", 4)
    assert advice_for_a_server()["lifetime=1h"] == pytest.approx(whole["lifetime=1h"])


def test_a_window_smaller_than_what_must_stay_is_not_recommended():
    script = [Turn(0, [piece("user", 7000)])] + [Turn(10, [piece("reply", 500), piece("user", 500)]) for _ in range(40)]
    found = table(Harness(GPT, script), "window=3k,batch=1k")
    assert found.rows[-1].saved > 0
    assert found.recommended is None
