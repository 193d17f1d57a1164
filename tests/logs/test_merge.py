import random

import pytest

from inspector.logs.merge import by_time
from inspector.tracker.prompt import NOT_LOGGED, History, Request


def merged(times_of_streams, starts):
    """Each request's time, with the times that had been read when it was given."""
    read = []

    def stream(times):
        for time in times:
            read.append(time)
            yield Request(NOT_LOGGED, History(), time=time)

    return [(request.time, list(read)) for request in by_time([*map(stream, times_of_streams)], starts)]


@pytest.mark.parametrize("seed", range(20))
def test_requests_come_in_order_of_time(seed):
    rng = random.Random(seed)
    streams = sorted(sorted(rng.sample(range(1, 99), rng.randint(1, 6))) for _ in range(5))
    starts = [rng.choice([0, times[0]]) for times in streams]
    assert [time for time, _ in merged(streams, starts)] == sorted(time for times in streams for time in times)


def test_a_stream_is_not_read_before_its_start():
    assert merged([[1, 2, 9], [6, 7]], [0, 5])[:3] == [(1, [1]), (2, [1, 2]), (6, [1, 2, 9, 6])]


def test_streams_before_one_with_no_start_are_read_whole_first():
    assert merged([[1, 2, 9], [6, 7]], [0, 0])[0] == (1, [1, 2, 9, 6])
