from queue import SimpleQueue

import pytest

from inspector.watch.ttl_cache import TTLCache


class Source:
    """A loader that answers when it is told what to answer, and a clock that moves when it is moved."""

    def __init__(self):
        self.now, self.asked, self.answers, self.ended = 0, SimpleQueue(), SimpleQueue(), SimpleQueue()
        self.cache = TTLCache(10, self.load, on_load=self.ended.put, clock=lambda: self.now)

    def load(self, key):
        self.asked.put(key)
        if isinstance(answer := self.answers.get(timeout=20), Exception):
            raise answer
        return answer

    def answer(self, value):
        self.answers.put(value)
        self.ended.get(timeout=20)


@pytest.fixture
def source():
    source = Source()
    yield source
    source.cache.close()


def test_a_miss_is_loaded_once_however_many_ask(source):
    assert source.cache.get("a") is None
    loads = [source.cache.load("a") for _ in range(3)]
    source.answer(1)
    assert [load.result() for load in [*loads, source.cache.load("a")]] == [1, 1, 1, 1]
    assert source.asked.qsize() == 1


def test_a_stale_value_is_served_while_one_refresh_runs(source):
    source.cache.set("a", 1)
    source.now = 10
    assert source.cache.peek("a") == 1 and source.asked.empty()
    assert [source.cache.get("a") for _ in range(3)] == [1, 1, 1]
    source.answer(2)
    assert source.cache.get("a") == 2 and source.asked.qsize() == 1


def test_a_failure_keeps_the_old_value_or_reaches_whoever_waits(source):
    source.cache.set("a", 1)
    source.now = 10
    source.cache.get("a")
    source.answer(OSError())
    load = source.cache.load("b")
    source.answer(OSError())
    assert source.cache.peek("a") == 1 and isinstance(load.exception(), OSError)


@pytest.mark.parametrize(
    ("change", "left"),
    [(lambda c: c.invalidate("a"), None), (TTLCache.clear, None), (TTLCache.close, None), (lambda c: c.set("a", 2), 2)],
    ids=["invalidate", "clear", "close", "set"],
)
def test_a_load_that_was_overtaken_is_not_kept(source, change, left):
    source.cache.load("a")
    source.asked.get(timeout=20)
    change(source.cache)
    source.answer(1)
    assert source.cache.peek("a") == left


def test_a_miss_is_an_error_without_a_loader_or_after_closing(source):
    source.cache.close()
    for cache in (TTLCache(10), source.cache):
        with pytest.raises(KeyError):
            cache.load("a")
