import random
from itertools import pairwise

import pytest

from inspector.tracker import Tracker
from inspector.tracker.views import cache_picture, chain_rows
from tests.builders import ANTHROPIC, START, body, said

LONG = [f"m{number}" for number in range(61)]


def picture_of(*requests, pause=10, url=ANTHROPIC, most_blocks=50):
    """Of the last request, which comes `pause` seconds after the others."""
    tracker = Tracker()
    times = [START + 10 * number for number in range(len(requests) - 1)]
    times.append(max(times, default=START) + pause)
    *earlier, last = (tracker.track(request, url=url, time=time) for request, time in zip(requests, times, strict=True))
    return last, cache_picture(last, chain_rows(last), [each.served for each in earlier], most_blocks)


def states(picture):
    return [entry.state for entry in sorted(picture.entries)]


@pytest.mark.parametrize(
    ("requests", "pause", "expected"),
    [
        ([body("a")], 10, []),
        ([body("a"), body("abc")], 10, ["alive", "alive", "read"]),
        ([body("a"), body("abc")], 400, ["expired"] * 3),
        ([body("a"), body("abc"), body("abcde"), body("abcXe")], 10, ["alive", "alive", "alive", "read", "differs"]),
        ([body("a"), body(said(["a", *LONG[1:]]))], 10, ["alive", "read", "out of reach"]),
        ([body("a"), body("abc", model="claude-opus-4-8")], 10, ["other cache"] * 3),
    ],
    ids=["first", "append", "expiry", "edit", "lookback", "model"],
)
def test_each_entry_says_why_it_was_read_or_not(requests, pause, expected):
    assert states(picture_of(*requests, pause=pause)[1]) == expected


def test_the_boundary_is_the_end_of_the_entry_read_and_falls_before_the_divergence():
    verdict, picture = picture_of(body("a"), body("abcde"), body("abcXe"))
    assert picture.entries[0] == (picture.boundary, "read")
    assert picture.boundary == verdict.predicted_read < picture.divergence < picture.scale


def test_a_marker_reaches_only_so_far_back():
    _, picture = picture_of(body(said(LONG)))
    start, marker = picture.markers[-1]
    assert marker == picture.scale and marker - start == pytest.approx(
        19 * (marker - picture.markers[1].marker) / 61, rel=0.1
    )


def test_an_automatic_cache_holds_the_previous_prompt_and_serves_a_part():
    def chat(names):
        return {"model": "gpt-5", "messages": said(names, 900)}

    _, picture = picture_of(chat("abcde"), chat("abcXe"), url="https://api.openai.com/v1/chat/completions")
    assert (states(picture), picture.markers) == (["read", "differs"], [])


@pytest.mark.parametrize("seed", range(10))
def test_blocks_cover_the_prompt_without_a_gap_and_stay_few(seed):
    chance = random.Random(seed)
    messages = [
        said([f"m{n}"], chance.choice([5, 50, 3000]))[0] | {"role": ("user", "assistant")[n % 2]} for n in range(201)
    ]
    verdict, picture = picture_of(body(messages[:101]), body(messages[:50] + messages[52:]), most_blocks=20)
    assert all(before.end == after.start for before, after in pairwise(picture.blocks))
    assert (picture.blocks[0].start, picture.blocks[-1].end) == (0, verdict.served.prompt)
    assert len(picture.blocks) <= 2 * 20 + 3
