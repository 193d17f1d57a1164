"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.cli.shared.errors import UsageError

if TYPE_CHECKING:
    from inspector.tracker.cache import RuleBook


def at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_window(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--window", type=at_least_one, default=5, metavar="N", help="requests until a changed tool is stable again (5)"
    )


def add_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rules",
        type=Path,
        metavar="FILE",
        help="cache rules to lay over the built-in ones (rules.toml in your config)",
    )


def rule_book(args: argparse.Namespace) -> "RuleBook":
    from platformdirs import user_config_path

    from inspector.tracker.cache import RuleBook

    path: Path = args.rules or user_config_path("inspector") / "rules.toml"
    try:
        return RuleBook(path.read_text("utf-8-sig") if args.rules or path.is_file() else "")
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
