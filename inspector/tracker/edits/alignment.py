"""Which items of one sequence survive, in order, in another."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from inspector.tracker.prompt import Node, valid_prefix


class Gap(NamedTuple):
    """The indices, in the old list and in the new, of what lies between two survivors."""

    old: slice
    new: slice
    is_last: bool
    """Nothing survives after it."""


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


def gaps(old: list[Node], new: list[Node]) -> Iterator[Gap]:
    """Where two runs of segments differ. Boilerplate survives only where it adjoins a survivor."""
    was, now = [node.segment.digest for node in old], [node.segment.digest for node in new]
    if old and was == now[: len(old)] and not old[-1].segment.boilerplate:
        # As after a change of the head, when the messages have new keys and were only appended to.
        if len(new) > len(old):
            yield Gap(slice(len(old), len(old)), slice(len(old), len(new)), is_last=True)
        return
    if len(old) == len(new) == 1:
        if was != now:
            yield Gap(slice(0, 1), slice(0, 1), is_last=True)
        return
    i = j = 0
    for next_i, next_j, length in [*_survivors(old, new, was, now), (len(old), len(new), 0)]:
        if i < next_i or j < next_j:
            same = valid_prefix(was[i:next_i], now[j:next_j])
            i, j = i + same, j + same
            same = valid_prefix(was[i:next_i][::-1], now[j:next_j][::-1]) if length else 0
            if i < next_i - same or j < next_j - same:
                yield Gap(slice(i, next_i - same), slice(j, next_j - same), is_last=not length)
        i, j = next_i + length, next_j + length


def _survivors(old: list[Node], new: list[Node], was: list[bytes], now: list[bytes]) -> list[tuple[int, int, int]]:
    """Runs that both lists have: where each starts in the old and in the new, and its length."""
    closing = _closing_run(old, was, now)
    old_end, new_end = closing[:2] if closing else (len(old), len(new))
    # Boilerplate gets a value that matches nothing.
    pairs = align(
        [None if node.segment.boilerplate else node.segment.digest for node in old[:old_end]],
        [b"" if node.segment.boilerplate else node.segment.digest for node in new[:new_end]],
    )
    runs = [(i, j, 1) for i, j in pairs]
    return [*runs, closing] if closing else runs


def _closing_run(old: list[Node], was: list[bytes], now: list[bytes]) -> tuple[int, int, int] | None:
    """Most of the old list, if it survives in one piece up to its end. It usually does, and needs no search."""
    end = len(old)
    while end and old[end - 1].segment.boilerplate:
        end -= 1
    if not end or now.count(was[end - 1]) != 1:
        return None
    new_end = now.index(was[end - 1]) + 1
    length = valid_prefix(was[:end][::-1], now[:new_end][::-1])
    while old[end - length].segment.boilerplate:
        length -= 1
    return (end - length, new_end - length, length) if 2 * length > len(old) else None
