import random

import pytest

from inspector.tracker import Tracker
from inspector.tracker.cache.token_map import TokenMap
from inspector.tracker.edits.word_diff import word_diff
from inspector.tracker.reports.chain_rows import chain_rows, folded
from inspector.tracker.text import figures
from inspector.tracker.text.escape import visible
from tests.builders import body, said

SIGNS = {"kept": "=", "rekeyed": "≠", "changed": "~", "inserted": "+", "appended": ">", "deleted": "-"}


def rows(*histories):
    tracker = Tracker()
    return chain_rows([tracker.track(body(said(names))) for names in histories][-1])


@pytest.mark.parametrize(
    ("histories", "expected"),
    [
        (["a"], "B>>>>>"),
        (["a", "abc"], "=====B>>"),
        (["a", "abcde", "adefg"], "=====BD--≠≠>>"),
        (["a", "abc", "axybc"], "=====BD++≠≠"),
        (["abcde", "abxde"], "====B==D~≠≠"),
    ],
)
def test_chain_rows(histories, expected):
    assert "".join(SIGNS.get(row.kind, row.kind[0].upper()) for row in rows(*histories)) == expected


def test_folds_hide_nothing_but_like_rows_and_open_again():
    names = [f"m{i}" for i in range(61)]
    every = rows(names[:59], names[:30] + names[32:])
    shown = folded(every)
    assert len(shown) < 25
    assert sum(row.folded or 1 for row in shown) == len(every)
    assert sum(row.tokens for row in shown) == sum(row.tokens for row in every)
    assert folded(every, {row.fold for row in shown}) == every


@pytest.mark.parametrize("seed", range(20))
def test_a_diff_spells_both_texts(seed):
    rng = random.Random(seed)
    was, now = ("".join(rng.choices(["tax", "cart", " ", "\n", ",", "é"], k=rng.randrange(30))) for _ in range(2))
    pieces = word_diff(was, now).pieces
    assert "".join(piece.text for piece in pieces if piece.kind != "added") == was
    assert "".join(piece.text for piece in pieces if piece.kind != "removed") == now


def test_a_diff_is_by_whole_words():
    assert word_diff("the cart total", "the card total").pieces[1:3] == [("removed", "cart"), ("added", "card")]


def test_ruler_is_exact_at_pins_and_linear_between():
    token_map = TokenMap(None, 0, 0, True, 4).with_count(1000, 100).with_count(2000, 600)
    offsets = [0, 500, 1000, 1500, 2000, 2400]
    assert token_map.at_each(offsets) == [token_map.at(offset) for offset in offsets] == [0, 50, 100, 350, 600, 700]
    assert (token_map.offset_of(350), token_map.truncated(1500).at(1900), token_map.corrected(500, 80).at(750)) == (
        1500,
        450,
        90,
    )


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (figures.tokens(999), "999"),
        (figures.tokens(37_540, exact=False), "~37.5k"),
        (figures.tokens(999_990), "1.00M"),
        (figures.money(None), "unpriced"),
        (figures.money(0.0001), "<$0.001"),
        (figures.money(1234.5), "$1,234.50"),
        (figures.duration(9420), "2h37"),
        (figures.duration(300), "5m"),
        (figures.percent(0.999), "99%"),
        (visible("a\x1b[2J\x9b\u202e[b]\udcff é"), "a␛[2J<U+009B><U+202E>[b]<U+DCFF> é"),
    ],
)
def test_figures_and_visible_text(shown, expected):
    assert shown == expected
