"""A word-level diff of two forms of a segment."""

import re
from typing import Literal, NamedTuple

from inspector.tracker.edits.nature import Nature, nature_of
from inspector.tracker.edits.texts import overlap

# Past this many words on either side, a changed stretch is shown as replaced whole.
ALIGNED_WORDS = 20_000
# No word is taken to be longer, which bounds the work on text without spaces.
_LONGEST_WORD = 40
_ALIGNED_CHARACTERS = ALIGNED_WORDS * _LONGEST_WORD
_WORD = re.compile(r"\s++|\w++|.")


class Piece(NamedTuple):
    """A stretch of text that stayed, went or came."""

    kind: Literal["same", "removed", "added"]
    text: str


class Diff(NamedTuple):
    """Two forms of a text, merged."""

    pieces: list[Piece]
    nature: Nature | None
    """None where nothing changed, or one side is absent."""


def word_diff(was: str | None, now: str | None) -> Diff:
    if was == now:
        return Diff([Piece("same", now or "")], None)
    if was is None:
        return Diff([Piece("added", now or "")], None)
    if now is None:
        return Diff([Piece("removed", was)], None)
    start, end = overlap(was, now)
    # Widen the changed stretch to whole words.
    start -= len(re.findall(r"\w*", was[max(start - 2 * _LONGEST_WORD, 0) : start][::-1])[0])
    end -= len(re.findall(r"\w*", was[len(was) - end :][: 2 * _LONGEST_WORD])[0])
    old, new = (text[start : len(text) - end] for text in (was, now))
    nature = nature_of(was, now)
    changed = _aligned(old, new, only_spacing=nature == "whitespace")
    pieces = [Piece("same", was[:start]), *changed, Piece("same", was[len(was) - end :])]
    return Diff([piece for piece in pieces if piece.text], nature)


def _aligned(was: str, now: str, only_spacing: bool) -> list[Piece]:
    # Only the screen shows a diff, so no command pays for this import.
    from rapidfuzz.distance import Indel

    old, new = (_WORD.findall(text[:_ALIGNED_CHARACTERS]) for text in (was, now))
    if max(len(old), len(new)) > ALIGNED_WORDS or max(len(was), len(now)) > _ALIGNED_CHARACTERS:
        return [Piece("removed", was), Piece("added", now)]
    pieces: list[Piece] = []
    i = j = 0
    for block in Indel.editops(old, new).as_matching_blocks():
        same = "".join(old[block.a : block.a + block.size])
        # A lone space or comma between two changes would cut them into confetti.
        if block.size == 1 and len(same) < 2 and not only_spacing:
            continue
        pieces += [Piece("removed", "".join(old[i : block.a])), Piece("added", "".join(new[j : block.b]))]
        pieces.append(Piece("same", same))
        i, j = block.a + block.size, block.b + block.size
    return pieces
