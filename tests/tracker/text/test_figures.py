import pytest

from inspector.tracker.text import figures, visible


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
