"""What the commands that open a screen share."""

import argparse
import gc
import os
import sys
from typing import TYPE_CHECKING

from inspector.cli.shared.errors import UsageError

if TYPE_CHECKING:
    from inspector.tui.kit import BaseApp

# A long chain makes thousands of short-lived rows. At the default of 700, every few keys wait for a full collection.
_OBJECTS_PER_COLLECTION = 20_000


def add_light(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--light", action="store_true", help="start in the light theme")


def prepare() -> None:
    """Call before Textual is imported. At its 60 frames a second, a key after a redraw waits up to 33 ms."""
    os.environ.setdefault("TEXTUAL_FPS", "240")
    gc.set_threshold(_OBJECTS_PER_COLLECTION)


def show(app: "BaseApp", args: argparse.Namespace) -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("this screen needs a terminal; `inspector report` prints to a pipe or a file")
    app.theme = "light" if args.light else "dark"
    app.run()
    return app.return_code or 0
