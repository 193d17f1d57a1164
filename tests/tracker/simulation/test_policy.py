import pytest

from inspector.tracker.simulation import InvalidPolicy, Policy
from inspector.tracker.simulation.settings import settings_for


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("compact=200k", {"compact": 200_000}),
        (" Prune=0 , batch=1.5K,cold", {"prune": 0, "batch": 1500, "cold": True}),
        ("window=1m,cap=2000", {"window": 1_000_000, "cap": 2000}),
        ("lifetime=1h,keepalive=3", {"lifetime": 3600, "keepalive": 3}),
    ],
)
def test_a_policy_keeps_the_name_it_was_typed_with(text, terms):
    assert Policy.parse(text) == Policy(**terms, name=text)
    assert Policy.parse(str(Policy(**terms))) == Policy(**terms, name=str(Policy(**terms)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a term"),
        ("prun=5", "not a term"),
        ("prune", "whole number"),
        ("prune=-1", "whole number"),
        ("prune=1.5", "whole number"),
        ("compact=" + "9" * 5000, "whole number"),
        ("compact=0", "above zero"),
        ("prune=1,prune=2", "twice"),
        ("prune=1,cold=1", "no value"),
        ("lifetime=300", "5m or 1h"),
        ("batch=5", "without prune or window"),
        ("cold", "without"),
        ("window=5k,batch=5k", "less than"),
        ("compact=5k,summary=9k", "less than"),
        ("keepalive=5k", "at most"),
    ],
)
def test_a_mistyped_policy_says_why(text, message):
    with pytest.raises(InvalidPolicy, match=message):
        Policy.parse(text)


@pytest.mark.parametrize(
    ("text", "direction", "stepped"),
    [
        ("compact=200k", 1, "compact=250k"),
        ("compact=123456", -1, "compact=100k"),
        ("compact=15k", -1, "compact=15k"),
        ("prune=10,batch=40k", -1, "prune=10,batch=30k"),
        ("prune=10,cold", 1, "prune=12,cold"),
        ("window=40k,batch=30k", -1, "window=40k,batch=30k"),
        ("lifetime=1h", 1, "lifetime=1h"),
    ],
)
def test_stepping_moves_the_main_threshold_and_stays_valid(text, direction, stepped):
    assert str(Policy.parse(text).stepped(direction)) == stepped


@pytest.mark.parametrize(
    ("agent", "text", "settings"),
    [
        ("Claude Code", "compact=200k", ['"autoCompactWindow": 233000']),
        ("Claude Code", "compact=40k", []),
        ("Claude Code", "cap=2k", []),
        ("Claude Code", "compact=200k,prune=5", []),
        ("Claude Code", "compact=200k,cold", []),
        ("Codex", "cap=2k,compact=150k", ["tool_output_token_limit = 2000", "model_auto_compact_token_limit = 150000"]),
        ("Codex", "lifetime=12h", []),
        ("Gemini CLI", "compact=200k", ['"model": {"compressionThreshold": 0.19}']),
        ("OpenCode", "batch=20000,prune=10", ['"compaction": {"prune": true}']),
        ("Cline", "compact=200k", []),
    ],
)
def test_an_agent_is_offered_only_what_it_can_do(agent, text, settings):
    assert [each.text for each in settings_for(Policy.parse(text), agent)] == settings
