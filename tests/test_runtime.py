import subprocess
import sys

# In a process of its own, since a mode freezes every object.
SCREEN = """
import gc, threading, weakref
from inspector.runtime import screen_mode

class Node:
    pass

settings = lambda: (gc.isenabled(), gc.get_threshold(), list(gc.callbacks), threading.active_count())
before = settings()
with screen_mode():
    while not gc.isenabled():
        pass
    garbage = Node()
    garbage.itself = garbage
    garbage = weakref.ref(garbage)
    kept = [Node() for _ in range(200_000)]
    print(garbage() is None, len(gc.get_objects()) < len(kept) // 10)
print(settings() == before)
"""


def test_the_screen_frees_cycles_without_searching_what_it_holds_and_restores_the_settings():
    result = subprocess.run([sys.executable, "-c", SCREEN], capture_output=True, text=True, timeout=60)
    assert result.stdout.split() == ["True", "True", "True"], result.stderr
