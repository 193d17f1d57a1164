"""Watch a sample session as it is written.

An agent appends, deletes, inserts and prunes, has a tool that keeps changing, sits idle and compacts. The log goes to
a temporary folder, which is removed afterwards. Its usage is simulated.
"""

import argparse
import signal
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from inspector.cli.shared import add_light, prepare, show

EXAMPLES = """\
inspector demo                 play it: space pauses, and . steps
inspector demo --paused        step through it, for a talk
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--paused", action="store_true", help="wait at the first request")
    add_light(parser)


def run(args: argparse.Namespace) -> int:
    prepare()
    from inspector.scan import Index
    from inspector.tui.demo import DemoApp

    with ExitStack() as cleanup:
        # Left to their default, these would end the process before the folder is removed.
        for number in signal.Signals:
            if number.name in ("SIGTERM", "SIGHUP"):
                cleanup.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="inspector-demo-"))).resolve()
        cleanup.callback(cleanup.enter_context(closing(Index())).prune, str(folder), ())
        return show(DemoApp(folder, paused=args.paused), args)
