"""What the commands that open a screen share."""

import argparse
import sys
from typing import TYPE_CHECKING

from inspector.cli.shared.errors import UsageError
from inspector.cli.shared.signals import exit_on_signals

if TYPE_CHECKING:
    from inspector.tui.kit import BaseApp


def add_light(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--light", action="store_true", help="start in the light theme")


def show(app: "BaseApp", args: argparse.Namespace) -> int:
    """Run the app until the user quits or a signal ends it. Either way the terminal is put back as it was."""
    import asyncio

    def quit_app(status: int) -> None:
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            sys.exit(status)
        loop.call_soon_threadsafe(app.exit, None, status)

    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("this screen needs a terminal; `inspector report` prints to a pipe or a file")
    app.theme = "light" if args.light else "dark"
    with exit_on_signals(quit_app):
        app.run()
    return app.return_code or 0
