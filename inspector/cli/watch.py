"""Watch logs live, and see what each request does to the cache.

With no path: the log folders of the agents installed, and the recorder's. Press ? for the keys.
"""

import argparse
import gc
import os
from pathlib import Path

from inspector.cli.errors import UsageError
from inspector.cli.options import add_rules, add_window, rule_book
from inspector.cli.screen import add_light, show

EXAMPLES = """\
inspector                      the agents installed here, this project first
inspector logs/                a folder, with all that is below it
inspector run.jsonl --light    one file, on a light terminal
"""
# A long chain makes thousands of short-lived rows. At the default of 700, every few keys wait for a full collection.
_OBJECTS_PER_COLLECTION = 20_000
_OPENING_BYTES = 2**22


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a log or a folder; it need not exist yet")
    add_light(parser)
    add_window(parser)
    add_rules(parser)


def run(args: argparse.Namespace) -> int:
    for path in args.paths:
        _refuse_if_no_log(path)
    rules = rule_book(args)
    # Textual reads this on import. At its 60, a key that follows a redraw waits up to 33 ms for its turn to be drawn.
    os.environ.setdefault("TEXTUAL_FPS", "240")

    from inspector.tui.app import InspectorApp
    from inspector.watch.folders import current_project, default_folders

    project = None if args.paths else current_project()
    app = InspectorApp(args.paths or default_folders(), rules=rules, window=args.window, project=project)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    return show(app, args)


def _refuse_if_no_log(path: Path) -> None:
    """What is missing, empty or in the middle of its first record can be waited for."""
    try:
        if not path.exists() or path.is_dir():
            return
        if not path.is_file():
            raise UsageError(f"{path}: it is neither a file nor a folder")

        from inspector.logs.formats import NotALog, identify

        with path.open("rb") as file:
            opening = file.read(_OPENING_BYTES)
        try:
            identify(str(path))
        except NotALog as error:
            if opening and not (opening.startswith(b"{") and b"\n" not in opening and not opening.endswith(b"}")):
                raise UsageError(f"{path}: {error}") from error
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror or error}") from error
