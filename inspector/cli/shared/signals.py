"""End in good order when asked to, where the default would leave the terminal, workers and temporary files behind."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

# Windows has no SIGHUP.
_ENDING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def exit_on_signals(exit_with: Callable[[int], object] = sys.exit) -> Iterator[None]:
    """`exit_with` is given the status that a shell would report. A signal that is ignored, as by nohup, stays so."""
    can_handle = threading.current_thread() is threading.main_thread()
    with ExitStack() as restore:
        for number in _ENDING:
            if can_handle and signal.getsignal(number) != signal.SIG_IGN:
                before = signal.signal(number, lambda received, frame: exit_with(128 + received))
                restore.callback(signal.signal, number, before)
        yield
