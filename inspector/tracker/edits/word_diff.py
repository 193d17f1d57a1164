"""A word-level diff of two forms of a segment."""

import re
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from inspector.tracker.edits.nature import Nature, nature_of, overlap

# Past this many words on either side, a changed stretch is shown as replaced whole.
ALIGNED_WORDS = 20_000
_WORD = re.compile(r"\w+|\s+|[^\w\s]")


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


class Diff(NamedTuple):
    pieces: list[Piece]
    nature: Nature | None
    """None where nothing changed, or one side is absent."""


def word_diff(was: str | None, now: str | None) -> Diff:
    if was is None or now is None or was == now:
        return Diff([Piece("same" if was == now else "added" if was is None else "removed", now or was or "")], None)
    start, end = overlap(was, now)
    # Widen the changed stretch to whole words.
    start -= len(re.findall(r"\w*", was[max(start - 80, 0) : start][::-1])[0])
    end -= len(re.findall(r"\w*", was[len(was) - end :][:80])[0])
    old, new = (text[start : len(text) - end] for text in (was, now))
    pieces = [Piece("same", was[:start]), *_aligned(old, new), Piece("same", was[len(was) - end :])]
    return Diff([piece for piece in pieces if piece.text], nature_of(was, now))


def _aligned(was: str, now: str) -> list[Piece]:
    old, new = (_WORD.findall(text[: ALIGNED_WORDS * 40]) for text in (was, now))
    if max(len(old), len(new)) > ALIGNED_WORDS or max(len(was), len(now)) > ALIGNED_WORDS * 40:
        return [Piece("removed", was), Piece("added", now)]
    pieces: list[Piece] = []
    i = j = 0
    only_spacing = was.split() == now.split()
    for block in Indel.editops(old, new).as_matching_blocks():
        same = "".join(old[block.a : block.a + block.size])
        # A lone space or comma between two changes would cut them into confetti.
        if block.size == 1 and len(same) < 2 and not only_spacing:
            continue
        pieces += [Piece("removed", "".join(old[i : block.a])), Piece("added", "".join(new[j : block.b]))]
        pieces.append(Piece("same", same))
        i, j = block.a + block.size, block.b + block.size
    return pieces
