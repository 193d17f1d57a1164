"""Watch a sample session as it is written.

An agent appends, deletes, inserts and prunes, has a tool that keeps changing, sits idle and compacts. The log goes to
a temporary folder, which is removed afterwards. Its usage is simulated.
"""

import argparse
import signal
from pathlib import Path
from tempfile import TemporaryDirectory

from inspector.cli.screen import add_light, show

EXAMPLES = """\
inspector demo                 play it: space pauses, and . steps
inspector demo --paused        step through it, for a talk
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--paused", action="store_true", help="wait at the first request")
    add_light(parser)


def run(args: argparse.Namespace) -> int:
    from inspector.tui.demo import DemoApp

    # Left to their default, these would end the process before the folder is removed.
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP"):
            signal.signal(number, signal.default_int_handler)
    with TemporaryDirectory(prefix="inspector-demo-") as folder:
        return show(DemoApp(Path(folder), paused=args.paused), args)
