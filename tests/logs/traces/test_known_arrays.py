"""Cutting what is known out of a line may save time, and may never change what it decodes to."""

import json
import random

import pytest
from msgspec import DecodeError
from msgspec.json import Decoder

from inspector.logs.traces.known_arrays import KnownArrays
from inspector.tracker.dialects import Body
from tests.builders import said, tool

decode = Decoder(Body).decode
TOOLS = [tool(f"tool{number}") for number in range(12)]


def history(length, name="a"):
    return said([f"{name}{number}" for number in range(length)], 400)


def spelled(value, **spelling):
    return json.dumps(value, **spelling).encode()


@pytest.fixture
def sizes():
    """Of what the decoder was given."""
    return []


@pytest.fixture
def known(sizes):
    known = KnownArrays(lambda data: sizes.append(len(data)) or decode(data), lambda body: body)
    for length in (26, 28, 30, 32, 34):
        known.decode(spelled({"tools": TOOLS, "messages": history(length)}))
    return known


@pytest.mark.parametrize("seed", range(12))
def test_each_line_decodes_as_it_would_alone(known, seed):
    rng = random.Random(seed)
    histories = [history(30, name) for name in "abcdef"[: seed % 6 + 1]]
    spelling = rng.choice([{}, {"separators": (",", ":")}, {"separators": (" ,", ": ")}])
    for number in range(60):
        messages = rng.choice(histories)
        messages += history(2, f"new{number}")
        if rng.random() < 0.2:
            del messages[rng.randrange(len(messages))]
        fields = [("messages", messages[: rng.choice([None, None, -6])]), ("tools", TOOLS[: rng.choice([None, 9, 0])])]
        data = spelled(dict(rng.sample(fields, 2) if rng.random() < 0.2 else fields), **spelling)
        assert known.decode(data) == decode(data)


def test_a_line_that_only_grew_is_mostly_not_decoded(known, sizes):
    data = spelled({"tools": TOOLS, "messages": history(36)})
    assert known.decode(data) == decode(data) and sizes[-1] < len(data) / 3


@pytest.mark.parametrize(
    "data",
    [
        spelled({"metadata": {"tools": TOOLS, "messages": history(36)}, "messages": history(3, "b")}),
        spelled({"metadata": {"messages": history(36)}}),
        spelled({"tools": TOOLS, "messages": history(36)})[:-1] + b', "messages": [1]}',
        spelled({"tools": {"tools": TOOLS}, "messages": history(36)}),
    ],
    ids=["quoted elsewhere", "only elsewhere", "given twice", "nested"],
)
def test_known_elements_in_another_place_stay_there(known, data):
    assert known.decode(data) == decode(data)


def test_damage_is_reported_at_its_place_in_the_whole_line(known):
    data = spelled({"tools": TOOLS, "messages": history(36)})[:-1] + b"?}"
    with pytest.raises(DecodeError, match=f"byte {len(data) - 2}"):
        known.decode(data)
