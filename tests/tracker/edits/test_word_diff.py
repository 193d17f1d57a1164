import random

import pytest

from inspector.tracker.edits import word_diff


@pytest.mark.parametrize("seed", range(20))
def test_a_diff_spells_both_texts(seed):
    rng = random.Random(seed)
    was, now = ("".join(rng.choices(["tax", "cart", " ", "\n", ",", "é"], k=rng.randrange(30))) for _ in range(2))
    pieces = word_diff(was, now).pieces
    assert "".join(piece.text for piece in pieces if piece.kind != "added") == was
    assert "".join(piece.text for piece in pieces if piece.kind != "removed") == now


def test_a_diff_is_by_whole_words():
    assert word_diff("the cart total", "the card total").pieces[1:3] == [("removed", "cart"), ("added", "card")]
