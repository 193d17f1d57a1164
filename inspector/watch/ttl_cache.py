"""A cache that answers at once with an old value while a new one is loaded."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class TTLCache(Generic[Key, Value]):
    """Values go stale after `ttl` seconds, and are still served while one refresh a key runs on another thread.

    Use it only where a stale answer is harmless. Any thread may call any method. `on_load` is called, on the loading
    thread, with each key whose load has ended. A refresh that raises leaves the old value in place.
    """

    def __init__(
        self,
        ttl: float,
        loader: Callable[[Key], Value] | None = None,
        *,
        threads: int = 1,
        on_load: Callable[[Key], None] = lambda key: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._ttl = ttl
        self._loader = loader
        self._on_load = on_load
        self._clock = clock
        self._threads = ThreadPoolExecutor(threads, "ttl-cache")
        self._lock = Lock()
        self._closed = False
        self._values: dict[Key, tuple[Value, float]] = {}
        """Each with the time at which it goes stale."""
        self._loads: dict[Key, Future[Value]] = {}

    def get(self, key: Key) -> Value | None:
        """Never waits. A stale value starts its refresh; a miss gives None."""
        with self._lock:
            if (held := self._values.get(key)) is None:
                return None
            if self._clock() >= held[1] and self._loader is not None and not self._closed:
                self._start(key, self._loader)
            return held[0]

    def load(self, key: Key) -> Future[Value]:
        """Like `get`, but a miss is loaded, once however many ask. Call `result()` to wait for it."""
        done: Future[Value] = Future()
        if (value := self.get(key)) is not None:
            done.set_result(value)
            return done
        with self._lock:
            if self._loader is None or self._closed:
                raise KeyError(key)
            return self._start(key, self._loader)

    def peek(self, key: Key) -> Value | None:
        """The value, fresh or stale. Nothing is loaded."""
        held = self._values.get(key)
        return None if held is None else held[0]

    def set(self, key: Key, value: Value) -> None:
        """It outranks a load that is under way."""
        with self._lock:
            self._loads.pop(key, None)
            self._values[key] = value, self._clock() + self._ttl

    def invalidate(self, key: Key) -> None:
        """Forget the value, and the result of a load that is under way."""
        with self._lock:
            self._loads.pop(key, None)
            self._values.pop(key, None)

    def clear(self) -> None:
        with self._lock:
            self._loads.clear()
            self._values.clear()

    def close(self) -> None:
        """Cancel the loads that have not begun, and start no more. It does not wait, and may be called again."""
        with self._lock:
            self._closed = True
            loads = list(self._loads.values())
            self._loads.clear()
        self._threads.shutdown(wait=False, cancel_futures=True)
        for load in loads:
            load.cancel()

    def _start(self, key: Key, loader: Callable[[Key], Value]) -> Future[Value]:
        if key not in self._loads:
            self._loads[key] = Future()
            self._threads.submit(self._run, key, loader, self._loads[key])
        return self._loads[key]

    def _run(self, key: Key, loader: Callable[[Key], Value], load: Future[Value]) -> None:
        with self._lock:
            if self._loads.get(key) is not load:
                load.cancel()
            if not load.set_running_or_notify_cancel():
                return
        try:
            value = loader(key)
        except Exception as error:
            self._finish(key, load, None)
            load.set_exception(error)
        else:
            self._finish(key, load, (value, self._clock() + self._ttl))
            load.set_result(value)
        self._on_load(key)

    def _finish(self, key: Key, load: Future[Value], held: tuple[Value, float] | None) -> None:
        with self._lock:
            if self._loads.get(key) is load:
                del self._loads[key]
                if held is not None:
                    self._values[key] = held
