"""The policies that are tried when none is named."""

from math import inf

from inspector.tracker.simulation.replay import Policy

COMPACTIONS = [Policy.parse(f"compact={size}") for size in ("400k", "300k", "200k", "150k", "100k")]
LIFETIMES = [Policy.parse(f"lifetime={lifetime}") for lifetime in ("5m", "1h", "30m", "12h")]

# Each policy with the largest prompt up to which it is tried: far below that, a threshold is of no use and slow.
# Those without a batch are bad ones. Seeing what they cost is the lesson.
_LARGEST_PROMPTS = {
    "keepalive=1": inf,
    "keepalive=4": inf,
    "compact=60k,summary=6k": 150_000,
    "compact=40k,summary=4k": 120_000,
    "compact=20k,summary=2k": 60_000,
    "compact=10k,summary=1k": 30_000,
    "compact=4k,summary=500": 15_000,
    "compact=100k,cold": inf,
    "window=200k,batch=60k": inf,
    "window=100k,batch=30k": 400_000,
    "window=40k,batch=15k": 120_000,
    "window=40k": 120_000,
    "window=10k,batch=4k": 40_000,
    "window=10k": 40_000,
    "window=3k,batch=1k": 10_000,
    "prune=10,cold": inf,
    "prune=10,batch=100k": inf,
    "prune=10,batch=40k": inf,
    "prune=10,batch=20k": 300_000,
    "prune=10": inf,
    "prune=3,batch=4k": 40_000,
    "prune=3": 40_000,
    "cap=5k": inf,
    "cap=2k": inf,
    "cap=500": 40_000,
}
_OTHERS = {Policy.parse(text): largest for text, largest in _LARGEST_PROMPTS.items()}


def default_policies(peak_prompt: int) -> list[Policy]:
    """For a log whose largest prompt has that size."""
    return [*LIFETIMES, *COMPACTIONS, *(policy for policy, largest in _OTHERS.items() if peak_prompt <= largest)]
