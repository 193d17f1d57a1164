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
# Enough for a first record with every tool and a long system prompt.
_OPENING_BYTES = 2**22


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a log or a folder; it need not exist yet")
    parser.add_argument(
        "--no-alerts",
        dest="alerts",
        action="store_false",
        help="no bell, notification or change of the terminal's title",
    )
    add_light(parser)
    add_window(parser)
    add_rules(parser)


def run(args: argparse.Namespace) -> int:
    for path in args.paths:
        _refuse_if_no_log(path)
    rules = rule_book(args)

    from inspector.tui import InspectorApp

    return show(InspectorApp(args.paths, rules=rules, window=args.window, alerts=args.alerts), args)


def _refuse_if_no_log(path: Path) -> None:
    if not path.exists() or path.is_dir():
        return
    if not path.is_file():
        raise UsageError(f"{path}: it is neither a file nor a folder")

    from inspector.logs import NotALog, streams_in

    try:
        streams_in(str(path))
    except NotALog as error:
        if not _may_become_a_log(path):
            raise UsageError(f"{path}: {error}") from error
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror or error}") from error


def _may_become_a_log(path: Path) -> bool:
    """Whether it is empty, or in the middle of its first record."""
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    return not opening or (opening.startswith(b"{") and b"\n" not in opening and not opening.endswith(b"}"))
