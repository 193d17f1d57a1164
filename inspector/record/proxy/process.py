"""Run the agent's command, or wait to be stopped, so that no signal ends the proxy before its log is written."""

import os
import queue
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import FileIO
from typing import Self

_FROM_KEYBOARD = {"SIGINT", "SIGQUIT", "SIGBREAK"}
_STOP_SIGNALS = [number for number in signal.Signals if number.name in {*_FROM_KEYBOARD, "SIGTERM", "SIGHUP"}]
# A signal that lands on another thread, or just before a wait begins, is handled only when the main thread wakes.
_WAKE_SECONDS = 0.2


class Supervisor:
    """Catches the signals that would end this process, for the length of a `with` block."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        # The one kind of queue that is safe to use from a signal handler.
        self._received: queue.SimpleQueue[int] = queue.SimpleQueue()

    def __enter__(self) -> Self:
        # A signal that is ignored, as under nohup, stays ignored here and in the command.
        caught = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
        self._previous = {number: signal.signal(number, self._on_signal) for number in caught}
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def wait_for_signal(self) -> None:
        while True:
            with suppress(queue.Empty):
                self._received.get(timeout=_WAKE_SECONDS)
                return

    def run(self, command: Sequence[str], settings: Mapping[str, str]) -> int:
        """Run a command on this terminal with these variables added, and give its status as a shell would."""
        # Windows itself finds only `.exe` files, and npm installs agents as `.cmd` ones.
        program = shutil.which(command[0]) if sys.platform == "win32" else None
        self._child = subprocess.Popen(
            [program or command[0], *command[1:]], env={**os.environ, **_without_network_proxy(), **settings}
        )
        if not self._received.empty():
            self._child.send_signal(self._received.get())
        while (status := self._child.returncode) is None:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(_WAKE_SECONDS)
        return status if status >= 0 else 128 - status

    def _on_signal(self, number: int, frame: object) -> None:
        if self._child is None:
            self._received.put(number)
        # A terminal has already sent Ctrl-C to the command, and many agents take a second one to mean "quit".
        elif not (signal.Signals(number).name in _FROM_KEYBOARD and _has_keyboard()):
            self._child.send_signal(number)


def _has_keyboard() -> bool:
    if os.name == "nt":
        return True
    try:
        with FileIO(os.ctermid()) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _without_network_proxy() -> dict[str, str]:
    """Exempt the loopback address from a network's proxy, which could not reach it."""
    if not any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in os.environ):
        return {}
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if exempt == "*":
        return {}
    return dict.fromkeys(("no_proxy", "NO_PROXY"), f"{exempt},127.0.0.1" if exempt else "127.0.0.1")
