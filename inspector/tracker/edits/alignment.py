"""Which items of one sequence survive, in order, in another."""

from collections.abc import Hashable, Sequence


def align(before: Sequence[Hashable], now: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Index pairs of a longest common subsequence."""
    common = set(before).intersection(now)
    old = [i for i, item in enumerate(before) if item in common]
    new = [i for i, item in enumerate(now) if item in common]
    old_items, new_items = [before[i] for i in old], [now[i] for i in new]
    if old_items == new_items:
        return list(zip(old, new, strict=True))
    # Only reordered or repeated items need a search, so most runs never pay for this import.
    from rapidfuzz.distance import LCSseq

    numbers = {item: number for number, item in enumerate(dict.fromkeys(old_items))}
    edits = LCSseq.editops([numbers[item] for item in old_items], [numbers[item] for item in new_items])
    return [(old[run.a + i], new[run.b + i]) for run in edits.as_matching_blocks() for i in range(run.size)]
