"""Watch a sample session as it is written.

An agent appends, deletes, inserts and prunes, has a tool that keeps changing, sits idle and compacts. Captions say what
to look at. The logs go to a temporary folder, which is removed afterwards. Their usage is simulated.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from inspector.cli.shared import add_light, show

EXAMPLES = """\
inspector demo                 play it: space pauses; , and . step back and on
inspector demo --paused        step through it, for a talk
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--paused", action="store_true", help="wait at the first request")
    add_light(parser)


def run(args: argparse.Namespace) -> int:
    from inspector.tui.demo import DemoApp

    with TemporaryDirectory(prefix="inspector-demo-") as folder:
        return show(DemoApp(Path(folder).resolve(), paused=args.paused), args)
