import pytest

from inspector.tracker import Tracker
from inspector.tracker.views import chain_rows, folded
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


@pytest.mark.parametrize("height", range(0, 80, 7))
def test_folds_give_way_until_the_height_is_filled(height):
    names = [f"m{i}" for i in range(61)]
    every = rows(names[:59], names[:30] + names[32:])
    shown = folded(every, height=height)
    wanted = min(max(height, len(folded(every))), len(every))
    assert wanted - 2 <= len(shown) <= wanted
    assert sum(row.tokens for row in shown) == sum(row.tokens for row in every)
