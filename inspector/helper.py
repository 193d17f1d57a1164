"""A second process that imports something slow while a command starts, and then runs the calls that need it.

A first run spends as long importing the price list as importing everything else. This way both cores work meanwhile.
"""

import os
import pickle
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TypeVar

Value = TypeVar("Value")

_LARGEST_CALL = 2**16

_calls: socket.socket | None = None


def can_fork() -> bool:
    """A copy of this process is only safe on Linux, and while it has a single thread."""
    return sys.platform == "linux" and threading.active_count() == 1


@contextmanager
def helper_process(module: str) -> Iterator[None]:
    """It is a fork, so there is none where that is not safe. Later forks can call it too."""
    global _calls
    if not can_fork():
        yield
        return
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    pid = os.fork()
    if pid == 0:
        try:
            ours.close()
            _serve(theirs, module)
        finally:
            os._exit(0)
    theirs.close()
    _calls = ours
    try:
        yield
    finally:
        _calls = None
        ours.close()
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def call_in_helper(function: Callable[[], Value]) -> Value:
    """If there is no helper, or it fails, the call is made here."""
    if _calls is not None:
        # Each call brings a pipe for its answer, so that no process reads another's.
        ours, theirs = os.pipe()
        with suppress(OSError, EOFError), os.fdopen(ours, "rb") as answer:
            with os.fdopen(theirs, "wb"):
                socket.send_fds(_calls, [pickle.dumps(function)], [theirs])
            value: Value = pickle.load(answer)
            return value
    return function()


def _serve(calls: socket.socket, module: str) -> None:
    """Until every other process has ended."""
    import_module(module)
    while (received := socket.recv_fds(calls, _LARGEST_CALL, maxfds=1))[0]:
        call, (pipe,), *_ = received
        with os.fdopen(pipe, "wb") as answer:
            answer.write(pickle.dumps(pickle.loads(call)()))
