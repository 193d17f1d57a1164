"""A replay of a log must equal the verdicts of a log in which the policy really ran."""

import random

import pytest

from inspector.tracker.simulation import Policy, Simulator, replayed_verdicts
from inspector.tracker.simulation.replay import Replay
from inspector.tracker.simulation.simulator import Scripts
from tests.harness import CLAUDE, GPT, LOCAL, Harness, turns


def random_terms(rng, model):
    terms = {}
    for term in rng.sample(["cap", "prune", "window", "compact"], rng.choice([1, 1, 2, 3])):
        terms[term] = {
            "cap": rng.randint(100, 2000),
            "prune": rng.choice([0, 1, 3, 8]),
            "window": rng.randint(18_000, 40_000),
            "compact": rng.randint(12_000, 40_000),
        }[term]
    if {"prune", "window"} & set(terms):
        terms["batch"] = rng.choice([0, 2000, 8000])
    if "compact" in terms:
        terms["summary"] = rng.randint(500, 3000)
    if set(terms) != {"cap"} and model != LOCAL and rng.random() < 0.25:
        terms["cold"] = True
    if model == CLAUDE and rng.random() < 0.3:
        terms["keepalive"] = rng.randint(1, 4)
    return terms


def both_ways(seed, model, undoing=False):
    """The log, the policy, and the run in which it was carried out."""
    rng = random.Random(seed)
    script, terms = turns(seed, undoing=undoing), random_terms(rng, model)
    logged_ttl, ttl = (rng.choice(["5m", "5m", "1h"]) if model == CLAUDE else "5m" for _ in range(2))
    lifetime = {"5m": 300, "1h": 3600}[ttl] if ttl != logged_ttl else None
    return Harness(model, script, logged_ttl), Policy(**terms, lifetime=lifetime), Harness(model, script, ttl, **terms)


@pytest.mark.parametrize("undoing", [False, True], ids=["appends", "rewinds"])
@pytest.mark.parametrize("model", [CLAUDE, GPT])
@pytest.mark.parametrize("seed", range(10))
def test_a_replay_costs_what_the_policy_really_costs(seed, model, undoing):
    logged, policy, real = both_ways(seed, model, undoing)
    simulator = Simulator(logged.tracker, logged.verdicts)
    results = simulator.results([policy])
    curve = simulator.curve(policy, logged.verdicts[0].conversation)
    assert [point.prompt for point in curve] == pytest.approx([each.served.prompt for each in real.verdicts], abs=10)
    assert results.logged.usd == pytest.approx(logged.usd, rel=1e-3)
    assert results.trials[0].cost.usd == pytest.approx(real.usd, rel=2e-3)


@pytest.mark.parametrize("undoing", [False, True], ids=["appends", "rewinds"])
@pytest.mark.parametrize("seed", range(6))
def test_a_replay_that_is_watched_request_by_request_costs_the_same(seed, undoing):
    logged = Harness(CLAUDE, turns(seed, undoing=undoing), "5m")
    scripts = Scripts(logged.tracker, "segments")
    (script,) = {scripts.add(verdict) for verdict in logged.verdicts}
    for text in (
        "lifetime=1h",
        "keepalive=2",
        "compact=9k,summary=1k",
        "compact=20k,summary=2k",
        "window=15k,batch=5k",
    ):
        quick, watched = (Replay(script, Policy.parse(text), logged.tracker.rules, each) for each in (None, [].append))
        assert quick.points == watched.points
        assert quick.cost.usd == pytest.approx(watched.cost.usd, rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_local_server_computes_what_it_really_would(seed):
    logged, policy, real = both_ways(seed, LOCAL)
    cost = Simulator(logged.tracker, logged.verdicts).results([policy]).trials[0].cost
    computed = sum(each.served.prompt - each.served.read for each in real.verdicts)
    assert cost.computed - computed == pytest.approx(real.extra_computed, abs=computed / 200)


@pytest.mark.parametrize("model", [CLAUDE, GPT])
@pytest.mark.parametrize("seed", range(4))
def test_a_replay_as_verdicts_has_the_real_edits_and_boundaries(seed, model):
    logged, policy, real = both_ways(seed, model)
    replayed = replayed_verdicts(logged.tracker, logged.verdicts, policy)
    assert [each.served.tip.depth for each in replayed] == [each.served.tip.depth for each in real.verdicts]
    assert [each.served.shared.depth for each in replayed if each.edit != "compaction"] == [
        each.served.shared.depth
        for each, again in zip(real.verdicts, replayed, strict=True)
        if again.edit != "compaction"
    ]
    assert [each.served.read for each in replayed] == pytest.approx(
        [each.served.read for each in real.verdicts], abs=130
    )


def test_what_a_policy_leaves_alone_keeps_its_keys():
    logged = Harness(CLAUDE, turns(1))
    replayed = replayed_verdicts(logged.tracker, logged.verdicts, "compact=30k")
    first = next(index for index, each in enumerate(replayed) if each.edit == "compaction")
    assert [each.key for each in replayed[:first]] == [each.key for each in logged.verdicts[:first]]
    assert replayed[first].key != logged.verdicts[first].key and not any(each.reported for each in replayed)
