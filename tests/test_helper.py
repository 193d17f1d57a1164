import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a helper is a fork")

OPENING = "import os, signal; from inspector.helper import call_in_helper, helper_process\n"


@pytest.mark.parametrize(
    "script",
    [
        "with helper_process('json'): assert call_in_helper(os.getpid) != os.getpid()",
        "with helper_process('json'): pass\nassert call_in_helper(os.getpid) == os.getpid()",
        "with helper_process('no_such_module'): assert call_in_helper(os.getpid) == os.getpid()",
        "with helper_process('json'):\n"
        " os.kill(call_in_helper(os.getpid), signal.SIGKILL)\n"
        " assert call_in_helper(os.getpid) == os.getpid()",
        "with helper_process('json'):\n"
        " helper = call_in_helper(os.getpid)\n"
        " if not os.fork(): os._exit(call_in_helper(os.getpid) != helper)\n"
        " assert os.wait()[1] == 0",
    ],
    ids=["in the helper", "after it", "it cannot start", "it was killed", "from a later fork"],
)
def test_a_call_is_made_in_the_helper_if_there_is_one_and_else_here(script):
    done = subprocess.run([sys.executable, "-c", OPENING + script], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_helper_ends_when_its_parent_is_killed():
    script = OPENING + "with helper_process('json'): os.kill(os.getpid(), signal.SIGKILL)"
    # It holds the same output open, so this returns only once it has ended too.
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60).returncode < 0
