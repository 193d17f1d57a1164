"""Watch logs live, and see what each request does to the cache.

With no path: the log folders of the agents installed, and the recorder's. Press ? for the keys.
"""

import argparse
from pathlib import Path

from inspector.cli.shared import UsageError, add_light, add_rules, add_window, rule_book, show

EXAMPLES = """\
inspector                      the agents installed here, this project first
inspector logs/                a folder, with all that is below it
inspector run.jsonl --light    one file, on a light terminal
"""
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

    from inspector.logs import current_project, default_folders
    from inspector.tui import InspectorApp

    project = None if args.paths else current_project()
    app = InspectorApp(args.paths or default_folders(), rules=rules, window=args.window, project=project)
    return show(app, args)


def _refuse_if_no_log(path: Path) -> None:
    """What is missing, empty or in the middle of its first record can be waited for."""
    try:
        if not path.exists() or path.is_dir():
            return
        if not path.is_file():
            raise UsageError(f"{path}: it is neither a file nor a folder")

        from inspector.logs import NotALog, streams_in

        with path.open("rb") as file:
            opening = file.read(_OPENING_BYTES)
        try:
            streams_in(str(path))
        except NotALog as error:
            if opening and not (opening.startswith(b"{") and b"\n" not in opening and not opening.endswith(b"}")):
                raise UsageError(f"{path}: {error}") from error
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror or error}") from error
