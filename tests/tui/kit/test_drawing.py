import random

import pytest
from rich.cells import cell_len

from inspector.tui.kit import Column, Table, fitted, horizontal_bar, length, plain, sparkline, wrapped


def test_fitted_and_wrapped_lines_keep_to_their_width_and_lose_no_word():
    chance = random.Random(1)
    for _ in range(300):
        line = [
            ("".join(chance.choices("ab 漢😀[]\x1b", k=chance.randrange(20))), style)
            for style in ("text", "bad", "dim")
        ]
        width = chance.randrange(4, 40)
        assert cell_len(plain(fitted(line, width))) == width
        lines = wrapped(line, width)
        assert all(cell_len(plain(each).rstrip()) <= width for each in lines)
        assert "".join(map(plain, lines)).replace(" ", "") == plain(line).replace(" ", "").replace("\x1b", "␛")


@pytest.mark.parametrize(("width", "titles"), [(40, ["a", "b", "c"]), (12, ["a", "b"]), (6, ["a"])])
def test_columns_give_way_in_order(width, titles):
    heading = Table((Column("a", 5, stretch=99), Column("b", 5, spare=1), Column("c", 5, spare=2)), width).heading()
    assert plain(heading).split() == titles
    assert length(heading) == width


@pytest.mark.parametrize(
    ("value", "drawn"), [(0, ""), (0.1, "╸"), (55, "━━━━━╸"), (100, "━" * 10), (400, "━" * 9 + "▶")]
)
def test_a_bar_shows_whatever_is_there_and_never_overflows(value, drawn):
    assert horizontal_bar(value, 100, 10) == drawn


def test_a_sparkline_tells_nothing_from_little():
    assert sparkline([0, 0.01, 50, 100]) == "·▁▄█"
