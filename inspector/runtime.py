"""How the interpreter is tuned for each kind of work. Only a process's entry point enters a mode.

Nothing else in the package touches the collector or the threads' switch interval, so a program that uses it as a
library keeps its own settings.
"""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

# The screen gives up the interpreter lock many times in a frame, and by default would wait 5 ms for it each time.
_SWITCH_SECONDS = 0.0005
# At Textual's 60, a key that follows a redraw waits up to 33 ms.
_FRAMES_A_SECOND = "240"
# This many new objects are searched well within one frame.
_OBJECTS_A_COLLECTION = 10_000
# What is made in this time is nearly all modules, which are never garbage.
_START_UP_SECONDS = 0.5
# Searching everything stalls the screen for about 3 ms a thousand requests held, so it is done rarely.
_FULL_COLLECTION_SECONDS = 600

_in_batch_mode = False


@contextmanager
def batch_mode() -> Iterator[None]:
    """Reading makes millions of objects and next to no cycles, so the collector runs only in `free_cycles`."""
    global _in_batch_mode
    with _collector_off():
        # A forked worker would otherwise search, and so copy, all that it shares with its parent.
        gc.freeze()
        _in_batch_mode = True
        try:
            yield
        finally:
            _in_batch_mode = False


def free_cycles() -> None:
    """Call it between logs. In batch mode, it searches only what was made since the last call."""
    if _in_batch_mode:
        gc.collect(0)


@contextmanager
def screen_mode() -> Iterator[None]:
    """Keep every pause shorter than a frame. Enter it before Textual is imported."""
    os.environ.setdefault("TEXTUAL_FPS", _FRAMES_A_SECOND)
    switch_seconds, stop = sys.getswitchinterval(), Event()
    sys.setswitchinterval(_SWITCH_SECONDS)
    with _collector_off():
        collector = Thread(target=_collect_in_steps, args=(stop,), name="collector", daemon=True)
        collector.start()
        try:
            yield
        finally:
            stop.set()
            collector.join()
            sys.setswitchinterval(switch_seconds)


@contextmanager
def _collector_off() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # Or Python would search every object once more as it exits.
        gc.freeze()
        if was_enabled:
            gc.enable()


def _collect_in_steps(stop: Event) -> None:
    """Frozen objects are left out of a collection, so each one searches only what is new."""
    if stop.wait(_START_UP_SECONDS):
        return
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.callbacks.append(_freeze_survivors)
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    gc.enable()
    while not stop.wait(_FULL_COLLECTION_SECONDS):
        gc.unfreeze()
        gc.collect()
    gc.disable()
    gc.set_threshold(*thresholds)
    gc.callbacks.remove(_freeze_survivors)


def _freeze_survivors(phase: str, info: dict[str, int]) -> None:
    if phase == "stop":
        gc.freeze()
