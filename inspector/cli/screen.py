"""What the commands that open a screen share."""

import argparse
import sys
from typing import TYPE_CHECKING

from inspector.cli.errors import UsageError

if TYPE_CHECKING:
    from inspector.tui.base import BaseApp


def add_light(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--light", action="store_true", help="start in the light theme")


def show(app: "BaseApp", args: argparse.Namespace) -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("this screen needs a terminal; `inspector report` prints to a pipe or a file")
    app.theme = "light" if args.light else "dark"
    app.run()
    return app.return_code or 0
