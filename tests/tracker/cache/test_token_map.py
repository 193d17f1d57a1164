from inspector.tracker.cache.token_map import TokenMap


def test_it_is_exact_at_reported_counts_and_linear_between():
    token_map = TokenMap(None, 0, 0, True, 4).with_count(1000, 100).with_count(2000, 600)
    offsets = [0, 500, 1000, 1500, 2000, 2400]
    assert token_map.at_each(offsets) == [token_map.at(offset) for offset in offsets] == [0, 50, 100, 350, 600, 700]
    assert (token_map.offset_of(350), token_map.truncated(1500).at(1900), token_map.corrected(500, 80).at(750)) == (
        1500,
        450,
        90,
    )
